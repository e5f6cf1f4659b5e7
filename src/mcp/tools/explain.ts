import * as z from 'zod';
import { waitAndExplain } from '../../session/explain/reply.js';
import { planAgain, planExplain, planLaunch } from '../../session/plan.js';
import { openAndAnswer } from '../../session/waiting.js';
import { INTEGER, listOf, objectOf, STRING } from '../json-schema.js';
import { defineTool, waitOf } from '../tool.js';
import {
  answerWithExplanation,
  CALLS,
  natural,
  positive,
  REPORT,
  settings,
  text,
  toEnvironment,
} from './fields.js';

const DEFAULT_TIMEOUT_MS = 45_000;

export const explain = defineTool({
  name: 'explain',
  description:
    'Start here for a failing test or a wrong value. Runs a command under a recorder (maybe twice) and returns the failure, the suspect functions, the calls with their values, and source showing what each line did.',
  input: z.object({
    command: text.describe('As for launch. Passing tests sharpen the suspects, so run the whole file'),
    config: text,
    file: text,
    cwd: text,
    env: settings,
    stdin: text,
    language: text,
    adapter_options: settings,
    session: text.describe("Or rerun this one's command"),
    test: text.describe("Part of a test's name. Default: the first to fail"),
    repeat: positive.describe('For a flaky failure: runs to try'),
    timeout_ms: natural.describe('Default 45000'),
  }),
  output: {
    session: STRING,
    state: STRING,
    exit: REPORT.exit,
    failure: objectOf({
      test: STRING,
      file: STRING,
      line: INTEGER,
      exception: objectOf({ type: STRING, message: STRING }),
    }),
    tests: objectOf({ passed: INTEGER, failed: INTEGER }),
    runs: INTEGER,
    suspects: listOf(objectOf({ function: STRING, file: STRING, line: INTEGER, call: INTEGER, why: STRING })),
    calls: CALLS,
    output: STRING,
    notes: listOf(STRING),
  },
  annotations: { destructiveHint: true },
  async handle(args, context) {
    const { registry, owner } = context;
    const { command, config, cwd, stdin, language, test, repeat, timeout_ms = DEFAULT_TIMEOUT_MS } = args;
    const input = {
      command,
      config,
      file: args.file,
      cwd,
      stdin,
      language,
      adapterOptions: args.adapter_options,
      env: toEnvironment(args.env),
      base: await context.base(cwd),
      baseEnv: context.environment,
    };
    const launch =
      (command ?? config) === undefined
        ? planAgain(registry.findToRepeat(owner, args.session).plan, input)
        : await planLaunch(input);
    const plan = planExplain(launch, { test: test || undefined, repeat, timeoutMs: timeout_ms });
    const wait = waitOf({ timeout_ms }, context);
    const view = await openAndAnswer(registry, owner, plan, wait, (session) => waitAndExplain(session, wait));
    return answerWithExplanation(view, context);
  },
});
