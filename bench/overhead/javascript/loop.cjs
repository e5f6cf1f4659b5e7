const assert = require('node:assert');

function step(x) {
  const value = (x * 31 + 7) % 1009;
  return value;
}

// The floor: the inspector alone, with a breakpoint on the line given that V8 never stops at.
if (process.argv[2]) {
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.post('Debugger.enable');
  const breakpoint = { urlRegex: 'loop\\.cjs$', lineNumber: process.argv[2] - 1, condition: 'false' };
  let bound;
  session.post(
    'Debugger.setBreakpointByUrl',
    breakpoint,
    (error, result) => (bound = result?.locations.length),
  );
  assert.equal(bound, 1);
}

const began = performance.now();
let total = 0;
for (let i = 0; i < 1009 * 10; i++) total += step(i);
assert.equal(total, (10 * 1009 * 1008) / 2);
console.log('TOOK', performance.now() - began, 'ms');
