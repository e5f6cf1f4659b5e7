import type { BreakpointStatus } from '../protocol/results.js';
import { plural } from '../support/text.js';
import { location, oneLine, shorten } from './text.js';

function name({ id, data, condition, ...place }: BreakpointStatus, cwd: string): string {
  const at = location(cwd, place);
  const what = data === undefined ? place.function : `writes to ${data}`;
  const where = what === undefined ? at : `${what}${at && ` at ${at}`}`;
  return oneLine(`breakpoint ${id}, ${where}${condition ? ` if ${shorten(condition, 80)}` : ''}`);
}

/** For a report: a breakpoint that has something to say. */
export function breakpointMessage(status: BreakpointStatus, cwd: string): string {
  return `${name(status, cwd)}: ${oneLine(status.message ?? '')}`;
}

export function renderBreakpoints(statuses: BreakpointStatus[], cwd: string): string {
  const lines = statuses.map((status) => {
    const { hit, record, log, trace, hits, verified, message } = status;
    const extras = [
      hit && `hit ${hit}`,
      record && `record ${record.join(', ')}`,
      log && `log ${log}`,
      trace && 'trace',
    ];
    const facts = [verified && 'set', hits && plural(hits, 'hit'), message];
    return `${[name(status, cwd), ...extras].filter(Boolean).join(', ')}: ${facts.filter(Boolean).join(', ')}`;
  });
  return lines.map(oneLine).join('\n') || 'No breakpoints are set.';
}
