import { expect, test } from 'vitest';
import { namesOn } from '../../../src/worker/report/line-variables.js';

test.for<[string, string[]]>([
  ['ticks += 1  # see limit', ['ticks']],
  ['if größe > cart.limit: log("other")', ['größe', 'cart']],
  ['print(f"{total} left")', ['total', 'left']],
  ['$count = $this->size + @@all;', ['$count', '$this', '@@all']],
  ['return [...items, a // b]', ['items', 'a', 'b']],
])('%s names %j', ([line, names]) => {
  expect(namesOn(line)).toEqual(expect.arrayContaining(names));
  expect(namesOn(line).filter((name) => ['limit', 'other', 'log', 'size'].includes(name))).toEqual([]);
});
