import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { BreakpointSpec, Observation } from '../../../src/protocol/breakpoints.js';
import { BreakpointList } from '../../../src/session/breakpoints/list.js';
import { toProbe } from '../../../src/session/breakpoints/probe.js';
import { project } from '../../support/server.js';

function listWith(...add: BreakpointSpec[]) {
  const cwd = project({
    'a.py': '\uFEFFx = 1\r\ntotal  +=  x\r\nprint(x)\r\nprint(x)\r\n',
    'src/b.py': 'pass\n',
  });
  const list = new BreakpointList(cwd);
  list.change({ add });
  list.begin();
  return { list, cwd };
}

test.for<[BreakpointSpec, string]>([
  [{ file: 'a.py', line: 900 }, 'not set, the file has 4 lines'],
  [{ file: 'a.py', text: 'print' }, 'on 2 lines (3: print(x) | 4: print(x))'],
  [{ file: 'a.py', text: 'totl += x' }, 'the nearest is 2: total += x'],
  [{ file: 'lib/b.py', line: 1 }, 'did you mean src/b.py?'],
])('%o is not set, and says why', ([spec, message]) => {
  expect(listWith(spec).list.tell('stop').statuses).toMatchObject([
    { verified: false, message: expect.stringContaining(message) },
  ]);
});

test('text is found whatever its spacing, and found again for a new run', () => {
  const { list, cwd } = listWith(
    { file: 'a.py', text: ' total += x' },
    { file: 'a.py', text: 'print', line: 9 },
  );
  expect(list.placed).toMatchObject([{ place: { line: 2 } }, { place: { line: 4 } }]);
  writeFileSync(path.join(cwd, 'a.py'), '\n\n\ntotal += x\n');
  list.begin();
  expect(list.placed).toMatchObject([{ place: { line: 4 } }]);
});

test('a bad change changes nothing, and a repeated breakpoint is one', () => {
  const { list } = listWith({ file: 'a.py', line: 2 }, { file: 'a.py', text: 'total' });
  expect(() => list.change({ clear: true, add: [{ file: 'a.py', line: 1 }, { line: 2 }] })).toThrow(
    'needs one place',
  );
  expect(() => list.change({ remove: [5] })).toThrow('The ids are 1.');
  expect(list.placed).toMatchObject([{ probe: { id: 1 } }]);
});

const bound = { verified: true, line: 2 };
test.for<[Partial<Observation>, string]>([
  [{ binding: bound, loaded: false, passes: 0 }, 'this file was never loaded'],
  [{ binding: bound, loaded: true, passes: 0 }, 'never reached'],
  [{ binding: bound }, 'never reached with its condition true'],
  [{ binding: bound, passes: 7 }, 'reached 7 times, but the condition was never true'],
  [{ binding: bound, passes: 7, hits: 2 }, 'hit 2 times, short of hit 3'],
  [
    { binding: bound, passes: 7, errors: 7, error: 'NameError: pp' },
    'the condition failed at every hit: NameError: pp',
  ],
  [
    { binding: bound, passes: 7, errors: 1, error: 'KeyError' },
    'the condition failed at 1 of 7 hits: KeyError',
  ],
  [{ binding: { verified: true, line: 3 }, passes: 9, hits: 9 }, 'moved here from line 2, which has no code'],
  [{ binding: { verified: false, pending: true }, passes: 0 }, 'never bound: no such code was loaded'],
  [
    { binding: bound, loaded: false, lost: 'a child forked' },
    'no hit was seen, but it may have run: a child forked',
  ],
  [
    { binding: bound, passes: 7, hits: 2, lost: 'it forked' },
    'hit at least 2 times, short of hit 3; but it forked',
  ],
  [{ binding: { verified: true, line: 3 }, passes: 9, hits: 9, lost: 'no map' }, 'moved here from line 2'],
])('at the end, %j is told once as %j', ([seen, message]) => {
  const { list } = listWith({ file: 'a.py', line: 2, condition: 'c', hit: '3' });
  list.observe([{ id: 1, hits: 0, errors: 0, ...seen }]);
  expect(list.tell('over')).toMatchObject({ statuses: [{ message }], unreported: [1] });
  expect(list.tell('over').unreported).toEqual([]);
});

test('hit rules and log messages are parsed once for all languages', () => {
  const probe = (behaviour) => toProbe(1, { function: 'f', ...behaviour });
  expect(['700', '>= 5', '>5', '%10'].map((hit) => probe({ hit }).hit)).toEqual([
    { op: '==', n: 700 },
    { op: '>=', n: 5 },
    { op: '>=', n: 6 },
    { op: '%', n: 10 },
  ]);
  expect(() => probe({ hit: '%0' })).toThrow('hits count from 1');
  expect(probe({ log: 'a={ {1: 2}[k] } {} {' })).toMatchObject({
    stops: false,
    log: [{ text: 'a=' }, { expression: ' {1: 2}[k] ' }, { text: ' {} {' }],
  });
});
