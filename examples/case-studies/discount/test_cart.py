import unittest

from cart import Cart


def total_of(sku, qty):
    cart = Cart()
    cart.add(sku, qty)
    return cart.total()


class CartTest(unittest.TestCase):
    def test_empty(self):
        self.assertEqual(Cart().total(), 0)

    def test_few(self):
        self.assertEqual(total_of("A1", 2), 19)

    def test_many(self):
        self.assertEqual(total_of("B7", 20), 81)

    def test_added_twice(self):
        cart = Cart()
        cart.add("B7", 6)
        cart.add("B7", 7)
        self.assertEqual(cart.total(), 52.65)
