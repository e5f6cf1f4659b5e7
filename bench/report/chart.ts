import { ratioOf, type Comparison } from './comparisons.js';
import { times } from './tables.js';

const WIDTH = 760;
const LEFT = 215;
const RIGHT = WIDTH - 110;
const TOP = 78;
const ROW = 22;
const TICKS = [1, 2, 5, 10, 20, 50, 100, 200];
const COLOURS = { met: '#1f6fb2', missed: '#d9822b', ink: '#1f2328', grid: '#d8dee4' };

function x(ratio: number): number {
  const share = Math.log(Math.max(ratio, 1)) / Math.log(Math.max(...TICKS));
  return Math.round(LEFT + (RIGHT - LEFT) * Math.min(share, 1));
}

function text(at: number, y: number, words: string, more = ''): string {
  return `<text x="${at}" y="${y}"${more && ` ${more}`}>${words}</text>`;
}

function bar(row: Comparison, index: number): string[] {
  const y = TOP + index * ROW;
  const [ratio, target = 1] = [ratioOf(row), row.target];
  const met = ratio >= target;
  return [
    text(LEFT - 10, y + 15, row.measure.replace(/ \(\w+\)/, ''), 'text-anchor="end"'),
    `<rect x="${LEFT}" y="${y + 4}" width="${x(ratio) - LEFT}" height="14" fill="${met ? COLOURS.met : COLOURS.missed}"/>`,
    `<rect x="${x(target) - 1}" y="${y + 1}" width="2" height="20"/>`,
    text(Math.max(x(ratio), x(target)) + 7, y + 15, `${times(ratio)}${met ? '' : ' (missed)'}`),
  ];
}

/** A bar for each row that has a target, on a logarithmic scale. */
export function renderChart(all: Comparison[]): string {
  const rows = all.filter((row) => row.target && ratioOf(row) > 0);
  const height = TOP + rows.length * ROW + 14;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12" fill="${COLOURS.ink}">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    text(
      16,
      26,
      'How many times faster or smaller Breakwater is than the peer',
      'font-size="16" font-weight="bold"',
    ),
    text(16, 45, 'Ratio of medians, on a logarithmic scale. The black mark is the target.'),
    ...TICKS.flatMap((tick) => [
      `<rect x="${x(tick)}" y="${TOP - 4}" width="1" height="${rows.length * ROW + 6}" fill="${COLOURS.grid}"/>`,
      text(x(tick), TOP - 9, `${tick}×`, 'text-anchor="middle"'),
    ]),
    ...rows.flatMap(bar),
    '</svg>\n',
  ].join('\n');
}
