import * as z from 'zod';
import { planLaunch } from '../../session/plan.js';
import { openAndReport } from '../../session/waiting.js';
import { defineTool, waitOf } from '../tool.js';
import {
  answerWith,
  exceptions,
  explainedBreakpoints,
  expressions,
  flag,
  natural,
  positive,
  REPORT,
  settings,
  starting,
  text,
  toCommonInput,
  toEnvironment,
} from './fields.js';

export const launch = defineTool({
  name: 'launch',
  description:
    'Run a command under its debugger. Returns the first stop (source, locals, stack, output), the exit, or where it hangs. Uncaught exceptions and failing tests stop by themselves.',
  input: z.object({
    command: text.describe('As typed in a shell: "pytest -k cart", "npm test", "go run ."'),
    config: text.describe('Or a name in .vscode/launch.json'),
    file: text.describe('For its ${file}'),
    ...starting,
    breakpoints: explainedBreakpoints,
    exceptions,
    show: expressions.optional().describe('Expressions to show at every stop'),
    restart_on_failure: natural.describe('Times to rerun if the debugger dies'),
    timeout_ms: natural.describe('Default 10000; the program then runs on'),
    env: settings,
    stdin: text.describe('Its whole input'),
    tty: flag.describe('Give it a terminal'),
    test: text.describe('Breakpoints count only in tests with this in their name'),
    repeat: positive.describe('Rerun until it stops or fails'),
    stop_on_entry: flag,
    keep_children: flag.describe('Spare its daemons at the end'),
  }),
  output: REPORT,
  annotations: { destructiveHint: true },
  async handle(args, context) {
    const { command, config, stdin, stop_on_entry: stopOnEntry, keep_children: keepChildren } = args;
    const own = {
      command,
      config,
      file: args.file,
      stdin,
      tty: args.tty,
      stopOnEntry,
      keepChildren,
      test: args.test || undefined,
      repeat: args.repeat,
      env: toEnvironment(args.env),
    };
    const plan = await planLaunch({ ...(await toCommonInput(args, context)), ...own });
    return answerWith(
      await openAndReport(context.registry, context.owner, plan, waitOf(args, context)),
      context,
    );
  },
});
