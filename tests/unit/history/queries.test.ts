import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findParting } from '../../../src/history/compare.js';
import { foldLoops, summarise } from '../../../src/history/life.js';
import { Kind } from '../../../src/history/log.js';
import { traceOrigin } from '../../../src/history/origin.js';
import { findSteps, findValues } from '../../../src/history/search.js';
import { chooseCalls, foldTree } from '../../../src/history/tree.js';
import { Variables } from '../../../src/history/variables.js';
import { toPasses } from '../../../src/history/views.js';
import { FILE, programs, run } from './support.js';

test("a line's passes are those that ran, in order, each with the values that it read then", () => {
  fc.assert(
    fc.property(programs(3), fc.nat(), (program, pick) => {
      const { recording, passes } = run(program);
      const { line } = passes[pick % passes.length]!;
      const found = toPasses(recording, findSteps(recording, FILE, line));
      expect(found.map(({ call, line, read = {} }) => ({ call, line, read }))).toEqual(
        passes.filter((pass) => pass.line === line),
      );
    }),
  );
});

test('origin leads, newest first, to the line that made the value, through calls and other names for an object', () => {
  fc.assert(
    fc.property(programs(), (program) => {
      const { recording, result } = run(program);
      const variables = new Variables(recording);
      const { end } = recording.log;
      const hops = traceOrigin(recording, variables, variables.source(recording.call(1), 'a', end)!, end);
      expect(new Set(hops.map(({ value }) => value))).toEqual(new Set([result.text]));
      if (result.line > 0) expect(hops.at(-1)).toMatchObject({ line: result.line, how: 'assigned' });
      else expect(hops.at(-1)!.how).toMatch(/argument|passed|earlier/);
    }),
    { numRuns: 500 },
  );
});

test('grep finds a value first where it was made', () => {
  fc.assert(
    fc.property(programs(3), (program) => {
      const { recording, result } = run(program);
      fc.pre(result.line > 0);
      const [first] = findValues(recording, result.text);
      expect(recording.log.line(first!)).toBe(result.line);
    }),
  );
});

test('folding loops loses no step, and keeps the first and the last pass of every line', () => {
  fc.assert(
    fc.property(programs(6), (program) => {
      const { recording } = run(program);
      const steps = recording.entriesOf(recording.call(1), Kind.line);
      const parts = foldLoops(recording, steps);
      const unfolded = parts.flatMap((part) =>
        typeof part === 'number' ? part : steps.slice(part.start, part.start + part.count),
      );
      expect(unfolded).toEqual(steps);
      for (const { line, count } of summarise(recording, recording.call(1))) {
        const own = steps.filter((step) => recording.log.line(step) === line);
        expect(count).toBe(own.length);
        expect(parts).toEqual(expect.arrayContaining([own[0], own.at(-1)]));
      }
    }),
  );
});

test('a folded tree shows each chosen call once, under its nearest chosen caller', () => {
  fc.assert(
    fc.property(programs(3), fc.array(fc.nat()), (program, picks) => {
      const { recording } = run(program);
      const chosen = [...new Set(picks.map((pick) => recording.calls[pick % recording.calls.length]!))];
      const rows = foldTree(recording, chosen);
      expect(rows.map(({ call }) => call.id)).toEqual(chosen.map(({ id }) => id).sort((a, b) => a - b));
      for (const { call, depth, via } of rows) {
        const callers = [...recording.ancestors(call)];
        const nearest = callers.findIndex((caller) => chosen.includes(caller));
        expect(depth).toBe(callers.filter((caller) => chosen.includes(caller)).length);
        expect(via).toBe(nearest < 0 ? callers.length : nearest);
      }
    }),
  );
});

test("suspects' calls get room before any other but the outermost, however deep they lie", () => {
  fc.assert(
    fc.property(programs(3), (program) => {
      const { recording } = run(program);
      const deepest = recording.calls.at(-1)!;
      expect(
        chooseCalls(recording, { steps: [], ranked: [deepest], suspects: 1 }).chosen.slice(0, 2),
      ).toContain(deepest);
    }),
  );
});

test('two runs part at the last step that they share, and equal runs never do', () => {
  fc.assert(
    fc.property(programs(3), (program) => {
      const longer = [{ ...program[0]!, turns: program[0]!.turns + 1 }, ...program.slice(1)];
      const [passing, failing] = [run(program), run(longer)];
      expect(findParting(passing.recording, run(program).recording)).toBeUndefined();
      const parting = findParting(failing.recording, passing.recording)!;
      expect(passing.recording.log.line(parting.passing)).toBe(passing.passes.at(-2)!.line);
      expect(failing.recording.log.line(parting.next!.failing)).toBe(2);
    }),
  );
});
