import { median } from '../samples.js';
import { SUSPECTS, type Result } from './measure.js';

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const spread = (values: number[], digits = 0): string =>
  `${median(values).toFixed(digits)} (at most ${Math.max(...values).toFixed(digits)})`;

export function describeResult({ bug, shown, rank, candidates, text, plainMs, explainMs }: Result): string {
  return [
    `${bug.id} ${bug.package} ${bug.function}: ${shown ? 'shown' : 'NOT SHOWN'}`,
    `${rank === undefined ? 'NO SUSPECT' : `suspect ${rank}`} of ${candidates} functions`,
    `${Buffer.byteLength(text)} bytes`,
    `${Math.round(explainMs)} ms${plainMs === undefined ? '' : ` against ${Math.round(plainMs)} plain`}`,
  ].join(', ');
}

/** `bugs` also counts those that gave no result, which are misses. */
export function summarise(results: Result[], bugs: number): Record<string, string> {
  const count = (counts: (result: Result) => boolean): string =>
    `${results.filter(counts).length} of ${bugs}`;
  // What picking as many functions at random, among those that the failing test ran, would give.
  const chance = (picks: (result: Result) => number): string =>
    sum(results.map((result) => Math.min(1, picks(result) / Math.max(result.candidates, 1)))).toFixed(1);
  return {
    'in the first reply': `${count(({ shown }) => shown)}; chance ${chance(({ shownCandidates }) => shownCandidates)}`,
    'among the suspects': `${count(({ rank }) => rank !== undefined)}; chance ${chance(() => SUSPECTS)}`,
    'the first suspect': `${count(({ rank }) => rank === 1)}; chance ${chance(() => 1)}`,
    'reply, bytes': spread(results.map(({ text }) => Buffer.byteLength(text))),
    ...summariseTimes(results, bugs),
  };
}

function summariseTimes(results: Result[], bugs: number): Record<string, string> {
  const pairs = results.flatMap(({ explainMs, plainMs }) => (plainMs ? [{ explainMs, plainMs }] : []));
  if (pairs.length === 0) return {};
  const within = (times: number, extraMs: number): string =>
    `${pairs.filter(({ explainMs, plainMs }) => explainMs <= times * plainMs + extraMs).length} of ${bugs}`;
  return {
    'time over the plain run': spread(
      pairs.map(({ explainMs, plainMs }) => explainMs / plainMs),
      1,
    ),
    'within 3 times and 1 s': within(3, 1000),
    'within 30 s': within(0, 30_000),
    'explain, s': spread(
      pairs.map(({ explainMs }) => explainMs / 1000),
      1,
    ),
    'within 10 times': within(10, 0),
    'a history call, ms': spread(
      results.flatMap(({ historyMs }) => historyMs),
      1,
    ),
  };
}
