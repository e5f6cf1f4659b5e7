import { program } from './commands.js';
import { reportFailure } from './failure.js';

program.parseAsync().catch(async (error: unknown) => process.exit(await reportFailure(error)));
