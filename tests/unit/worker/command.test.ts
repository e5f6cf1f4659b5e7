import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellJoin } from '../../../src/support/text.js';
import { parseLine, rewrite } from '../../../src/worker/command/parse.js';
import { plainInvocation } from '../../../src/worker/command/plain.js';

const START = { cwd: '/', env: {} };
const plain = (line: string) => plainInvocation(parseLine(line), START);

test.for([
  `a 'b c' "d e" f\\ g`,
  `a "x\\"y" 'it'\\''s' "a\\nb" ""`,
  `a -k "x and not y" a#b # comment`,
  'a \\\n b',
  `a '$X *' "a;b|c"`,
])('splits %j as the shell does', (line) => {
  const real = execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' });
  expect(plain(line)?.argv).toEqual(real.split('\0').slice(0, -1));
});

test('any words survive quoting and parsing', () => {
  const property = fc.property(fc.array(fc.string({ unit: 'grapheme' })), (words) => {
    expect(plain(shellJoin(['program', ...words]))?.argv).toEqual(['program', ...words]);
  });
  fc.assert(property, { seed: 1 });
});

test('a folder, variables and a line end need no shell', () => {
  expect(plain('cd tmp && A="b c" B= run x\r\n')).toEqual({
    argv: ['run', 'x'],
    cwd: '/tmp',
    env: { A: 'b c', B: '', PWD: '/tmp' },
  });
});

test.for([
  'a "$X"',
  'a *.py',
  'a ~/x',
  'a x{1,2}',
  'A=$B a',
  'A=~/x a',
  'a < b',
  'a &',
  'cd x || a',
  'nice a',
  'time a',
  '. ./a.sh',
])('leaves %j to the shell', (line) => {
  expect(plain(line)).toBeUndefined();
});

test.for([
  ['for i in 1 2; do A=1 a $i; done', 'for i in 1 2; do A=1 @a $i; done'],
  ['nice -n 5 env -u X Y=1 a | xargs -I {} b', 'nice -n 5 env -u X Y=1 @a | xargs -I {} @b'],
  ['a "$(b)" <<E\nc\nE', '@a "$(@b)" <<E\nc\nE'],
  [`bash -c "a 'b c'" && d`, `bash -c '@a '\\''b c'\\''' && @d`],
  ['command -v a', '@command -v a'],
])('finds the commands in %j', ([line, marked]) => {
  expect(rewrite(parseLine(line!), ({ at }) => [{ pos: at, end: at, text: '@' }])).toBe(marked);
});

test.for([
  ['a; b && c | d', ['c', 'd']],
  ['a; (b)', []],
  ['! a', []],
  ['a | xargs b', ['a']],
  [`a; sh -c 'b; c'`, ['c']],
] as const)('knows which commands end %j', ([line, last]) => {
  expect(parseLine(line).commands.flatMap((each) => (each.last ? each.words : []))).toEqual(last);
});

test.for([
  ['python "a.py', 'unterminated double quote'],
  ['python a.py >', 'expected redirect target'],
  ['python a.py &&', "expected command after '&&'"],
  ['  ', 'empty'],
])('refuses %j', ([line, advice]) => {
  expect(() => parseLine(line!)).toThrow(advice);
});
