def to_cents(amount: str) -> int:
    return int(float(amount) * 100)


def total_cents(amounts: list[str]) -> int:
    total = 0
    for amount in amounts:
        cents = to_cents(amount)
        total += cents
    return total
