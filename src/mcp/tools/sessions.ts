import * as z from 'zod';
import { renderSessions } from '../../render/status.js';
import type { DebugSession } from '../../session/debug-session.js';
import { isLive } from '../../session/phase.js';
import { ignore } from '../../support/async.js';
import { INTEGER, listOf, objectOf, STRING } from '../json-schema.js';
import type { Mirror } from '../mirror/mirror.js';
import { defineTool, type Answer, type CallContext } from '../tool.js';
import { flag, text } from './fields.js';

const mirrors = new WeakMap<DebugSession, Promise<Mirror>>();

export const sessions = defineTool({
  name: 'sessions',
  description: 'List debug sessions with their state and pids.',
  input: z.object({
    session: text,
    mirror: flag.describe("Open a read-only DAP port for the user's editor"),
  }),
  output: {
    capacity: objectOf({ used: INTEGER, limit: INTEGER }),
    sessions: listOf(
      objectOf({
        session: STRING,
        state: STRING,
        language: STRING,
        command: STRING,
        reason: STRING,
        pids: objectOf(),
      }),
    ),
  },
  // With `mirror` it opens a port.
  annotations: { destructiveHint: false, openWorldHint: false },
  handle({ session: id, mirror }, context) {
    const { registry, owner } = context;
    if (id === undefined && !mirror) return describe(registry.list(owner), context);
    const session = registry.find(owner, id);
    return registry.use(session, async () => {
      if (mirror) await ensureMirror(session, context);
      return describe([session], context);
    });
  },
});

function ensureMirror(session: DebugSession, { safe }: CallContext): Promise<Mirror> {
  const known = mirrors.get(session);
  if (known) return known;
  const opened = import('../mirror/mirror.js').then(({ openMirror }) => openMirror(session, safe));
  mirrors.set(session, opened);
  void opened
    .then(() => session.until((phase) => !isLive(phase), Infinity), ignore)
    .then(() => mirrors.delete(session));
  return opened;
}

async function describe(chosen: DebugSession[], context: CallContext): Promise<Answer> {
  const open = await Promise.all(chosen.map(async (session) => mirrors.get(session)?.catch(ignore)));
  const data = context.safe(context.registry.summary(chosen));
  // After masking, which would hide the token.
  data.sessions.forEach((summary, at) => open[at] && (summary.mirror = open[at]));
  return { data, text: renderSessions(data) };
}
