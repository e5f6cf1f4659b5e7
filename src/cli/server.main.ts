import { program } from './commands.js';
import { complain } from './complaint.js';

program.parseAsync().catch(async (error: unknown) => process.exit(await complain(error)));
