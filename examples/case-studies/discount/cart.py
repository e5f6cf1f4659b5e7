from pricing import rate

PRICES = {"A1": 9.5, "B7": 4.5}


class Cart:
    def __init__(self):
        self.items = {}

    def add(self, sku, qty):
        self.items[sku] = self.items.get(sku, 0) + qty

    def total(self):
        total = 0
        for sku, qty in self.items.items():
            total += PRICES[sku] * qty * (1 - rate(qty))
        return round(total, 2)
