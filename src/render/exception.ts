import type { ExceptionCause, ExceptionInfo } from '../protocol/results.js';
import { abridge, digestMessage, type Budget } from '../support/digest.js';
import { plural } from '../support/text.js';
import { contrast, describeComparison } from './difference.js';
import { focusOf, foldStack } from './stack.js';
import { countFitting, hint, labelled, location, oneLine, sentence, shorten } from './text.js';
import { describeLocals } from './variables.js';

const MESSAGE: Budget = { bytes: 1500, lines: 30 };
/** Beside `expected` and `actual`, a message mostly repeats them. */
const MESSAGE_OF_COMPARISON: Budget = { bytes: 900, lines: 16 };
const DETAILS: Budget = { bytes: 500, lines: 10 };
const CAUSES_BYTES = 2000;
const MAX_CAUSES = 5;
/** For each text of an exception in the structured result. */
const RESULT_CHARS = 4000;

export function describeException(exception: ExceptionInfo, cwd: string): string[] {
  const { type, expected, actual, causes = [] } = exception;
  const message = digestMessage(exception.message, expected === undefined ? MESSAGE : MESSAGE_OF_COMPARISON);
  const chain = causes.slice(0, MAX_CAUSES).map((cause) => describeCause(cause, cwd));
  const shown = Math.max(countFitting(chain, { bytes: CAUSES_BYTES }), 1);
  return [
    ...sentence(`exception: ${oneLine(shorten(type, 120))}${message && `: ${message}`}`),
    ...describeComparison(expected, actual),
    ...describeDetails(exception.details),
    ...chain.slice(0, shown),
    ...(causes.length > shown ? [`(${plural(causes.length - shown, 'more cause')})`] : []),
  ];
}

export function describeDetails(details: string | undefined): string[] {
  return details === undefined ? [] : labelled('details', digestMessage(details, DETAILS));
}

function describeCause(cause: ExceptionCause, cwd: string): string {
  const { type, message, stack = [], locals = [] } = cause;
  const at = location(cwd, cause);
  const frame = focusOf(stack)?.index;
  return [
    oneLine(`caused by ${shorten(type, 120)}: ${abridge(message, 200)}${at && ` (${at})`}`),
    ...(frame === undefined ? [] : [`stack: ${foldStack(stack, cwd, frame)}`]),
    ...describeLocals(locals, { more: hint('inspect', { frame }) }),
  ].join('\n  ');
}

/** Drivers give an exception's texts whole, which a structured result has no room for. */
export function boundException(exception: ExceptionInfo): ExceptionInfo {
  const { message, expected, actual, causes } = exception;
  const [wanted, got] = contrast(expected ?? '', actual ?? '', RESULT_CHARS);
  return {
    ...exception,
    message:
      message.length > RESULT_CHARS
        ? digestMessage(message, { bytes: RESULT_CHARS, lines: Infinity })
        : message,
    ...(expected !== undefined && { expected: wanted }),
    ...(actual !== undefined && { actual: got }),
    ...(causes && {
      causes: causes.map((each) => ({ ...each, message: abridge(each.message, RESULT_CHARS) })),
    }),
  };
}
