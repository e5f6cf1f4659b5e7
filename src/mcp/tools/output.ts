import * as z from 'zod';
import { renderMessage, say, toolCall } from '../../protocol/message.js';
import { renderOutput } from '../../render/status.js';
import { sendInput } from '../../session/input.js';
import { readOutput } from '../../session/output-pages.js';
import type { Plan } from '../../session/plan.js';
import { withPendingNotes } from '../../session/report.js';
import { refresh } from '../../session/requests.js';
import { INTEGER, STRING } from '../json-schema.js';
import { defineTool, onSession } from '../tool.js';
import { flag, natural, positive, text } from './fields.js';

const SENT = say`Sent to stdin. ${toolCall('control', { action: 'wait' })} reports what follows.\n`;

/** A program that reads lines would wait for ever on one without its end. A terminal's control key needs none. */
function withLineEnd(input: string, { target }: Plan): string {
  const isKey = target.kind === 'launch' && target.tty === true && /\p{Cc}$/u.test(input);
  return isKey || input.endsWith('\n') ? input : `${input}\n`;
}

export const output = defineTool({
  name: 'output',
  description: "Read the program's output (by default what is new), or write a line to its stdin.",
  input: z.object({
    session: text,
    since: natural.describe('A cursor; 0 for all'),
    grep: text,
    tail: positive.describe('The last n lines'),
    input: text,
    eof: flag,
  }),
  output: { output: STRING, cursor: INTEGER, dropped: INTEGER },
  annotations: { destructiveHint: false, openWorldHint: false },
  async handle({ session: id, input, eof, ...query }, context) {
    const feeds = input !== undefined || eof === true;
    if (feeds) {
      const session = context.registry.find(context.owner, id);
      const line = input === undefined || eof === true ? input : withLineEnd(input, session.plan);
      context.watch(session);
      await sendInput(session, { text: line, eof }, context.signal);
    }
    return onSession(id, context, async (session) => {
      await refresh(session);
      const data = context.safe({ ...readOutput(session.output, query), notes: withPendingNotes(session) });
      const sent = feeds ? renderMessage(SENT) : '';
      return { data, text: sent + renderOutput(data, session.phase.state) };
    });
  },
});
