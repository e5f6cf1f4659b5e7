import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellJoin } from '../../../src/support/text.js';
import { parseLine } from '../../../src/worker/command/parse.js';
import { literal } from '../../../src/worker/command/tokens.js';

const wordsOf = (line: string) => parseLine(line).stages[0]!.words.map(literal);

test.for([
  `a 'b c' "d e" f\\ g`,
  `a "x\\"y" 'it'\\''s' "a\\nb" ""`,
  `a -k "x and not y" a#b # comment`,
  'a \\\n b',
  `a '$X *' "a;b|c"`,
])('splits %j as the shell does', (line) => {
  const real = execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' });
  expect(wordsOf(line)).toEqual(real.split('\0').slice(0, -1));
});

test('any words survive quoting and parsing', () => {
  const property = fc.property(fc.array(fc.string({ unit: 'grapheme' })), (words) => {
    expect(wordsOf(shellJoin(['program', ...words]))).toEqual(['program', ...words]);
  });
  fc.assert(property, { seed: 1 });
});

test('words that only a shell can expand are left to it, whole', () => {
  expect(parseLine('a $(b "c )" | d) ${E:-f g} *.py ~/x').stages[0]!.words).toEqual([
    'a',
    '$(b "c )" | d)',
    '${E:-f g}',
    '*.py',
    '~/x',
  ]);
  expect(wordsOf('a "$X" *.py ~/x')).toEqual(['a', undefined, undefined, undefined]);
});

test('finds earlier commands, stages and redirections', () => {
  expect(parseLine('cd a && make; cat f | A=1 run <in 2>&1 | tail -3')).toMatchObject({
    before: [
      { text: 'cd a', operator: '&&' },
      { text: 'make', operator: ';' },
    ],
    stages: [
      { text: 'cat f' },
      {
        words: ['A=1', 'run'],
        redirects: [
          { operator: '<', target: 'in' },
          { operator: '2>&', target: '1' },
        ],
      },
      { text: 'tail -3' },
    ],
  });
});

test.for([
  ['python a.py &', 'launch {command: "python a.py"}'],
  ['cd x && python a.py; echo $?', 'launch {command: "cd x && python a.py"}'],
  ['pytest || true', 'launch {command: "pytest"}'],
  ['python3 a.py || python a.py', 'launch {command: "python3 a.py"}'],
  ['(cd x && pytest)', 'launch {command: "cd x && pytest"}'],
  ['python - <<EOF\nprint(1)\nEOF', 'stdin'],
  ['for i in 1 2; do python a.py; done', '"for"'],
  ['python "a.py', 'never closed'],
  ['python a.py >', 'no file after >'],
  ['  ', 'empty'],
])('refuses %j with the way round it', ([line, advice]) => {
  expect(() => parseLine(line!)).toThrow(advice);
});
