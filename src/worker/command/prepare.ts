import type { Invocation } from '../../languages/language.js';
import { withUsualPath, type Lookup } from '../../languages/shared/executables.js';
import { badInput } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { clip, shellJoin } from '../../support/text.js';
import type { WorkerHost } from '../host/host.js';
import type { Wiring } from '../host/program-io.js';
import { innerScript, isUtility, parseLine, refusal, type Stage } from './parse.js';
import { expandValue, expandWords, runEarlier, shellCommand } from './shell.js';

const ASSIGNMENT = /^([A-Za-z_]\w*)=([^]*)$/;
const RUNS_NO_PROJECT_CODE =
  /^(cd|export|unset|set|source|\.|gcc|g\+\+|cc|c\+\+|clang(\+\+)?|rustc|javac|tsc)$/;

export interface PreparedCommand {
  invocation: Invocation;
  wiring: Wiring;
}

/** Does the shell's part of a command line. What is left is one program to debug, and how its stdio is wired. */
export async function prepareCommand(
  line: string,
  start: Lookup,
  host: WorkerHost,
): Promise<PreparedCommand> {
  const { before, stages } = parseLine(line);
  const index = Math.max(
    stages.findIndex((stage) => !isUtility(stage.words[0])),
    0,
  );
  const stage = stages[index] as Stage;
  refuseWrappers(line, stage);
  noteUndebugged([...before, ...stages.filter((other) => other !== stage)], host);
  const where = await runEarlier(before, start, host);
  const script = stages.length === 1 ? innerScript(stage) : undefined;
  if (script !== undefined) return prepareCommand(script, where, host);

  const pipe = (part: Stage[]): Wiring['producer'] =>
    part.length > 0 ? shellCommand(part.map(({ text }) => text).join(' | '), where) : undefined;
  const consumer = pipe(stages.slice(index + 1));
  if (consumer)
    host.note(`Output goes through "${consumer.args.at(-1) ?? ''}", which may hold it back until the end.`);
  const redirects = await Promise.all(
    stage.redirects.map(async ({ operator, target }) => ({
      operator,
      target: await expandValue(target, where, host),
    })),
  );
  return {
    invocation: await toInvocation(stage.words, where, host),
    wiring: { cwd: where.cwd, redirects, producer: pipe(stages.slice(0, index)), consumer },
  };
}

/** In `python a.py && python b.py`, a breakpoint in a.py is passed unseen. */
function noteUndebugged(commands: { words: string[] }[], host: WorkerHost): void {
  for (const { words } of commands) {
    const name = words.find((word) => !ASSIGNMENT.test(word));
    if (name === undefined || isUtility(name) || RUNS_NO_PROJECT_CODE.test(name)) continue;
    host.gaps.add({
      cause: `"${clip(words.join(' '), 60)}" is a part of the command that is not debugged`,
      quiet: true,
    });
  }
}

function refuseWrappers(line: string, { words, text }: Stage): void {
  const at = words.findIndex((word) => !ASSIGNMENT.test(word));
  const without = (count: number): string =>
    line.replace(text, () => text.replace(words.slice(at, at + count).join(' '), '').trim());
  if (words[at] === 'sudo') {
    throw refusal("sudo would put the program out of the debug session's reach", without(1));
  }
  if (words[at] === 'timeout') {
    const command = words.findIndex(
      (word, index) => index > at + 1 && /^[^-\d]/.test(word) && /^\d/.test(words[index - 1] ?? ''),
    );
    throw refusal(
      'timeout would kill the program while it is paused; timeout_ms bounds the wait',
      without(command - at),
    );
  }
}

async function toInvocation(words: string[], where: Lookup, host: WorkerHost): Promise<Invocation> {
  let env = { ...where.env };
  const rest = [...words];
  for (let match; (match = ASSIGNMENT.exec(rest[0] ?? '')); rest.shift()) {
    env[match[1] ?? ''] = await expandValue(match[2] ?? '', { cwd: where.cwd, env }, host);
  }
  const argv = await expandWords(rest, where, host);
  for (;;) {
    const wrapper = argv[0]?.replace(/^\/usr\/bin\/|^\/bin\//, '');
    if (wrapper !== 'env' && wrapper !== 'exec' && wrapper !== 'command' && wrapper !== 'time') break;
    argv.shift();
    if (wrapper === 'env') env = applyEnv(argv, env);
    if (wrapper === 'time')
      host.note('"time" was left out: pauses would distort it. The exit report gives the time.');
  }
  const [program, ...args] = argv;
  if (program === undefined)
    throw badInput('The command names no program. Give one, such as "python app.py".');
  return { argv: [program, ...args], cwd: where.cwd, env };
}

/** Takes the arguments of `env` off the front of `argv`. */
function applyEnv(argv: string[], start: Environment): Environment {
  let env = new Map(Object.entries(start));
  for (let word = argv[0]; word !== undefined; argv.shift(), word = argv[0]) {
    const assignment = ASSIGNMENT.exec(word);
    if (assignment) env.set(assignment[1] ?? '', assignment[2] ?? '');
    else if (word === '-i' || word === '-') env = new Map(Object.entries(withUsualPath({})));
    else if (word === '-u') env.delete(argv.splice(1, 1)[0] ?? '');
    else if (word.startsWith('-'))
      throw refusal(`env ${word} is not supported; pass variables as env`, shellJoin(argv.slice(1)));
    else break;
  }
  return Object.fromEntries(env);
}
