import * as z from 'zod';
import { renderHistory } from '../../render/history.js';
import { findInHistory } from '../../session/explain/history.js';
import { findingsOf, latestRecorded } from '../../session/explain/reply.js';
import { INTEGER, listOf, objectOf, STRING } from '../json-schema.js';
import { defineTool, onSession } from '../tool.js';
import { CALLS, natural, positive, text } from './fields.js';

export const history = defineTool({
  name: 'history',
  description: "Query explain's recording, with no rerun. Alone: the call tree.",
  input: z.object({
    session: text,
    call: positive.describe('Open #N: its lines and what each changed'),
    function: text.describe('Every call of it; or "Cart.*", or a file'),
    line: text.describe('FILE:LINE: every pass, with values'),
    origin: text.describe('Follow this variable or attribute back, from call or the failure'),
    grep: text.describe('Where a matching value appeared'),
    start: natural,
    count: positive,
  }),
  output: {
    calls: CALLS,
    passes: listOf(objectOf({ call: INTEGER, file: STRING, line: INTEGER, changed: objectOf() })),
    origin: listOf(
      objectOf({ call: INTEGER, function: STRING, file: STRING, line: INTEGER, name: STRING, value: STRING }),
    ),
    total: INTEGER,
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
  handle: (query, context) =>
    onSession(latestRecorded(context.registry, context.owner, query.session), context, async (session) => {
      const findings = await findingsOf(session);
      const { cwd } = session.plan;
      const presenter = { recording: findings.recording, cwd, safe: context.safe };
      return renderHistory(findInHistory(findings, query, cwd), query, presenter);
    }),
});
