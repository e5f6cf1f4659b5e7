import { expect, test } from 'vitest';
import { scriptOf, withoutInspectFlags } from '../../../src/languages/javascript/node-arguments.js';

test.each([
  ['app.js x', 'app.js'],
  ['-r ./setup.js --no-warnings app.js', 'app.js'],
  ['-e run()', undefined],
  ['--test tests/*.js', undefined],
  ['--unknown value app.js', undefined],
])('the script of node %s is %s', (args, script) => {
  expect(scriptOf(args.split(' '))).toBe(script);
});

test('inspect flags go, but not the program’s own', () => {
  const args = '--import tsx --inspect-brk=9229 app.ts --inspect'.split(' ');
  expect(withoutInspectFlags(args)).toEqual(['--import', 'tsx', 'app.ts', '--inspect']);
});
