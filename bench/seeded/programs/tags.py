def tagged(tag, tags=[]):
    tags.append(tag)
    return tags


results = [tagged(tag) for tag in ("new", "sale", "gift")]
assert all(results)
