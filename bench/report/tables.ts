import { LANGUAGES } from '../programs.js';
import { median, quantile, type Samples } from '../samples.js';
import { comparisons, ratioOf, type Comparison } from './comparisons.js';

export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumFractionDigits: Math.abs(value) < 20 ? 1 : 0 });
}

/** Rounded towards the miss, so that a missed target never reads as if it were met. */
export function times(ratio: number): string {
  return Number.isNaN(ratio)
    ? ''
    : `${figure(ratio < 20 ? Math.floor(ratio * 10) / 10 : Math.floor(ratio))}×`;
}

/** The median, and the quartiles if they differ. */
export function spread(values: number[]): string {
  if (values.length === 0) return '';
  const [low, high] = [0.25, 0.75].map((share) => figure(quantile(values, share)));
  return figure(median(values)) + (low === high ? '' : ` (${low}–${high})`);
}

export function verdict(target: string, met: boolean): string {
  return `${target}: ${met ? 'met' : '**missed**'}`;
}

export function table(head: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const widths = head.map((_, column) =>
    Math.max(3, ...[head, ...rows].map((row) => row[column]?.length ?? 0)),
  );
  const line = (cells: string[]): string =>
    `| ${widths.map((width, column) => (cells[column] ?? '').padEnd(width)).join(' | ')} |`;
  return [[head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n')];
}

function overFloor({ ours, floor, floorTarget }: Comparison): string {
  if (!floorTarget) return '';
  if ('times' in floorTarget) return `${(median(ours) / median(floor)).toFixed(2)}×`;
  const extra = median(ours) - median(floor);
  return `${extra > 0 ? '+' : ''}${extra.toFixed(2)}`;
}

function verdictOnPeer(row: Comparison): string {
  if (!row.target) return '';
  if (Number.isNaN(ratioOf(row))) return `${row.target}×: no figure`;
  return verdict(`${row.target}×`, ratioOf(row) >= row.target);
}

function verdictOnFloor({ ours, floor, floorTarget }: Comparison): string {
  if (!floorTarget) return '';
  return 'times' in floorTarget
    ? verdict(`${floorTarget.times}×`, median(ours) <= median(floor) * floorTarget.times)
    : verdict(`+${floorTarget.extraMs}`, median(ours) <= median(floor) + floorTarget.extraMs);
}

function comparisonTable(samples: Samples): string[] {
  const rows = comparisons(samples).map((row) => [
    row.measure,
    spread(row.ours),
    spread(row.peer),
    times(ratioOf(row)),
    verdictOnPeer(row),
    spread(row.floor),
    overFloor(row),
    verdictOnFloor(row),
  ]);
  return table(['Measure', 'Breakwater', 'Peer', 'Better by', 'Target', 'Floor', 'Over it', 'Limit'], rows);
}

export function describeFailures(failures: string[], ifNone: string): string {
  if (failures.length === 0) return ifNone;
  return `Failures:\n\n${failures.map((failure) => `- ${failure.replaceAll('\n', ' ')}`).join('\n')}`;
}

function notes(samples: Samples): string[] {
  const dropped = samples.get('timer-runs').length;
  const kept = samples.get('launch/javascript/peer').length;
  const ways = Object.entries(LANGUAGES).flatMap(([language, name]) =>
    ['logpoint', 'condition'].flatMap((way) => {
      const values = samples.get(`values/${language}/peer/${way}`);
      return values.length > 0 ? [`${name} by ${way} ${figure(median(values))} ms`] : [];
    }),
  );
  return [
    ...(dropped + kept > 0
      ? [
          `The peer's timer ran out in ${dropped} of its ${dropped + kept} JavaScript launches. Such a launch is ${kept > 0 ? 'left out' : 'given less those 12 s'}.`,
        ]
      : []),
    ...(ways.length > 0 ? [`The peer's ways to 1,000 values: ${ways.join(', ')}.`] : []),
    describeFailures(samples.failures, 'Every answer was right.'),
  ];
}

export function renderTables(samples: Samples): string {
  return [...comparisonTable(samples), ...notes(samples)].join('\n\n');
}
