// A cart with a bug: one price is missing, so the total is NaN.
function total(items) {
  let subtotal = 0;
  for (const item of items) {
    subtotal += item.price * item.qty;
  }
  return subtotal;
}

console.log(total([{ sku: 'A1', price: 9.5, qty: 2 }, { sku: 'B7', cost: 4.5, qty: 2 }]));
