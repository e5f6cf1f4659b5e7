const assert = require('node:assert');

function step(x) {
  const value = (x * 31 + 7) % 1009;
  return value;
}

const began = performance.now();
let total = 0;
for (let i = 0; i < 1009 * 10; i++) total += step(i);
assert.equal(total, (10 * 1009 * 1008) / 2);
console.log('TOOK', performance.now() - began, 'ms');
