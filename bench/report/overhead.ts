// The table of a program's own speed: each side as so many times the plain run.
import type { OverheadCase } from '../overhead/case.js';
import { CAP_SECONDS } from '../overhead/runs.js';
import { median } from '../samples.js';
import { describeFailures, figure, spread, table, verdict } from './tables.js';

export type OverheadSide = 'plain' | 'breakwater' | 'peer' | 'floor';

export interface OverheadRow {
  of: OverheadCase;
  times: Partial<Record<OverheadSide, number[]>>;
  gaveUp: Partial<Record<OverheadSide, 'cap' | 'failure'>>;
}

const GAVE_UP = { cap: `over ${CAP_SECONDS} s`, failure: 'failed' };

/** Rounded up, so that a missed target never reads as if it were met. */
function atMost(value: number): string {
  return figure(value < 20 ? Math.ceil(value * 10) / 10 : Math.ceil(value));
}

export function overheadCells({ of, times, gaveUp }: OverheadRow): string[] {
  const { title, target, passes = 0, noPeer } = of;
  const ms = (side: OverheadSide): number => (gaveUp[side] ? NaN : median(times[side] ?? []));
  const microsecondsPerHit = (side: OverheadSide): number => ((ms(side) - ms('plain')) * 1000) / passes;
  const cell = (side: OverheadSide): string => {
    if (gaveUp[side]) return GAVE_UP[gaveUp[side]];
    if (Number.isNaN(ms(side) + ms('plain'))) return '';
    if (side === 'plain') return spread(times.plain ?? []);
    if (target && 'microsecondsPerHit' in target) return `${atMost(microsecondsPerHit(side))} µs a hit`;
    return `${atMost(ms(side) / ms('plain'))}×`;
  };
  const judge = (aim: string, share: number): string =>
    Number.isNaN(share) && gaveUp.breakwater !== 'cap' ? `${aim}: not measured` : verdict(aim, share <= 1);
  const outcome = (): string => {
    if (!target) return '';
    if ('microsecondsPerHit' in target)
      return judge(
        `${target.microsecondsPerHit} µs`,
        microsecondsPerHit('breakwater') / target.microsecondsPerHit,
      );
    const aim = `${target.times}×${target.of === 'floor' ? ' the floor' : ''}`;
    return judge(aim, ms('breakwater') / ms(target.of) / target.times);
  };
  return [title, cell('plain'), cell('breakwater'), outcome(), cell('floor'), noPeer ?? cell('peer')];
}

export function renderOverhead(rows: OverheadRow[], failures: string[]): string {
  const head = ['Program', 'Plain (ms)', 'Breakwater', 'Target', 'Floor', 'Peer'];
  return [
    ...table(head, rows.map(overheadCells)),
    describeFailures(failures, 'Every run that ended passed its checks.'),
  ].join('\n\n');
}
