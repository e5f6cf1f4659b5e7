// A host starts the server with no options as a rule, and then need not wait for their parser.
import { createApp } from './app.js';
import { complain } from './complaint.js';

async function main(words: string[]): Promise<void> {
  if (words.length > 1 || (words[0] ?? 'stdio') !== 'stdio')
    await (await import('./commands.js')).program.parseAsync();
  else (await import('./stdio.js')).runStdio(createApp({}));
}

main(process.argv.slice(2)).catch(async (error: unknown) => process.exit(await complain(error)));
