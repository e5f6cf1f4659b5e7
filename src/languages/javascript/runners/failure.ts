import { fileURLToPath } from 'node:url';
import { inspect, stripVTControlCharacters, types } from 'node:util';
import type { TestFailure } from '../../../protocol/test-events.js';
import { clip } from '../../../support/text.js';

/** A report does the cutting, once it has found where two values differ. */
export const FAILURE_CHARS = 100_000;
/** Keys are sorted, so that the first difference in the text is one in the value. */
const WHOLE_VALUE = {
  depth: 12,
  maxArrayLength: 10_000,
  maxStringLength: FAILURE_CHARS,
  sorted: true,
  breakLength: Infinity,
  compact: true,
  customInspect: false,
  showProxy: true,
};
const FIELD_VALUE = { ...WHOLE_VALUE, depth: 2, maxArrayLength: 20, maxStringLength: 1000, sorted: false };
/** Those that a report has elsewhere, and those that test runners add. */
const TOLD_FIELD =
  /^(name|message|stacks?|cause|errors|errno|uncaught|multiple|failureType|nameStr|stackStr|constructor|toString|VITEST_\w+|_.*)$/;
const MOST_FIELDS = 12;
const MOST_CAUSES = 8;
const STACK_LINE = /\n +at .*?(:\d+:\d+\)?|\((<anonymous>|index \d+)\))/g;
const FRAME = /^\s+at (?:async )?(?:(.*?) \()?((?:file:\/\/|\/|[a-z]:[\\/]).*?):(\d+):\d+\)?$/gim;

interface Comparison {
  expected?: unknown;
  actual?: unknown;
}

interface ErrorLike extends Comparison {
  name?: unknown;
  message?: unknown;
  stack?: unknown;
  /** Jest's. */
  matcherResult?: Comparison;
}

export function describeFailure(error: unknown): TestFailure {
  const { name, message, stack, matcherResult } = Object(error) as ErrorLike;
  if (typeof message !== 'string')
    return {
      type: 'thrown value',
      message: describeText(error),
      stack: [],
    };
  return {
    type: typeName(error as object, name),
    message: plain(message),
    ...describeComparison(matcherResult ?? (error as Comparison)),
    details: detailsOf(error as object, message),
    stack: typeof stack === 'string' ? projectFrames(stack.replace(message, '')) : [],
  };
}

function detailsOf(error: object, message: string): string | undefined {
  const chain = new Set<unknown>([error]);
  for (const each of chain) {
    const members = ownValue(each, 'errors');
    for (const cause of [ownValue(each, 'cause'), ...(Array.isArray(members) ? (members as unknown[]) : [])])
      if (types.isNativeError(cause) && chain.size <= MOST_CAUSES) chain.add(cause);
  }
  const causes = ([...chain].slice(1) as Error[]).map(
    (cause) => `caused by ${typeName(cause, cause.name)}: ${describeText(cause.message)}`,
  );
  const fields = fieldsOf(error, message, (value) => inspect(value, FIELD_VALUE));
  return [fields ?? [], causes].flat().join('\n') || undefined;
}

function ownValue(holder: unknown, key: string): unknown {
  return Object.getOwnPropertyDescriptor(holder, key)?.value;
}

/** An error's own fields, such as `code` or `status`, a line each. An assertion's only repeat its message. */
export function fieldsOf(
  error: object,
  message: string,
  text: (value: unknown) => string,
): string | undefined {
  if (types.isProxy(error) || ['actual', 'matcherResult'].some((key) => Object.hasOwn(error, key)))
    return undefined;
  const lines = Object.keys(error).flatMap((key) => {
    const value = ownValue(error, key);
    const isTold = TOLD_FIELD.test(key) || (typeof value === 'string' && message.includes(value));
    return isTold || value === undefined ? [] : [`${key}: ${clip(text(value), 1000)}`];
  });
  return lines.slice(0, MOST_FIELDS).join('\n') || undefined;
}

export function describeComparison({ expected, actual }: Comparison): Partial<TestFailure> {
  return expected === undefined && actual === undefined
    ? {}
    : { expected: show(expected), actual: show(actual) };
}

/** The frames in a stack's text, but for those of Node, of installed packages and our own. */
export function projectFrames(stack: string): TestFailure['stack'] {
  return [...stack.matchAll(FRAME)]
    .map(([, name, place = '', line]) => ({
      file: place.startsWith('file:') ? fileURLToPath(place) : place,
      line: Number(line),
      ...(name && { function: name }),
    }))
    .filter(({ file }) => !/[\\/]node_modules[\\/]/.test(file) && file !== import.meta.filename);
}

/** A subclass that sets no name of its own is better known by its class. */
function typeName(error: object, name: unknown): string {
  if (typeof name === 'string' && name !== 'Error') return name;
  const className = (error.constructor as { name?: string } | undefined)?.name;
  return !className || className === 'Object' || className === 'JestAssertionError' ? 'Error' : className;
}

function describeText(value: unknown): string {
  return plain(typeof value === 'string' ? value : show(value));
}

function plain(message: string): string {
  return clip(stripVTControlCharacters(message).trim(), FAILURE_CHARS);
}

function show(value: unknown): string {
  // Line ends in strings are escaped, so these lines can only be an error's stack.
  return clip(inspect(value, WHOLE_VALUE).replace(STACK_LINE, ''), FAILURE_CHARS);
}
