async function fetchCount(sku) {
  return sku.length;
}

async function inStock(sku) {
  const count = fetchCount(sku);
  return count > 0;
}

inStock('A1').then(console.log);
