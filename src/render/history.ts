// The replies of `history`.
import { foldLoops } from '../history/life.js';
import { Kind } from '../history/log.js';
import type { CallRecord } from '../history/recording.js';
import { toCall, toPasses } from '../history/views.js';
import type { Call, History, Hop, Pass } from '../protocol/history.js';
import { renderMessage, say, toolCall } from '../protocol/message.js';
import type { Found, HistoryQuery } from '../session/explain/history.js';
import { plural } from '../support/text.js';
import { describeTree } from './call-tree.js';
import { describeCall, describeOutcome, describePass, pairs, type Presenter } from './calls.js';
import { conditionAt, describeCaller, describeNotRun, describeStep, sourceOf, WIDTH } from './steps.js';
import { countFitting, location, oneLine, shorten } from './text.js';

const ROOM = { bytes: 6500, lines: 200 };
const DEFAULT_COUNT = { calls: 30, passes: 30, hops: 20, values: 20, steps: 200 };
const MOST_COUNT = 1000;

interface Reply {
  lines: string[];
  data: History;
}

export function renderHistory(
  found: Found,
  query: HistoryQuery,
  presenter: Presenter,
): { text: string; data: History } {
  const { lines, data } = describe(found, query, presenter);
  return { text: lines.join('\n'), data };
}

function describe(found: Found, query: HistoryQuery, presenter: Presenter): Reply {
  const { recording, safe, cwd } = presenter;
  switch (found.kind) {
    case 'nothing': {
      const why = safe(renderMessage(found.why));
      return { lines: [why], data: { total: 0, notes: [why] } };
    }
    case 'tree': {
      const { lines, calls } = describeTree(presenter, found.chosen, found.essential, ROOM.bytes);
      const total = recording.calls.length;
      const rest = say`${calls.length} of ${total} calls; ${toolCall('history', { start: 0 })} lists all in order:`;
      return {
        lines: [calls.length < total ? renderMessage(rest) : 'calls:', ...lines],
        data: { calls, total },
      };
    }
    case 'call':
      return describeLife(found.call, query, presenter);
    case 'calls': {
      const views = (calls: CallRecord[]): Call[] => safe(calls.map((call) => toCall(recording, call)));
      const page = paged(
        found.calls,
        query,
        DEFAULT_COUNT.calls,
        views,
        (call) => `${describeCall(presenter, call, WIDTH)}${describeCaller(presenter, call.call)}`,
      );
      const uncounted = found.calls.some(({ fn }) => fn.hasUncounted)
        ? ', and more that were not recorded'
        : '';
      const skipped = found.skipped > 0 ? `, and ${found.skipped} that sampling left out` : uncounted;
      return {
        lines: [`${plural(page.total, 'call')}${skipped}:`, ...page.lines],
        data: { calls: page.items, total: page.total },
      };
    }
    case 'passes': {
      const page = paged(
        found.steps,
        query,
        DEFAULT_COUNT.passes,
        (steps) => safe(toPasses(recording, steps)),
        (pass, step) => `#${pass.call} ${describeStep(presenter, pass, step) || 'ran'}`,
      );
      const step = found.steps[0] as number;
      const place = { file: recording.callAt(step).fn.file, line: recording.log.line(step) };
      const { fn } = recording.callAt(step);
      const isCut = (id: number): boolean => recording.hasSkippedLines(recording.call(id));
      const isPartial = fn.skipped > 0 || fn.hasUncounted === true || fn.calls.some(isCut);
      const heading = `${location(cwd, place)} ran ${isPartial ? 'at least ' : ''}${plural(page.total, 'time')}: ${sourceOf(presenter, place)}`;
      return { lines: [heading, ...page.lines], data: { passes: page.items, total: page.total } };
    }
    case 'origin': {
      // A secret is one under every name that it had on its way.
      const views = (hops: Hop[]): Hop[] =>
        safe(hops.map((hop) => ({ ...hop, value: safe({ name: found.name, value: hop.value }).value })));
      const page = paged(found.hops, query, DEFAULT_COUNT.hops, views, (hop) => describeHop(presenter, hop));
      const instead = found.instead === undefined ? '' : `No line wrote ${found.name} as such. `;
      const heading = safe(
        `${instead}${found.instead ?? found.name} in #${found.call.id} ${found.call.fn.name} came from, newest first:`,
      );
      return { lines: [oneLine(heading), ...page.lines], data: { origin: page.items, total: page.total } };
    }
    case 'values': {
      const views = (entries: number[]): Pass[] => safe(entries.map((at) => toAppearance(presenter, at)));
      const page = paged(found.entries, query, DEFAULT_COUNT.values, views, (pass, at) => {
        const name = oneLine(safe(recording.call(pass.call).fn.name));
        const value = pass.changed ? pairs(pass.changed, 200, 260) : describePass(pass, 200);
        return `#${pass.call} ${name} ${location(cwd, pass)}: ${value}${at === found.entries[0] ? `   « ${sourceOf(presenter, pass)}` : ''}`;
      });
      return {
        lines: [`${plural(page.total, 'value')}, oldest first:`, ...page.lines],
        data: { passes: page.items, total: page.total },
      };
    }
  }
}

/** The page that was asked for, cut to what fits, with a last line that says how to go on. */
function paged<Item, View>(
  all: readonly Item[],
  query: HistoryQuery,
  defaultCount: number,
  toViews: (items: Item[]) => View[],
  toLine: (view: View, item: Item) => string,
): { lines: string[]; items: View[]; total: number } {
  const { start = 0, count = defaultCount } = query;
  const items = all.slice(start, start + Math.min(count, MOST_COUNT));
  const views = toViews(items);
  const lines = views.slice(0, ROOM.lines).map((view, index) => ` ${toLine(view, items[index] as Item)}`);
  const shown = countFitting(lines, ROOM);
  const rest = all.length - start - shown;
  const more =
    rest > 0
      ? [renderMessage(say`(${rest} more: ${toolCall('history', { ...query, start: start + shown })})`)]
      : [];
  const beyond =
    start >= all.length ? [`start is ${start}, but there are only ${all.length}. It counts from 0.`] : [];
  return { lines: [...lines.slice(0, shown), ...more, ...beyond], items: views, total: all.length };
}

function describeLife(call: CallRecord, query: HistoryQuery, presenter: Presenter): Reply {
  const { recording, safe, cwd } = presenter;
  const view = safe(toCall(recording, call));
  const steps = recording.entriesOf(call, Kind.line);
  const heading = oneLine(
    `#${view.call} ${view.function}(${pairs(view.arguments, 200, 900)})${describeOutcome({ ...view, changed: undefined }, 200)} ${location(cwd, view)}${describeCaller(presenter, call.id)}`,
  );
  const sourceShown = new Set<number>();
  const said = new Map(Object.entries(view.arguments));
  // Where steps were left out, the recording cannot tell which way the call went.
  const isWhole = !recording.hasSkippedLines(call);
  const toLine = (pass: Pass, step: number): string => {
    const source = sourceShown.has(pass.line) ? '' : `  ${sourceOf(presenter, pass)}`;
    sourceShown.add(pass.line);
    // What the reader has just seen need not be read out again.
    const fresh = Object.entries(pass.read ?? {}).filter(([name, value]) => said.get(name) !== value);
    for (const [name, value] of [...fresh, ...Object.entries(pass.changed ?? {})]) said.set(name, value);
    const effects = describeStep(
      presenter,
      { ...pass, read: fresh.length > 0 ? Object.fromEntries(fresh) : undefined },
      step,
    );
    const remark = [isWhole && conditionAt(recording, steps, step), effects].filter(Boolean).join('; ');
    return `${pass.line}${source}${remark && `   « ${remark}`}`;
  };
  const toViews = (page: number[]): Pass[] => safe(toPasses(recording, page));
  const data = (passes: Pass[]): History => ({ calls: [{ ...view, steps: passes }], total: steps.length });
  if ((query.start ?? query.count) !== undefined) {
    const page = paged(steps, query, DEFAULT_COUNT.steps, toViews, toLine);
    return { lines: [heading, ...page.lines], data: data(page.items) };
  }

  const parts = foldLoops(recording, steps).slice(0, ROOM.lines);
  const kept = parts.filter((part) => typeof part === 'number');
  const first = steps.slice(0, DEFAULT_COUNT.steps);
  const passes = toViews([...first, ...kept]);
  const keptPasses = new Map(kept.map((step, index) => [step, passes[first.length + index] as Pass]));
  const lines = parts.map((part) => {
    if (typeof part === 'number') return ` ${toLine(keptPasses.get(part) as Pass, part)}`;
    said.clear();
    const range = [...new Set(part.lines)].join(' to ');
    return renderMessage(
      say` (${plural(part.count, 'more step')} of ${range}: ${toolCall('history', { call: call.id, start: part.start })})`,
    );
  });
  const shown = countFitting(lines, { ...ROOM, bytes: ROOM.bytes - heading.length });
  const told = parts
    .slice(0, shown)
    .reduce<number>((sum, part) => sum + (typeof part === 'number' ? 1 : part.count), 0);
  const more =
    told < steps.length
      ? [
          renderMessage(
            say`(${steps.length - told} more: ${toolCall('history', { call: call.id, start: told })})`,
          ),
        ]
      : [];
  return {
    lines: [
      heading,
      ...lines.slice(0, shown),
      ...more,
      ...(isWhole && more.length === 0 ? describeNotRun(presenter, call, sourceShown) : []),
    ],
    data: data(passes.slice(0, first.length)),
  };
}

function describeHop(presenter: Presenter, hop: Hop): string {
  const value = oneLine(shorten(hop.value, 100));
  const name = oneLine(hop.name ?? '');
  const texts: Record<Hop['how'], string> = {
    assigned: `set ${name}=${value}`,
    changed: `changed ${name} to ${value}`,
    argument: `got ${name}=${value} as an argument`,
    passed: `passed ${value} for ${name}`,
    returned: `returned ${value}`,
    yielded: `yielded ${value}`,
    earlier: `read ${name}=${value}, which no recorded line assigned`,
  };
  const source = hop.how === 'argument' ? '' : `   « ${sourceOf(presenter, hop)}`;
  return `#${hop.call} ${oneLine(hop.function)} ${location(presenter.cwd, hop)} ${texts[hop.how]}${source}`;
}

/** A value that `grep` found, as the pass in which it appeared. */
function toAppearance({ recording }: Presenter, at: number): Pass {
  const { log } = recording;
  const { id, fn } = recording.callAt(at);
  const place = { call: id, file: fn.file, line: log.line(at) };
  const kind = log.kind(at);
  if (kind === Kind.raise || kind === Kind.throw) return { ...place, raised: log.text(at) };
  if (kind === Kind.read) return { ...place, read: { [log.name(at)]: log.text(at) } };
  return { ...place, changed: { [log.name(at) || `${fn.name}()`]: log.text(at) } };
}
