import time

import floor


def step(x):
    if x < 0:
        return "never"
    return (x * 31 + 7) % 1009


def main():
    floor.trace_new_calls()
    began, total = time.process_time(), 0
    for i in range(1009 * 500):
        total += step(i)
    assert total == 500 * sum(range(1009))
    print("CPU", (time.process_time() - began) * 1000)


main()
