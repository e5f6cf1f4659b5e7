import { expect, test } from 'vitest';
import { Coverage } from '../../../src/history/coverage.js';
import { conclude } from '../../../src/history/findings.js';
import { Survey } from '../../../src/history/survey.js';
import type { RecordedEvent } from '../../../src/protocol/recording.js';
import { renderExplanation } from '../../../src/render/explanation.js';
import { FILE, load } from './support.js';

/** Function N starts at line 10 × N, and its three statements each read `self.size`. */
function declare(id: number, name: string, test?: boolean): RecordedEvent[] {
  const line = id * 10;
  return [
    ['function', id, { name, file: FILE, line, end: line + 3, test }],
    ['statements', id, [1, 2, 3].map((offset) => ({ line: line + offset, reads: ['self.size'] }))],
  ];
}

function call(id: number, fn: number, lines: number[], ...effects: RecordedEvent[]): RecordedEvent[] {
  const steps = lines.map((line): RecordedEvent => [id, line]);
  return [['call', id, fn, 0, { self: ['Box()', 1] }], ...steps, ...effects, ['return', id, 'None']];
}

/** `passing` is what each of 20 passing tests ran. */
function explain(events: RecordedEvent[], failedAt: number, passing: RecordedEvent[] = []) {
  const coverage = new Coverage();
  const surveyOf = (run: RecordedEvent[], passed: boolean) => {
    const survey = new Survey(coverage);
    for (const event of run) survey.process('main').add(event);
    survey.count(passed);
    return survey;
  };
  for (let count = 0; count < 20; count++) surveyOf(passing, true);
  const survey = surveyOf(events, false);
  const findings = conclude({
    recording: load(events),
    failure: { type: 'Error', message: 'no', stack: [{ file: FILE, line: failedAt }] },
    unfinished: false,
    coverage,
    branches: survey.branchesOf(survey.subject(undefined, false)!),
    changes: {},
  });
  const report = { session: 's1', state: 'exited' as const, exit: { code: 1 } };
  return renderExplanation({ report, findings, cwd: '/project', rerun: false }, (data) => data);
}

test('what set the value that the raising line read is a suspect, though every test ran it', () => {
  const made = [
    ...declare(1, 'make'),
    ...call(1, 1, [11, 12], ['write', 1, 'self.size', 1, '.size', 'None']),
  ];
  const rare = [2, 3, 4, 5, 6].flatMap((id) => [...declare(id, `f${id}`), ...call(id, id, [id * 10 + 1])]);
  const used = call(7, 7, [71], ['read', 7, 'self.size', 1, '.size', 'None'], ['raise', 7, 'Error: no']);
  const { suspects } = explain([...made, ...rare, ...declare(7, 'use'), ...used], 71, made).data;
  expect(suspects![0]).toMatchObject({ function: 'use', why: 'the exception was raised here' });
  expect(suspects![4]).toMatchObject({
    function: 'make',
    line: 12,
    call: 1,
    why: 'it set self.size, which the line that raised read',
  });
});

test("a suspect's call is the one that ran most of its suspect lines, and the others are counted", () => {
  const events = [...declare(1, 'f'), ...call(1, 1, [11]), ...call(2, 1, [11, 12, 13]), ...call(3, 1, [11])];
  expect(explain(events, 99).text).toContain('1. f, app.py:11, in #2 (one of 3 calls):');
});

test('a function with an empty body is placed at its header, and is not listed', () => {
  const { text } = explain([...declare(1, 'f'), ...call(1, 1, [])], 99);
  expect(text).toContain('1. f, app.py:10, in #1:');
  expect(text).not.toContain('not run');
});

test('where only test code ran, a helper comes before the test itself', () => {
  const helper = [...declare(1, 'helper', true), ...call(1, 1, [11])];
  const { suspects } = explain(
    [...helper, ...declare(2, 'test_a', true), ...call(2, 2, [21, 22, 23])],
    23,
  ).data;
  expect(suspects!.map((each) => each.function)).toEqual(['helper', 'test_a']);
});
