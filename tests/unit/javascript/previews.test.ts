import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Previews } from '../../../src/languages/javascript/adapter/agent/previews.js';
import { VALUE_LIMITS } from '../../../src/languages/shared/limits.js';

test("a short string or a number is shown in Node's own notation", () => {
  const previews = new Previews(() => [], VALUE_LIMITS);
  const value = fc.oneof(fc.string(), fc.string({ unit: 'binary-ascii' }), fc.double());
  fc.assert(
    fc.property(value, (each) => void expect(previews.line(each)).toBe(inspect(each))),
    { numRuns: 1000 },
  );
});
