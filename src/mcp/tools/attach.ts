import * as z from 'zod';
import { planAttach } from '../../session/plan.js';
import { openAndReport } from '../../session/waiting.js';
import { defineTool, waitOf } from '../tool.js';
import { answerWith, positive, REPORT, starting, text, toCommonInput } from './fields.js';

export const attach = defineTool({
  name: 'attach',
  description:
    'Debug a running program by pid or debug port, or a core dump with its program. close leaves it running.',
  input: z.object({
    pid: positive,
    port: z.int().min(1).max(65_535).optional(),
    host: text,
    core: text,
    program: text,
    path_mappings: z.array(z.object({ local: z.string(), remote: z.string() })).optional(),
    ...starting,
  }),
  output: REPORT,
  annotations: { destructiveHint: true },
  async handle(args, context) {
    const { pid, port, host, core, program, path_mappings: pathMappings } = args;
    const plan = await planAttach({
      ...(await toCommonInput(args, context)),
      pid,
      port,
      host,
      core,
      program,
      pathMappings,
    });
    return answerWith(
      await openAndReport(context.registry, context.owner, plan, waitOf(args, context)),
      context,
    );
  },
});
