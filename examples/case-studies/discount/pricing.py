BANDS = [(1, 12, 0), (13, 99, 0.1)]


def rate(qty):
    for low, high, share in BANDS:
        if low < qty <= high:
            return share
    return 0
