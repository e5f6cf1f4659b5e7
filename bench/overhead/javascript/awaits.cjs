const assert = require('node:assert');

async function step(x) {
  return (x * 31 + 7) % 1009;
}

async function main() {
  // The floor: the inspector's debugger is on, and nothing is asked of it.
  if (process.argv[2] === 'floor') {
    const session = new (require('node:inspector').Session)();
    session.connect();
    session.post('Debugger.enable');
  }
  const began = performance.now();
  let total = 0;
  for (let i = 0; i < 1009 * 500; i++) total += await step(i);
  assert.equal(total, (500 * 1009 * 1008) / 2);
  console.log('TOOK', performance.now() - began, 'ms');
}

main();
