"""A cart with a bug: one price is a string."""
from dataclasses import dataclass


@dataclass
class Item:
    sku: str
    price: float
    qty: int


def total(items, discount):
    subtotal = 0
    for item in items:
        subtotal += item.price * item.qty
    return subtotal - discount


def checkout():
    items = [Item("A1", 9.5, 2), Item("B7", "4.50", 2)]
    print(f"loading {len(items)} items")
    return total(items, discount=0)


print(checkout())
