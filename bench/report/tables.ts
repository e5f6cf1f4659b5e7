import { IDLE_SECONDS } from '../measures/idle.js';
import { SESSION_COUNTS } from '../measures/scale.js';
import { LANGUAGES } from '../programs.js';
import { median, quantile, type Samples } from '../samples.js';
import { comparisons, ratioOf, type Comparison } from './comparisons.js';

const FLOOD_LIMIT = 2;
/** A thousandth of one processor. */
const IDLE_LIMIT_MS = IDLE_SECONDS;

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
function spread(values: number[]): string {
  if (values.length === 0) return '';
  const [low, high] = [0.25, 0.75].map((share) => figure(quantile(values, share)));
  return figure(median(values)) + (low === high ? '' : ` (${low}–${high})`);
}

function verdict(target: string, met: boolean): string {
  return `${target}: ${met ? 'met' : '**missed**'}`;
}

function table(head: string[], rows: string[][]): string[] {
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
  return row.target ? verdict(`${row.target}×`, ratioOf(row) >= row.target) : '';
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

/** Each side as so many times the plain run. */
function overheadTable(samples: Samples): string[] {
  const titles = Object.keys(samples.series).flatMap((key) => /^overhead-target\/(.*)/.exec(key)?.[1] ?? []);
  const rows = titles.map((title) => {
    const [plain = [], ours = [], peer = [], floor = []] = ['plain', 'breakwater', 'peer', 'floor'].map(
      (side) => samples.get(`overhead/${title}/${side}`),
    );
    const slowdown = (values: number[]): string =>
      values.length > 0 ? `${(median(values) / median(plain)).toFixed(2)}×` : '';
    const target = median(samples.get(`overhead-target/${title}`));
    const [base, label] = floor.length > 0 ? [floor, `${target}× the floor`] : [plain, `${target}×`];
    const met = median(ours) <= median(base) * target;
    return [title, spread(plain), slowdown(ours), slowdown(peer), slowdown(floor), verdict(label, met)];
  });
  return table(
    ['A program that never stops', 'Plain (CPU ms)', 'Breakwater', 'Peer', 'Floor', 'Target'],
    rows,
  );
}

function perLanguage(samples: Samples, key: string, cells: (language: string) => string[]): string[][] {
  return Object.entries(LANGUAGES)
    .filter(([language]) => Object.keys(samples.series).some((name) => name.startsWith(`${key}/${language}`)))
    .map(([language, name]) => [name, ...cells(language)]);
}

function scaleTable(samples: Samples): string[] {
  const columns = [
    ['scale-step', 'Step (ms)'],
    ['scale-memory', 'MB'],
  ].flatMap(([key, title]) => SESSION_COUNTS.map((count) => ({ key, count, title: `${title} at ${count}` })));
  const rows = perLanguage(samples, 'scale-step', (language) =>
    columns.map(({ key, count }) => spread(samples.get(`${key}/${language}/${count}`))),
  );
  return table(['Debug sessions', ...columns.map(({ title }) => title)], rows);
}

function floodTable(samples: Samples): string[] {
  const rows = perLanguage(samples, 'flooded', (language) => {
    const [quiet = [], flooded = [], rate = []] = ['quiet', 'flooded', 'flood-rate'].map((key) =>
      samples.get(`${key}/${language}`),
    );
    const ratio = median(flooded) / median(quiet);
    const limit = verdict(`${FLOOD_LIMIT}×`, ratio <= FLOOD_LIMIT);
    return [spread(rate), spread(quiet), spread(flooded), `${ratio.toFixed(2)}×`, limit];
  });
  return table(
    ['A flooding neighbour', 'Flood (MB/s)', 'Step alone (ms)', 'Beside it (ms)', 'Ratio', 'Limit'],
    rows,
  );
}

function idleTable(samples: Samples): string[] {
  const [ours = [], peer = []] = ['breakwater', 'peer'].map((name) => samples.get(`idle/${name}`));
  const limit = verdict(String(IDLE_LIMIT_MS), median(ours) <= IDLE_LIMIT_MS);
  const rows = ours.length > 0 ? [[`CPU in ${IDLE_SECONDS} s (ms)`, spread(ours), spread(peer), limit]] : [];
  return table(['An idle server', 'Breakwater', 'Peer', 'Limit'], rows);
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
          `Of the peer's ${dropped + kept} JavaScript launches, ${dropped} waited out its timer and ${kept > 0 ? 'are left out' : 'are given less those 12 s'}.`,
        ]
      : []),
    ...(ways.length > 0 ? [`The peer's ways to 1,000 values: ${ways.join(', ')}.`] : []),
    samples.failures.length === 0
      ? 'Every answer was right.'
      : `Failures:\n\n${samples.failures.map((failure) => `- ${failure.replaceAll('\n', ' ')}`).join('\n')}`,
  ];
}

export function renderTables(samples: Samples): string {
  return [comparisonTable, overheadTable, scaleTable, floodTable, idleTable, notes]
    .flatMap((part) => part(samples))
    .join('\n\n');
}
