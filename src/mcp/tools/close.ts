import * as z from 'zod';
import { badInput } from '../../protocol/errors.js';
import { renderClosed } from '../../render/status.js';
import { BOOLEAN, INTEGER, listOf, objectOf, STRING } from '../json-schema.js';
import { defineTool } from '../tool.js';
import { flag, REAPED, text } from './fields.js';

export const close = defineTool({
  name: 'close',
  description: 'End a debug session and every process that it started.',
  input: z.object({
    session: text.describe('Or "all"'),
    terminate: flag.describe('Also end an attached program'),
  }),
  output: {
    closed: listOf(
      objectOf({
        session: STRING,
        verified: BOOLEAN,
        survivors: listOf(INTEGER),
        reaped: REAPED,
        notes: listOf(STRING),
      }),
    ),
  },
  annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
  async handle({ session: id, terminate }, context) {
    const { registry, owner } = context;
    if (id === 'all' && owner.sessionless) {
      throw badInput(
        'This connection has no memory, so "all" means nothing. Close each debug session by its id.',
      );
    }
    const chosen =
      id === 'all'
        ? registry.list(owner).filter(({ phase }) => phase.state !== 'closed')
        : [registry.find(owner, id)];
    for (const session of chosen) context.watch(session);
    const data = context.safe({
      closed: await Promise.all(chosen.map((session) => session.close({ endAttached: terminate }))),
    });
    const spared =
      chosen.some(({ plan: { target } }) => target.kind === 'attach' && !target.core) &&
      !terminate &&
      !data.closed.some(({ notes }) => notes);
    return {
      data,
      text:
        renderClosed(
          data.closed,
          chosen.flatMap(({ leftovers }) => leftovers.expected),
        ) + (spared ? '\nThe attached program was not ended.' : ''),
    };
  },
});
