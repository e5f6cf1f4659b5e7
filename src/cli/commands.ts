import { Argument, Command, Option } from 'commander';
import { ACTIONS } from '../mcp/tools/control.js';
import { codeForSignal } from '../support/exit-code.js';
import { LOG_LEVELS } from '../support/logger.js';
import { didYouMean } from '../support/text.js';
import { VERSION } from '../support/version.js';
import { createApp, type App, type CommonFlags } from './app.js';
import { reportFailure } from './failure.js';
import { CONFIG_NAMES, printConfig } from './host-config.js';
import type { HttpFlags } from './http.js';
import type { InstallFlags } from './install.js';
import { runOnce, type RunFlags } from './run.js';
import { addToolCommands } from './shell/tool-commands.js';
import { runStdio } from './stdio.js';

export const program = new Command('breakwater')
  .description(
    'Records or debugs a command, and says what it did with which values. Serves MCP, and works from a shell.',
  )
  .version(VERSION)
  .enablePositionalOptions()
  .showHelpAfterError('(breakwater --help lists the commands)');

// stdio is the default command, so a misspelt one would be reported as a wrong argument of stdio.
program.hook('preSubcommand', (_, chosen) => {
  const [word] = program.args;
  if (word === undefined || word.startsWith('-') || word === chosen.name()) return;
  const names = program.commands.map((each) => each.name());
  const isAction = ACTIONS.some((action) => action === word);
  const hint = isAction ? ` Use: breakwater control ${word}` : didYouMean(word, names);
  program.error(`error: unknown command '${word}'.${hint}`);
});

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function command(name: string, description: string): Command {
  return program
    .command(name, { isDefault: name === 'stdio' })
    .description(description)
    .option('--log-file <file>', 'append the log to this file')
    .addOption(
      new Option('--log-level <level>', 'default: info in a file, warn on stderr').choices(LOG_LEVELS),
    )
    .option('--adapters <file>', 'further debuggers, declared in JSON')
    .option('--no-mask', 'show secrets as they are');
}

function server(name: string, description: string): Command {
  return command(name, description)
    .option('--structured', 'add structuredContent and outputSchema to the tools')
    .option('--transcripts <folder>', "save each debug session's calls and replies here");
}

/** Runs a command to its exit code. It prints its own findings, so warnings on stderr would say them twice. */
async function oneShot(flags: CommonFlags, task: (app: App) => Promise<number>): Promise<void> {
  const app = createApp(
    { logLevel: flags.logFile === undefined ? 'error' : undefined, ...flags },
    codeForSignal,
  );
  await app.exit(await task(app).catch(reportFailure), 'the command is done');
}

addToolCommands(program);

server('stdio', 'serve MCP over stdio (the default)').action((flags: CommonFlags) =>
  runStdio(createApp(flags)),
);

server('http', 'serve MCP over Streamable HTTP, at /mcp')
  .requiredOption('--port <number>', '0 takes any free one')
  .option('--host <host>', 'listen here (default: 127.0.0.1)')
  .option('--allow-host <name>', 'accept this name in Host and Origin headers', collect)
  .option('--no-auth', 'ask for no token (on loopback only)')
  .action(async (flags: CommonFlags & HttpFlags) => {
    await (await import('./http.js')).runHttp(createApp(flags), flags);
  });

program
  .command('shell-server <project> <number>', { hidden: true })
  .action(async (project: string, number: string) => {
    await (
      await import('./shell/server.js')
    ).serveShell(createApp({ callSyntax: 'shell' }), project, Number(number));
  });

command('run', "debug one command without MCP: print each stop, run to the end, exit with the program's code")
  .argument('<command...>', 'the command to debug, after --')
  .option('-b, --break <file:line>', 'report each time this line is reached', collect)
  .option('--record <file:line=expr>', 'tabulate an expression at this line', collect)
  .option('--show <expr>', 'show an expression at every stop', collect)
  .option('--json', 'print each report as one line of JSON')
  .passThroughOptions()
  .action((words: string[], flags: CommonFlags & RunFlags) =>
    oneShot(flags, (app) => runOnce(app, words, flags)),
  );

command('doctor', 'prove each language by a real launch, and list leftovers')
  .argument('[languages...]', 'check only these, and fail if one is not ready')
  .option('--json', 'print the findings as JSON')
  .action((languages: string[], flags: CommonFlags & { json?: boolean }) =>
    oneShot(flags, async (app) =>
      (await import('./doctor.js')).runDoctor(app, languages, flags.json === true),
    ),
  );

program
  .command('install')
  .description('install this copy for good, as a global npm package: npx -y git+URL install')
  .option('--prefix <folder>', "in place of npm's own, such as ~/.local")
  .action(async (flags: InstallFlags) => {
    (await import('./install.js')).install(flags);
  });

program
  .command('config')
  .description("print a host's configuration, the agent skill or the subagent")
  .addArgument(new Argument('<for>').choices(CONFIG_NAMES))
  .action(printConfig);

program
  .command('transcript')
  .description('print a saved transcript as Markdown')
  .argument('<file>')
  .action(async (file: string) => {
    process.stdout.write((await import('./transcript.js')).transcriptAsMarkdown(file));
  });

program.addHelpText(
  'after',
  `
Debug sessions last from one command to the next, in a background server for this project:
  breakwater explain -- pytest tests/test_a.py  how a failure came about; start here
  breakwater history --call 4                   open a recorded call
  breakwater launch -b cart.py:14 -- python cart.py
  breakwater control next
  breakwater evaluate 'item.price' 'len(items)'
  breakwater close all                          end them, and the background server

Other examples:
  breakwater config claude-code                 how to add the server to a host
  breakwater run -- pytest -k cart              stop where the test fails
  breakwater run -b app.js:12 -- npm test       report each time a line is reached
  breakwater run --record a.py:9=total -- python a.py
  breakwater http --port 7300                   serve several clients
  breakwater doctor python go                   check two languages`,
);
