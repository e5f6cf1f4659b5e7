import * as z from 'zod';
import { badInput } from '../../protocol/errors.js';
import { control as perform } from '../../session/control.js';
import { holdInputForRestart } from '../../session/input.js';
import { parseFileAndLine } from '../../support/text.js';
import { defineTool, onSession, waitOf } from '../tool.js';
import { answerWith, breakpoints, expressions, natural, positive, REPORT, text } from './fields.js';

export const control = defineTool({
  name: 'control',
  description:
    'Move the program and report the next stop. restart reruns it, edits included, with the same breakpoints. reload swaps in edited Java classes.',
  input: z.object({
    session: text,
    action: z
      .enum([
        'continue',
        'next',
        'step_in',
        'step_out',
        'pause',
        'wait',
        'restart',
        'step_back',
        'reverse',
        'reload',
      ])
      .optional(),
    run_to: text.describe('FILE:LINE'),
    count: positive.describe('Repeat the action'),
    step_until: text.describe('Repeat (next, by default) until this expression is true'),
    breakpoints,
    show: expressions.optional(),
    thread: positive,
    timeout_ms: natural,
  }),
  output: REPORT,
  annotations: { destructiveHint: true },
  handle(args, context) {
    const runTo = args.run_to === undefined ? undefined : parseFileAndLine(args.run_to);
    if (args.run_to !== undefined && !runTo)
      throw badInput(`"${args.run_to}" is not FILE:LINE. Give it as "app.py:12".`);
    const input = { ...args, runTo, until: args.step_until };
    const answer = onSession(
      args.session,
      context,
      async (session) => answerWith(await perform(context, session, input, waitOf(args, context)), context),
      { interrupts: args.action === 'pause' },
    );
    if (args.action === 'restart')
      holdInputForRestart(context.registry.find(context.owner, args.session), answer);
    return answer;
  },
});
