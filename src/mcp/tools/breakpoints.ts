import * as z from 'zod';
import { renderBreakpoints } from '../../render/breakpoints.js';
import { reconfigure } from '../../session/requests.js';
import { defineTool, onSession } from '../tool.js';
import { BREAKPOINTS, breakpoints as list, exceptions, flag, text } from './fields.js';

export const breakpoints = defineTool({
  name: 'breakpoints',
  description: 'Change or list breakpoints, also after the exit, for the next restart.',
  input: z.object({ session: text, add: list, remove: z.array(z.int()).optional(), clear: flag, exceptions }),
  output: { breakpoints: BREAKPOINTS },
  // Conditions and records run code in the program.
  annotations: { destructiveHint: true },
  handle: (args, context) =>
    onSession(args.session, context, async (session) => {
      await reconfigure(session, args);
      const data = context.safe({ breakpoints: session.breakpoints.tell('stop').statuses });
      const mode = args.exceptions === undefined ? '' : `\nexceptions that stop: ${args.exceptions}`;
      return { data, text: renderBreakpoints(data.breakpoints, session.plan.cwd) + mode };
    }),
});
