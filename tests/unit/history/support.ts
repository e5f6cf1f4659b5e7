// Random programs, run by a small interpreter that writes a recorder's events and knows the right answers.
import fc from 'fast-check';
import { Loader } from '../../../src/history/loader.js';
import { Recording } from '../../../src/history/recording.js';
import type { RecordedEvent } from '../../../src/protocol/recording.js';

export const FILE = '/project/app.py';
const NAMES = ['a', 'b', 'c'];
const FUNCTIONS = 5;
/** Each function has this many lines to itself. */
const SPAN = 100;

const name = fc.constantFrom(...NAMES);
const statement = fc.oneof(
  fc.record({ op: fc.constant('fresh' as const), to: name }),
  fc.record({ op: fc.constant('copy' as const), to: name, from: name }),
  fc.record({ op: fc.constant('call' as const), to: name, from: name, callee: fc.nat(FUNCTIONS) }),
  fc.record({ op: fc.constant('store' as const), from: name }),
  fc.record({ op: fc.constant('load' as const), to: name }),
);

/** Functions of `(a, b, c, box)` that return `a`. Each calls only later ones, and repeats its body `turns` times. */
export const programs = (mostTurns = 1) =>
  fc.array(
    fc.record({
      body: fc.array(statement, { minLength: 1, maxLength: 4 }),
      turns: fc.integer({ min: 1, max: mostTurns }),
    }),
    {
      minLength: 1,
      maxLength: FUNCTIONS,
    },
  );

export type Program = ReturnType<typeof programs> extends fc.Arbitrary<infer T> ? T : never;

/** Every value is distinct, and knows the line that made it: 0 for one that the run began with. */
interface Value {
  text: string;
  line: number;
}

export function run(program: Program, padding = '') {
  const events: RecordedEvent[] = [];
  const passes: { call: number; line: number; read: Record<string, string> }[] = [];
  let values = 0;
  let calls = 0;
  const fresh = (line: number): Value => ({ text: `'v${++values}${padding}'`, line });
  let boxed = fresh(0);
  const boxName = (index: number) => `box${index}`;

  program.forEach(({ body }, index) => {
    const line = index * SPAN + 1;
    const reads = body.map((each) =>
      each.op === 'load' ? [`${boxName(index)}.x`] : 'from' in each ? [each.from] : [],
    );
    events.push(['function', index + 1, { name: `f${index}`, file: FILE, line, end: line + SPAN - 1 }]);
    events.push([
      'statements',
      index + 1,
      [...reads, ['a']].map((names, at) => ({ line: line + 1 + at, reads: names })),
    ]);
  });

  function invoke(index: number, parent: number, argument: Value): Value {
    const call = ++calls;
    const { body, turns } = program[index]!;
    const box = boxName(index);
    const locals: Record<string, Value> = { a: argument, b: fresh(0), c: fresh(0) };
    const args = Object.fromEntries(NAMES.map((each) => [each, locals[each]!.text]));
    events.push(['call', call, index + 1, parent, { ...args, [box]: ['Box()', 1] }]);
    const step = (offset: number, read: Record<string, string>) => {
      const line = index * SPAN + 2 + offset;
      events.push([call, line]);
      passes.push({ call, line, read });
      return line;
    };
    for (let turn = 0; turn < turns; turn++) {
      body.forEach((each, offset) => {
        const read =
          each.op === 'load'
            ? { [`${box}.x`]: boxed.text }
            : 'from' in each
              ? { [each.from]: locals[each.from]!.text }
              : {};
        const line = step(offset, read);
        if (each.op === 'store') {
          boxed = locals[each.from]!;
          return void events.push(['write', call, `${box}.x`, 1, '.x', boxed.text]);
        }
        let value = 'from' in each ? locals[each.from]! : boxed;
        if (each.op === 'fresh') value = fresh(line);
        if (each.op === 'load') events.push(['read', call, `${box}.x`, 1, '.x', boxed.text]);
        if (each.op === 'call' && program[index + 1 + each.callee])
          value = invoke(index + 1 + each.callee, call, value);
        locals[each.to] = value;
        events.push(['set', call, each.to, value.text]);
      });
    }
    step(body.length, { a: locals.a!.text });
    events.push(['return', call, locals.a!.text]);
    return locals.a!;
  }

  const result = invoke(0, 0, fresh(0));
  return { events, passes, result, calls, recording: load(events) };
}

export function load(events: RecordedEvent[]) {
  const recording = new Recording();
  const loader = new Loader(recording, { kind: 'process' });
  for (const event of events) loader.add(event);
  recording.sources.set(
    FILE,
    Array.from({ length: FUNCTIONS * SPAN }, (_, index) => `    statement_${index + 1}()`),
  );
  return recording;
}
