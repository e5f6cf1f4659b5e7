// The benchmark writes the files. Each defines a function `work`, and calls it once.
const assert = require('node:assert');

const began = performance.now();
for (let i = 0; i < 1500; i++) assert.equal(require(`./many/${i}.js`), i);
console.log('TOOK', performance.now() - began, 'ms');
