import * as z from 'zod';
import { renderEvaluations } from '../../render/inspection.js';
import { withPendingNotes } from '../../session/report.js';
import { askPaused } from '../../session/requests.js';
import { listOf, objectOf, STRING } from '../json-schema.js';
import { defineTool, onSession, timeoutOf } from '../tool.js';
import { expressions, natural, positive, text, VARIABLES } from './fields.js';

/** Beyond the caller's timeout, each expression may take this long to start or to be interrupted. */
const SLACK_MS = 5000;

export const evaluate = defineTool({
  name: 'evaluate',
  description:
    'Evaluate expressions or statements in the paused program. depth opens a value; start and count page it.',
  input: z.object({
    session: text,
    expressions: expressions.min(1),
    depth: z.int().min(0).max(10).optional(),
    start: natural,
    count: positive,
    frame: natural,
    thread: positive,
    timeout_ms: natural,
  }),
  output: {
    results: listOf(
      objectOf({ expression: STRING, value: STRING, type: STRING, children: VARIABLES, error: STRING }),
    ),
  },
  annotations: { destructiveHint: true },
  handle: ({ session: id, timeout_ms, count, ...args }, context) =>
    onSession(id, context, async (session) => {
      const timeoutMs = timeoutOf(timeout_ms, context);
      const params = { ...args, count: count && Math.min(count, 5000), timeoutMs };
      const results = await askPaused(
        session,
        'evaluate',
        params,
        timeoutMs + args.expressions.length * SLACK_MS,
      );
      const data = context.safe({ results, notes: withPendingNotes(session) });
      return { data, text: renderEvaluations(data, args.start ?? 0) };
    }),
});
