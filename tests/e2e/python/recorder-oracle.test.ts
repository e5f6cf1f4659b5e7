// On real packages, the recorder's lines and primitive values equal those of an independent tracer.
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { RecordedEvent, RecordedFunction } from '../../../src/protocol/recording.js';
import { ROOT } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { project } from '../../support/server.js';
import { eventsOf, runPython } from './recorder-support.js';
import { installed, py, PYTHON, RUNNERS, VERSIONS } from './support.js';

const ORACLE = path.join(ROOT, 'tests/fixtures/python/recorder/oracle.py');

const USES = {
  tomlkit: py`
    import tomlkit
    text = 'title = "Shop" # name\nrates = [0.5, 1e3, true]\n[owner]\nborn = 1979-05-27\n[[items]]\nsku = {a = 0x1F}\n'
    document = tomlkit.parse(text)
    document["owner"]["age"] = 47
    del document["rates"]
    tomlkit.dumps(document)
  `,
  idna: py`
    import idna
    for name in ("bücher.example", "ドメイン.テスト", "faß.de", "-bad.example", "مثال.إختبار", "a\u200cb"):
        try:
            idna.decode(idna.encode(name, uts46=True))
        except idna.IDNAError:
            pass
  `,
  sqlparse: py`
    import sqlparse
    query = "select a, sum(b) as t from x where c in (1, 'two'); -- end"
    sqlparse.format(query, reindent=True, keyword_case="upper", strip_comments=True)
  `,
};

interface TracedCall {
  file: string;
  name: string;
  steps: { line: number; values: Record<string, string | undefined> }[];
}

/** Each call of a function, with the variables as they stood before each step. Passes of one line in a row are one. */
function replay(events: RecordedEvent[]): TracedCall[] {
  const functions = new Map<number, RecordedFunction>();
  const calls = new Map<number, TracedCall & { values: Record<string, string> }>();
  const textOf = (value: string | [string, number]) => (typeof value === 'string' ? value : value[0]);
  for (const event of events) {
    if (event[0] === 'function') functions.set(event[1], event[2]);
    if (event[0] === 'call' && !functions.get(event[2])!.kind) {
      const { file, name } = functions.get(event[2])!;
      const values = Object.entries(event[4]).map(([key, value]) => [key, textOf(value)]);
      calls.set(event[1], {
        file,
        name: name.split('.').at(-1)!,
        steps: [],
        values: Object.fromEntries(values),
      });
    }
    if (event[0] === 'set' && calls.has(event[1])) calls.get(event[1])!.values[event[2]] = textOf(event[3]);
    const call = typeof event[0] === 'number' ? calls.get(event[0]) : undefined;
    if (call && call.steps.at(-1)?.line !== event[1])
      call.steps.push({ line: event[1] as number, values: { ...call.values } });
  }
  return [...calls.values()];
}

test.for(Object.entries(USES))('%s', ([name, script]) => {
  needs(RUNNERS);
  const cwd = project({ 'use.py': script });
  cpSync(installed(name), path.join(cwd, name), { recursive: true });
  const python = process.env.BREAKWATER_TEST_PYTHONS ? VERSIONS[0]!.python : PYTHON;
  runPython(python, cwd, [ORACLE, 'use.py'], { PYTHONPATH: cwd });
  const expected: TracedCall[] = JSON.parse(readFileSync(path.join(cwd, 'oracle.json'), 'utf8'));
  // What an import runs is otherwise only sampled.
  const recorded = replay(eventsOf(python, cwd, 'use.py', { sampledCalls: 1e9, sampledLines: 1e9 }));

  expect(
    expected.flatMap(({ steps }) => steps.flatMap(({ values }) => Object.keys(values))).length,
  ).toBeGreaterThan(1000);
  expect(recorded.map((call) => call.name)).toEqual(expected.map((call) => call.name));
  for (const [index, call] of expected.entries()) expect(recorded[index]).toMatchObject(call);
});
