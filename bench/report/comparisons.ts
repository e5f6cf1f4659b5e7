// The rows that set Breakwater against the peer and the floor, with their targets.
import { LANGUAGES, type Language } from '../programs.js';
import { median, type Samples } from '../samples.js';

export interface Comparison {
  measure: string;
  ours: number[];
  peer: number[];
  floor: number[];
  /** How many times smaller than the peer's figure ours should be. */
  target?: number;
  floorTarget?: { times: number } | { extraMs: number };
}

const languages = Object.entries(LANGUAGES) as [Language, string][];

export function ratioOf({ ours, peer }: Comparison): number {
  return median(peer) / median(ours);
}

export function comparisons(samples: Samples): Comparison[] {
  /** A side that tried several ways is given its fastest. */
  const best = (key: string): number[] =>
    Object.entries(samples.series)
      .filter(([name]) => name === key || name.startsWith(`${key}/`))
      .map(([, values]) => values)
      .sort((a, b) => median(a) - median(b))[0] ?? [];
  const row = (measure: string, key: string, more?: Partial<Comparison>): Comparison => ({
    measure,
    ours: best(`${key}/breakwater`),
    peer: best(`${key}/peer`),
    floor: best(`${key}/floor`),
    ...more,
  });
  const each = (
    measure: string,
    key: string,
    more?: (language: Language) => Partial<Comparison>,
  ): Comparison[] =>
    languages.map(([language, name]) => row(`${measure}, ${name}`, `${key}/${language}`, more?.(language)));
  const floorTarget = { times: 1.25 };

  return [
    row('Start to tools/list (ms)', 'start', { target: 3 }),
    ...each('Launch (ms)', 'launch', (language) => ({ target: language === 'go' ? 3 : 5, floorTarget })),
    row('Launch (ms), Go after an edit', 'launch/edited', { target: 3, floorTarget }),
    ...each('Launch with no spare (ms)', 'launch', (language) => ({
      ours: best(`launch/${language}/no spare`),
    })),
    ...each('Step (ms)', 'step', (language) => ({
      target: language === 'go' ? 5 : 30,
      floorTarget: { extraMs: 2 },
    })),
    ...each('Close (ms)', 'close', () => ({ target: 10 })),
    ...each('1,000 values (ms)', 'values', () => ({ target: 10 })),
    ...each('Memory (MB)', 'memory', () => ({ target: 2 })),
    ...each('Memory with programs (MB)', 'whole-memory'),
    row('Calls per bug', 'calls', { target: 4 }),
    row('Reply bytes per bug', 'bytes', { target: 4 }),
    row('Bytes of tools/list', 'listing', { target: 2 }),
  ].filter(({ ours, peer }) => ours.length + peer.length > 0);
}
