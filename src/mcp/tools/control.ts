import * as z from 'zod';
import { badInput } from '../../protocol/errors.js';
import { control as perform, type ControlInput } from '../../session/control.js';
import { latestRecorded } from '../../session/explain/reply.js';
import { holdInputForRestart } from '../../session/input.js';
import { parseFileAndLine } from '../../support/text.js';
import { defineTool, onSession, waitOf } from '../tool.js';
import {
  answerWith,
  answerWithExplanation,
  breakpoints,
  expressions,
  natural,
  positive,
  REPORT,
  text,
} from './fields.js';

export const ACTIONS = [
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
] as const;

export const control = defineTool({
  name: 'control',
  description:
    'Move the program and report the next stop. restart reruns it, edits included, with the same breakpoints. reload swaps in edited Java classes.',
  input: z.object({
    session: text,
    action: z.enum(ACTIONS).optional(),
    run_to: text.describe('FILE:LINE; or with restart, a recorded call "#4"'),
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
    const { registry, owner } = context;
    const input = { ...args, runTo: undefined, ...parseRunTo(args.run_to), until: args.step_until };
    const id =
      input.recordedCall === undefined ? args.session : latestRecorded(registry, owner, args.session);
    const answer = onSession(
      id,
      context,
      async (session) => {
        const view = await perform(context, session, input, waitOf(args, context));
        return 'rerun' in view ? answerWithExplanation(view, context) : answerWith(view, context);
      },
      { interrupts: args.action === 'pause' },
    );
    if (args.action === 'restart') holdInputForRestart(registry.find(owner, id), answer);
    return answer;
  },
});

function parseRunTo(given: string | undefined): Pick<ControlInput, 'runTo' | 'recordedCall'> {
  if (given === undefined) return {};
  const call = /^\s*#(\d+)\s*$/.exec(given)?.[1];
  if (call !== undefined) return { recordedCall: Number(call) };
  const runTo = parseFileAndLine(given);
  if (runTo) return { runTo };
  throw badInput(`"${given}" is not FILE:LINE. Give it as "app.py:12", or a recorded call as "#4".`);
}
