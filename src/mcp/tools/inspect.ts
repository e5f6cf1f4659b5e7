import * as z from 'zod';
import { renderInspected } from '../../render/inspection.js';
import { inspect as read, SUBJECTS, type Inspected } from '../../session/inspect.js';
import { withPendingNotes } from '../../session/report.js';
import { INTEGER, listOf, STRING } from '../json-schema.js';
import { defineTool, onSession } from '../tool.js';
import { FRAMES, natural, positive, RECORDS, text, THREADS, VARIABLES } from './fields.js';

export const inspect = defineTool({
  name: 'inspect',
  description: 'Read more than the report showed. threads works while it runs, records also after the exit.',
  input: z.object({
    session: text,
    what: z.enum(SUBJECTS).optional(),
    frame: natural,
    thread: positive,
    breakpoint: positive,
    address: text,
    start: natural,
    count: positive,
    grep: text,
  }),
  output: {
    locals: VARIABLES,
    globals: VARIABLES,
    stack: FRAMES,
    threads: THREADS,
    records: RECORDS,
    lines: listOf(STRING),
    total: INTEGER,
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
  handle: (args, context) =>
    onSession(args.session, context, async (session) => {
      const result = await read(session, { ...args, what: args.what ?? 'locals' });
      const found = context.safe({ ...result, notes: withPendingNotes(session, result.notes) });
      return { text: renderInspected(found, session.plan.cwd), data: toResult(found) };
    }),
});

function toResult({ what, ...found }: Inspected): object {
  if ('folded' in found) return { ...found, folded: undefined };
  if (!('variables' in found)) return found;
  const { variables, ...page } = found;
  return { [what]: variables, ...page };
}
