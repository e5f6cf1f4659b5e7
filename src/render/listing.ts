// A call's source, with what each line did in that call.
import { summarise, type StatementSummary } from '../history/life.js';
import { Kind } from '../history/log.js';
import type { CallRecord } from '../history/recording.js';
import { holdsAny } from '../history/variables.js';
import { STALE, toCall } from '../history/views.js';
import { plural } from '../support/text.js';
import { bytesOf, pairs, type Presenter } from './calls.js';
import { oneLine, shorten } from './text.js';

const SOURCE_CHARS = 130;
const VALUE_CHARS = 44;
const SHORT_CHARS = 24;
/** Of one statement, unless it is the one in focus. */
const STATEMENT_LINES = { ran: 7, notRun: 2 };
/** Of statements in a row that did not run, each is this much further from the focus than the one before. */
const NOT_RUN_DISTANCE = 5;
/** Lines between statements that are worth showing: `else:`, `} catch (error) {`. More are a nested function. */
const BETWEEN_LINES = 2;
const COMMENT_OR_BRACKET = /^\s*(?:$|#|\/\/|\/\*|\*|[)}\];,]+\s*$)/;
/** A loop whose body starts on a later line. */
export const FOR_HEADER = /^\s*(?:async )?for(?:each)?\b.*[:{]\s*$/;

/** The values of each name that the reader was last shown, so that none is shown twice. */
type Said = Map<string, Set<string>>;

interface Block {
  summary: StatementSummary;
  lines: string[];
}

export interface ListingOptions {
  /** The line that must be shown, and is marked. */
  focus: number;
  room: number;
  /** What came from this entry on is left out. */
  before?: number;
  /** The call failed at the focus. Left out: earlier turns, what never ran after it, and the exception, which was told. */
  failed?: boolean;
}

export function describeListing(presenter: Presenter, call: CallRecord, options: ListingOptions): string[] {
  const { recording, safe } = presenter;
  const { focus, room, before, failed } = options;
  const { fn } = call;
  const all = safe(summarise(recording, call, before));
  const reached = Math.max(focus, all.findLast(({ count }) => count > 0)?.line ?? 0);
  const threw = call.result !== 0 && recording.log.kind(call.result) === Kind.throw;
  const upToFailure = failed || threw || call.unfinished ? all.filter(({ line }) => line <= reached) : all;
  const summaries = failed ? upToFailure.map(lastPassOnly) : upToFailure;
  const first = summaries[0]?.line;
  if (first === undefined) return [];
  const last = Math.max(...summaries.map(({ line, end }) => end ?? line));
  const source = safe({ lines: recording.sources.get(fn.file)?.slice(first - 1, last) ?? [] }).lines;
  const textOf = (line: number): string => source[line - first] ?? '';
  const indent = Math.min(...summaries.map(({ line }) => textOf(line).search(/\S|$/)));
  const centre = Math.max(
    summaries.findLastIndex(({ line }) => line <= focus),
    0,
  );
  const numbered = (line: number, mark = ' '): string => {
    const text = textOf(line);
    const depth = Math.max(text.search(/\S|$/) - indent, 0);
    return `${mark} ${line}  ${' '.repeat(Math.ceil(depth / 2))}${oneLine(shorten(text.trim(), SOURCE_CHARS))}`;
  };

  if (failed) delete summaries[centre]?.passes[0]?.raised;

  const { arguments: args, returned } = safe(toCall(recording, call));
  const said: Said = new Map();
  // The tree has cut the longer ones.
  for (const [name, value] of Object.entries(args))
    if (value.length <= SHORT_CHARS) said.set(name, new Set([value]));
  const exitLine =
    call.result !== 0 && recording.log.kind(call.result) === Kind.return
      ? recording.log.line(call.result)
      : 0;
  const sampled = recording.hasSkippedLines(call);
  const apart = recording.linesRunApart(fn);
  const anyRanApart = summaries.some(({ count, line }) => count === 0 && apart.has(line));
  const atLeast = ({ count }: StatementSummary): string => (sampled && count > 1 ? 'at least ' : '');
  const blocks = summaries.map((summary, index): Block => {
    const previous = summaries[index - 1];
    const between = range((previous?.end ?? previous?.line ?? Infinity) + 1, summary.line - 1).filter(
      (line) => !COMMENT_OR_BRACKET.test(textOf(line)),
    );
    const end = Math.min(summary.end ?? summary.line, (summaries[index + 1]?.line ?? Infinity) - 1);
    const own = range(summary.line, Math.max(end, summary.line));
    const most = summary.count > 0 ? STATEMENT_LINES.ran : STATEMENT_LINES.notRun;
    const kept = index === centre || own.length <= most + 1 ? own : own.slice(0, most);
    const lines = kept.map((line) => numbered(line, index === centre && line === summary.line ? '>' : ' '));
    if (kept.length < own.length) lines.push('     …');
    const result =
      summary.line === exitLine && !fn.kind && /\breturn\b|=>|\blambda\b/.test(textOf(summary.line))
        ? returned
        : undefined;
    let notRun = sampled ? 'not recorded' : 'not run';
    if (apart.has(summary.line)) notRun = 'in a call of its own';
    const remark =
      summary.count === 0
        ? notRun
        : [
            atLeast(summary) +
              describeCount(summary, textOf(summary.line), textOf(summaries[index + 1]?.line ?? 0)),
            annotate(summary, said, result),
          ]
            .filter(Boolean)
            .join(' ');
    if (remark) lines.push(`${lines.pop() ?? ''}   « ${remark}`);
    return {
      summary,
      lines: [
        ...(between.length > BETWEEN_LINES ? ['     …'] : between.map((line) => numbered(line))),
        ...lines,
      ],
    };
  });
  return fitBlocks(blocks, centre, room, sampled || anyRanApart ? '     …' : '     …   « not run');
}

/** In a test's loop, the failing turn is the one that counts. The loop's header still says which that is. */
function lastPassOnly(summary: StatementSummary): StatementSummary {
  const { count, outcomes, passes } = summary;
  return { ...summary, count: outcomes ? count : Math.min(count, 1), passes: passes.slice(-1) };
}

function range(first: number, last: number): number[] {
  return Array.from({ length: Math.max(last - first + 1, 0) }, (_, index) => first + index);
}

/** What a statement read, set, raised and returned. */
function annotate({ count, passes }: StatementSummary, said: Said, result: string | undefined): string {
  const saidHere: Said = new Map();
  const latest = new Map<string, string>();
  const isKnown = (name: string, value: string): boolean =>
    latest.has(name) ? latest.get(name) === value : said.get(name)?.has(value) === true;
  const values = passes.map(({ read = {}, changed = {}, raised }) => {
    const paths = Object.keys(read);
    const fresh = Object.entries(read).filter(
      ([name, value]) =>
        !isKnown(name, value) &&
        !(name in changed) &&
        isData(value) &&
        !value.startsWith(STALE) &&
        !holdsAny(name, paths),
    );
    // Of a copy, the target or the result says it all.
    const written = new Set(Object.values(changed));
    if (result !== undefined && paths.length === 1 && passes.length === 1) written.add(result);
    const shown = Object.fromEntries([
      ...fresh.filter(([, value]) => !written.has(value)),
      ...Object.entries(changed),
    ]);
    for (const [name, value] of Object.entries(shown)) {
      latest.set(name, value);
      saidHere.set(name, (saidHere.get(name) ?? new Set<string>()).add(value));
    }
    const width = passes.length > 1 ? VALUE_CHARS * 0.7 : VALUE_CHARS * 1.5;
    const parts = [pairs(shown, width, width * 2.2, ' '), raised && `raised ${oneLine(shorten(raised, 70))}`];
    return parts.filter(Boolean).join(' ');
  });
  for (const [name, shown] of saidHere) said.set(name, shown);
  const distinct = values.filter((text, index) => text !== '' && text !== values[index - 1]);
  // The passes that are left out lie before the last, which may have nothing to show, as at a loop's end.
  const endsWithLast = values.at(-1) !== '' && values.at(-1) !== values.at(-2);
  if (count > passes.length && distinct.length > 1)
    distinct.splice(endsWithLast ? -1 : distinct.length, 0, '…');
  const returned = result ? `-> ${oneLine(shorten(result, VALUE_CHARS * 2))}` : '';
  return [distinct.join('; '), returned].filter(Boolean).join(' ');
}

/** Functions, classes and modules are known by their names. */
function isData(value: string): boolean {
  return !/^(?:<(?:function|class|module|bound|built-?in|method)|\[(?:Async|Generator)*(?:Function|class|Module)\b)/.test(
    value,
  );
}

function describeCount(
  { count, outcomes, followed }: StatementSummary,
  source: string,
  next: string,
): string {
  if (FOR_HEADER.test(source)) {
    // Go compiles the body of a loop over a function apart, so its turns are not seen.
    const hasBody = next.search(/\S/) > source.search(/\S/);
    return outcomes || hasBody ? plural(outcomes?.true ?? followed, 'turn') : '';
  }
  // Python passes a `with` line again on the way out.
  if (!outcomes) return count > 1 && !/^\s*(?:async )?with\b/.test(source) ? `${count}×` : '';
  const seen = Object.entries(outcomes).filter(([, times]) => times > 0);
  return seen.map(([outcome, times]) => (count > 1 ? `${outcome} ${times}×` : outcome)).join(', ');
}

/** How far each statement is from the focus, counting only those that ran. A skipped branch keeps its first lines. */
function distances(blocks: Block[], centre: number): number[] {
  let ran = 0;
  let notRun = 0;
  const places = blocks.map(({ summary }) => {
    notRun = summary.count === 0 ? notRun + 1 : 0;
    if (summary.count > 0) ran++;
    return { ran, notRun };
  });
  const focus = places[centre]?.ran ?? 0;
  return places.map((place, index) =>
    index === centre ? -1 : Math.abs(place.ran - focus) + Math.max(place.notRun - 1, 0) * NOT_RUN_DISTANCE,
  );
}

/** Keeps the statements nearest the focus. `notRunGap` stands for others, if none of them ran. */
function fitBlocks(blocks: Block[], centre: number, room: number, notRunGap: string): string[] {
  const distance = distances(blocks, centre);
  const kept = new Set<number>();
  const gapFrom = (start: number): string => {
    const end = blocks.findIndex((_, index) => index > start && kept.has(index));
    const omitted = blocks.slice(start, end < 0 ? undefined : end);
    return omitted.some(({ summary }) => summary.count > 0) ? '     …' : notRunGap;
  };
  const render = (): string[] =>
    blocks
      .flatMap(({ lines }, index) => {
        if (kept.has(index)) return lines;
        return index === 0 || kept.has(index - 1) ? [gapFrom(index)] : [];
      })
      .filter((line, index, all) => line !== all[index - 1]);
  for (const index of [...blocks.keys()].sort((a, b) => (distance[a] ?? 0) - (distance[b] ?? 0) || a - b)) {
    kept.add(index);
    if (index !== centre && bytesOf(render()) > room) {
      kept.delete(index);
      break;
    }
  }
  const lines = render();
  // A statement that is too long by itself loses its middle.
  while (bytesOf(lines) > room + 600 && lines.length > 4) lines.splice(lines.length >> 1, 2, '     …');
  return lines;
}
