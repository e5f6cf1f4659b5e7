// Coerces a call's arguments where their meaning is certain, and explains what is wrong with the rest.
import type * as z from 'zod';
import { badInput } from '../protocol/errors.js';
import { isRecord } from '../support/json.js';
import { clip, didYouMean, parseFileAndLine } from '../support/text.js';
import type { JsonSchema } from './json-schema.js';

const SYNONYMS: Record<string, string> = {
  step_over: 'next',
  over: 'next',
  step_into: 'step_in',
  into: 'step_in',
  out: 'step_out',
  finish: 'step_out',
  resume: 'continue',
  reverse_continue: 'reverse',
  variables: 'locals',
  backtrace: 'stack',
  raised: 'all',
  unhandled: 'uncaught',
};

/** Gemini CLI 0.72 adds this to every call. */
const ADDED_BY_HOSTS = new Set(['wait_for_previous']);

export function parseArguments<T extends z.ZodType>(
  tool: string,
  given: unknown,
  type: T,
  schema: JsonSchema,
): z.infer<T> {
  const result = type.safeParse(coerce(given ?? {}, schema, tool));
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 3).map((issue) => {
    const name = issue.path
      .map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`))
      .join('');
    const missing = issue.message.endsWith('received undefined');
    return `${name.slice(1) || 'the arguments'}${missing ? ' is required' : `: ${issue.message}`}`;
  });
  throw badInput(`${problems.join('; ')}. Correct it and call ${tool} again.`);
}

function coerce(value: unknown, schema: JsonSchema, where: string): unknown {
  switch (schema.type) {
    case 'integer':
    case 'number':
      return typeof value === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
    case 'boolean':
      return typeof value === 'string' && /^(true|false)$/i.test(value.trim()) ? /true/i.test(value) : value;
    case 'string':
      if (typeof value === 'number' || typeof value === 'boolean') return String(value);
      return typeof value === 'string' && schema.enum ? toChoice(value, schema.enum) : value;
    case 'array':
      return toList(value, schema.items ?? {}).map((item, index) =>
        coerce(item, schema.items ?? {}, `${where}[${index}]`),
      );
    case 'object':
      return toObject(value, schema, where);
    default:
      return value;
  }
}

function toChoice(value: string, choices: string[]): string {
  const word = value
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])|[ -]/g, '_')
    .toLowerCase();
  return [word, SYNONYMS[word]].find((each) => each !== undefined && choices.includes(each)) ?? value;
}

function decoded(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function toList(value: unknown, items: JsonSchema): unknown[] {
  const list = decoded(value);
  if (!Array.isArray(list)) return [value];
  // As an expression, "[1, 2]" is one item: only a list of strings is an encoded list of them.
  const encoded = list !== value && items.type === 'string';
  return encoded && !list.every((item) => typeof item === 'string')
    ? [value]
    : list.filter((item) => item !== null);
}

function toObject(given: unknown, { properties }: JsonSchema, where: string): unknown {
  const value = decoded(given);
  if (typeof value === 'string' && properties?.line) {
    const place = parseFileAndLine(value);
    if (place) return place;
    throw badInput(
      `"${clip(value, 80)}" is not a breakpoint. Use "FILE:LINE", or JSON such as {"function": "rate"} or {"file": "a.py", "line": 9, "condition": "n > 1"}.`,
    );
  }
  if (!isRecord(value) || !properties) return value;

  const fields = Object.entries(value).filter(
    ([name, field]) => field !== null && field !== undefined && !ADDED_BY_HOSTS.has(name),
  );
  return Object.fromEntries(
    fields.map(([name, field]) => {
      const known = Object.keys(properties);
      if (known.includes(name)) return [name, coerce(field, properties[name] ?? {}, name)];
      const holder = known.find((key) => Object.hasOwn(properties[key]?.items?.properties ?? {}, name));
      const hint = holder ? ` It goes inside an item of "${holder}".` : didYouMean(name, known);
      throw badInput(`${where} has no argument "${clip(name, 40)}".${hint} It takes: ${known.join(', ')}.`);
    }),
  );
}
