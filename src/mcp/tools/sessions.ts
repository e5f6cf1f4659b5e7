import * as z from 'zod';
import { renderSessions } from '../../render/status.js';
import { INTEGER, listOf, objectOf, STRING } from '../json-schema.js';
import { defineTool } from '../tool.js';
import { text } from './fields.js';

export const sessions = defineTool({
  name: 'sessions',
  description: 'List debug sessions with their state and pids.',
  input: z.object({ session: text }),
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
  annotations: { readOnlyHint: true, openWorldHint: false },
  handle({ session: id }, context) {
    const { registry, owner } = context;
    const answer = (
      chosen: Parameters<typeof registry.summary>[0],
    ): Promise<{ text: string; data: object }> => {
      const data = context.safe(registry.summary(chosen));
      return Promise.resolve({ data, text: renderSessions(data) });
    };
    if (id === undefined) return answer(registry.list(owner));
    const session = registry.find(owner, id);
    return registry.use(session, () => answer([session]));
  },
});
