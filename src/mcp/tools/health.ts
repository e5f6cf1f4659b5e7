import * as z from 'zod';
import type { Endpoint, Health } from '../../protocol/results.js';
import { renderHealth } from '../../render/status.js';
import { recentOutput } from '../../session/output-pages.js';
import { holdsProcesses } from '../../session/phase.js';
import { withPendingNotes } from '../../session/report.js';
import { refresh } from '../../session/requests.js';
import { programLiveness } from '../../session/run.js';
import { BOOLEAN, INTEGER, objectOf, STRING } from '../json-schema.js';
import { timeoutOf, defineTool, onSession, type CallContext } from '../tool.js';
import { flag, natural, text } from './fields.js';

const ALIVE = { alive: true, dead: false, unknown: undefined };

export const health = defineTool({
  name: 'health',
  description: 'Whether the program is alive and, separately, whether url answers.',
  input: z.object({ session: text, url: text, include_logs: flag, timeout_ms: natural }),
  output: {
    process: objectOf({ state: STRING, pid: INTEGER, alive: BOOLEAN }),
    endpoint: objectOf({
      state: STRING,
      health: STRING,
      target: STRING,
      httpStatus: INTEGER,
      elapsedMs: { type: 'number' },
      error: STRING,
    }),
    logs: STRING,
  },
  annotations: { readOnlyHint: true },
  handle: (args, context) =>
    onSession(args.session, context, async (session) => {
      const endpoint = await check(args.url, timeoutOf(args.timeout_ms, context), context);
      if (args.include_logs) await refresh(session);
      const { phase } = session;
      const pid = session.run.pids.program;
      const neverRan = pid === undefined && session.plan.target.kind === 'launch' && !holdsProcesses(phase);
      const alive = neverRan ? false : ALIVE[await programLiveness(session.run)];
      const logs = args.include_logs
        ? recentOutput(session.output, { bytes: 3000, lines: 40 }).output
        : undefined;
      const data = context.safe<Health>({
        process: { state: phase.state, pid, alive },
        endpoint,
        logs,
        notes: withPendingNotes(session),
      });
      return { data, text: renderHealth(data) };
    }),
});

async function check(
  url: string | undefined,
  timeoutMs: number,
  { signal, privacy }: CallContext,
): Promise<Endpoint> {
  if (url === undefined) return { state: 'not_checked' };
  const { checkEndpoint } = await import('../../health/check.js');
  return checkEndpoint(url, { timeoutMs, signal, privacy });
}
