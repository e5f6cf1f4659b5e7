def total(rows):
    subtotal = 0.0
    for name, price, quantity in rows:
        subtotal += price * quantity
    return subtotal


print(total([("tea", 9.5, 2), ("jam", "4.50", 1)]))
