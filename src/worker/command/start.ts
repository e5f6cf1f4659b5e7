// Starts a command line: a plain command by itself, and any other in the shell.
import type { Invocation, Language } from '../../languages/language.js';
import { hasShellPath, type Lookup } from '../../languages/shared/executables.js';
import { platform } from '../../platform/index.js';
import { badInput } from '../../protocol/errors.js';
import { say, toolCall } from '../../protocol/message.js';
import type { LaunchTarget, StartRequest } from '../../protocol/messages.js';
import { checkPlatform, type LanguageChoice } from '../choose-language.js';
import type { WorkerHost } from '../host/host.js';
import { requireCmdSyntax } from './cmd.js';
import { notDebugged, type Launcher } from './command-run.js';
import { LineRun } from './line-run.js';
import { parseLine, rewrite, type Script, type SimpleCommand } from './parse.js';
import { folderOf, plainInvocation } from './plain.js';
import { alternativesTo, chooseProgram, findCandidates } from './program.js';
import { shellCommand } from './shell.js';
import { hidesCommands } from './vocabulary.js';

export async function startCommand(
  request: StartRequest & { target: LaunchTarget },
  where: Lookup,
  choice: LanguageChoice,
  host: WorkerHost,
): Promise<void> {
  const { command, stdin, tty } = request.target;
  const script = parseLine(command);
  const io = await host.openIo(tty === true);
  if (stdin !== undefined) io.feed(stdin);
  const launcher = launcherFor(request, where, choice);
  const plain = plainInvocation(script, where);
  if (plain) return launcher.program(plain, host);

  if (!platform.hasPosixShell) requireCmdSyntax(script.text);
  const candidates = findCandidates(script, where, choice);
  const program = chooseProgram(candidates, choice);
  if (!program) {
    for (const each of script.commands) refuseSudo(script, each);
    if (!platform.hasPosixShell)
      throw badInput('The command starts no program to debug. Give the one that does.');
    // As with `. ./test.sh` or `eval`: the shell is a wrapper like any other.
    const { file, args } = shellCommand(script.text, where);
    return launcher.program({ ...where, argv: [file, ...args] }, host);
  }
  const alternatives = alternativesTo(program, candidates, choice);
  for (const each of [program, ...alternatives]) refuseSudo(script, each);
  if (!tty && isOnlyFed(script, program)) {
    if (stdin !== undefined) {
      throw badInput(
        'The command already feeds the program with < or |, so stdin would be lost. Drop one of the two.',
      );
    }
    io.closeInput('the command feeds it with < or |');
  }

  const mayStop = request.breakpoints.length > 0 && !request.recording;
  const others: SimpleCommand[] = [];
  const unrecorded: SimpleCommand[] = [];
  for (const { command: other, likely } of candidates) {
    if (other === program || alternatives.includes(other)) continue;
    const asRoot = other.prefixes.some(({ name }) => name === 'sudo');
    if (mayStop && likely && !asRoot) others.push(other);
    else host.gaps.add({ cause: notDebugged(other.text), quiet: true });
    if (request.recording && likely) unrecorded.push(other);
  }
  for (const hiding of script.commands.filter(hidesCommands)) {
    host.gaps.add({ cause: notDebugged(hiding.text), quiet: true });
    if (request.recording) unrecorded.push(hiding);
  }
  const line = new LineRun({ script, program, alternatives, others, unrecorded }, launcher, host);
  host.line = line;
  await line.start(where);
}

function launcherFor(
  request: StartRequest & { target: LaunchTarget },
  { env }: Lookup,
  choice: LanguageChoice,
): Launcher {
  const options = request.adapterOptions ?? {};
  const breakpointFiles = request.breakpoints.flatMap(({ place }) =>
    'file' in place ? (place.file ?? []) : [],
  );
  let stopsOnEntry = request.target.stopOnEntry === true;

  async function launch(
    language: Language,
    invocation: Invocation,
    host: WorkerHost,
    stopOnEntry = false,
  ): Promise<void> {
    checkPlatform(language);
    host.gaps.add({
      cause: `a command was debugged as ${language.name}, which is not this file's language. Launch the file's own command, or pass language`,
      extensions: choice.extensionsBeyond(language),
      quiet: true,
    });
    if (hasShellPath(invocation.argv[0], { cwd: invocation.cwd, env: request.env })) {
      host.searchOnlyPath = env.PATH?.slice(request.env.PATH?.length) ?? '';
    }
    const plan = { ...invocation, stopOnEntry, tty: request.target.tty, breakpointFiles, options };
    if (!request.recording) return language.launch(plan, host);
    const { startRecording } = await import('../recording/start.js');
    return startRecording(language, plan, request.recording, host);
  }

  return {
    program(invocation, host) {
      const language = choice.forCommand(invocation, (text) => host.note(text));
      host.identify(language.name);
      const stopOnEntry = stopsOnEntry;
      stopsOnEntry = false;
      return launch(language, invocation, host, stopOnEntry);
    },
    async other(invocation, host) {
      const language = choice.forOtherCommand(invocation);
      if (!language) return false;
      host.identify(language.name);
      await launch(language, invocation, host);
      return true;
    },
  };
}

function refuseSudo(script: Script, program: SimpleCommand): void {
  const sudo = program.prefixes.find(({ name }) => name === 'sudo');
  if (!sudo) return;
  const command = rewrite(script, (each) => (each === program ? [{ ...sudo, text: '' }] : [])).trim();
  throw badInput(
    say`sudo would put the program out of the debug session's reach. Use ${toolCall('launch', { command })}.`,
  );
}

/** Whether the line is one pipeline, in which the program reads something else than the debug session's stdin. */
function isOnlyFed({ commands }: Script, program: SimpleCommand): boolean {
  const isAlone = commands.every(
    (each) => each.pipeline === program.pipeline || folderOf(each) !== undefined,
  );
  return program.fed && isAlone;
}
