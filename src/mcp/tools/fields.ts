// Arguments and results that several tools share.
import * as z from 'zod';
import { badInput } from '../../protocol/errors.js';
import { boundException } from '../../render/exception.js';
import { renderExplanation } from '../../render/explanation.js';
import { renderReport } from '../../render/report.js';
import type { ExplanationView } from '../../session/explain/reply.js';
import type { CommonInput } from '../../session/plan.js';
import type { ReportView } from '../../session/report.js';
import { BOOLEAN, INTEGER, listOf, objectOf, STRING } from '../json-schema.js';
import type { Answer, CallContext } from '../tool.js';

export const text = z.string().optional();
export const flag = z.boolean().optional();
export const natural = z.int().min(0).optional();
export const positive = z.int().min(1).optional();
export const expressions = z.array(z.string().min(1)).max(50);
export const exceptions = z.enum(['uncaught', 'all', 'none']).optional();
export const settings = z.record(z.string(), z.unknown()).optional();

const breakpoint = z.object({
  file: text,
  line: z.int().optional(),
  text,
  function: text,
  data: text,
  condition: text,
  hit: text,
  record: expressions.optional(),
  log: text,
  trace: flag,
});

export const breakpoints = z.array(breakpoint).optional();

/** The same, explained. Once in `tools/list` is enough. */
export const explainedBreakpoints = z
  .array(
    breakpoint.extend({
      text: text.describe('In place of line: text found on that line'),
      function: text.describe('A name, "Cart.*", or "*" with file'),
      data: text.describe('Stop when this variable is written (C, C++, Rust, Go)'),
      hit: text.describe('"700", ">=700" or "%10"'),
      record: expressions.optional().describe('Tabulate these expressions at every hit, without stopping'),
      log: text.describe('Print this, with {expr}, without stopping'),
      trace: flag.describe("With function: show every call's arguments and result"),
    }),
  )
  .optional()
  .describe('Each has file+line, file+text, function or data');

/** The arguments that `launch` and `attach` share. */
export const starting = {
  cwd: text,
  language: text,
  breakpoints,
  exceptions,
  show: expressions.optional(),
  restart_on_failure: natural,
  adapter_options: settings,
  timeout_ms: natural,
};

export async function toCommonInput(
  args: z.infer<z.ZodObject<typeof starting>>,
  context: CallContext,
): Promise<CommonInput> {
  const { cwd, language, breakpoints, exceptions, show } = args;
  const options = { restartOnFailure: args.restart_on_failure, adapterOptions: args.adapter_options };
  return {
    base: await context.base(cwd),
    baseEnv: context.environment,
    cwd,
    language,
    breakpoints,
    exceptions,
    show,
    ...options,
  };
}

export function toEnvironment(given: Record<string, unknown> = {}): Record<string, string | null> {
  const entries = Object.entries(given).map(([name, value]): [string, string | null] => {
    if (value === null || typeof value === 'string') return [name, value];
    if (typeof value === 'number' || typeof value === 'boolean') return [name, String(value)];
    throw badInput(`env.${name} must be a string, or null to unset it.`);
  });
  return Object.fromEntries(entries);
}

export function answerWithExplanation(view: ExplanationView, { safe }: CallContext): Answer {
  const reply = renderExplanation({ ...view, report: safe(view.report) }, safe);
  return { ...reply, isError: view.report.reason !== undefined };
}

export function answerWith(view: ReportView, context: CallContext): Answer {
  const safe = context.safe(view);
  const { report } = safe;
  const { stop } = report;
  const data = stop?.exception
    ? { ...report, stop: { ...stop, exception: boundException(stop.exception) } }
    : report;
  return { text: renderReport(safe), data, isError: report.reason !== undefined };
}

export const FRAMES = listOf(objectOf({ index: INTEGER, function: STRING, file: STRING, line: INTEGER }));
export const VARIABLES = listOf(objectOf({ name: STRING, value: STRING, type: STRING, changed: BOOLEAN }));
export const THREADS = listOf(objectOf({ names: listOf(STRING), ids: listOf(INTEGER), stack: FRAMES }));
export const RECORDS = listOf(
  objectOf({
    breakpoint: INTEGER,
    hits: INTEGER,
    rows: listOf(objectOf({ hit: INTEGER, values: objectOf() })),
  }),
);
export const BREAKPOINTS = listOf(
  objectOf({ id: INTEGER, verified: BOOLEAN, file: STRING, line: INTEGER, hits: INTEGER, message: STRING }),
);
export const CALLS = listOf(
  objectOf({
    call: INTEGER,
    parent: INTEGER,
    function: STRING,
    file: STRING,
    line: INTEGER,
    arguments: objectOf(),
    returned: STRING,
    threw: STRING,
  }),
);
export const REAPED = listOf(objectOf({ pid: INTEGER, command: STRING }));

export const REPORT = {
  session: STRING,
  state: STRING,
  stop: objectOf({
    reason: STRING,
    function: STRING,
    file: STRING,
    line: INTEGER,
    thread: INTEGER,
    returned: STRING,
    test: STRING,
    exception: objectOf({ type: STRING, message: STRING, expected: STRING, actual: STRING, details: STRING }),
  }),
  stack: FRAMES,
  locals: VARIABLES,
  show: listOf(objectOf({ expression: STRING, value: STRING, error: STRING })),
  threads: THREADS,
  records: RECORDS,
  breakpoints: BREAKPOINTS,
  output: STRING,
  exit: objectOf({ code: INTEGER, signal: STRING }),
  runs: INTEGER,
  reason: STRING,
  reaped: REAPED,
  notes: listOf(STRING),
};
