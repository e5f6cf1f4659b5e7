import time

import floor


def step(x):
    if x < 0:
        return "never"
    return (x * 31 + 7) % 1009


def main():
    floor.trace_new_calls()
    began, total = time.perf_counter(), 0
    for i in range(1009 * 1000):
        total += step(i)
    assert total == 1000 * sum(range(1009))
    print("TOOK", (time.perf_counter() - began) * 1000, "ms")


main()
