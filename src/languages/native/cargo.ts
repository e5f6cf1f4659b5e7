// Lets cargo build, and say what it would run. So every flag, workspace and variable means what it always does.
import { copyFile, mkdtemp, readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { badInput, buildFailed, missingTool, unsupported } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { distPath } from '../../support/paths.js';
import { clip, shellJoin } from '../../support/text.js';
import type { Host, Invocation } from '../language.js';
import { findExecutable } from '../shared/executables.js';
import { installCommand } from '../shared/install-hint.js';
import { parseVariables } from './environment.js';

const BUILD_TIMEOUT_MS = 3_600_000;
const ERROR_CHARS = 5000;
const RUNNER = 'note-command.sh';
/** Cargo's own commands that run none of the project's programs. */
const RUNS_NOTHING = /^(b|build|c|check|clean|clippy|d|doc|fetch|fmt|install|metadata|rustc|tree|update)$/;
/** Cargo's options before its command that take a value. */
const TAKES_VALUE = /^(--color|--config|-C|-Z)$/;

/** Any other command, such as `test`, `bench` or `nextest`, is a wrapper of the programs that it starts. */
export function isCargoRun(argv: readonly string[]): boolean {
  const command = argv.find(
    (word, index) => index > 0 && !/^[-+]/.test(word) && !TAKES_VALUE.test(argv[index - 1] ?? ''),
  );
  if (command === undefined || RUNS_NOTHING.test(command)) {
    throw badInput(
      `${shellJoin(argv)} runs no code of yours. Commands such as cargo run and cargo test can be debugged.`,
    );
  }
  return command === 'run' || command === 'r';
}

/** The one program that the command would start. */
export async function buildWithCargo(plan: Invocation, host: Host): Promise<Invocation> {
  const args = plan.argv.slice(1);
  const cargo = findExecutable(plan.argv[0], plan);
  if (cargo === undefined) {
    const install = installCommand({ apt: 'cargo', dnf: 'cargo', brew: 'rust' });
    throw missingTool(`cargo is not on PATH. Install Rust with rustup, or: ${install}`);
  }
  const folder = await mkdtemp(path.join(host.scratch, 'cargo-'));
  await copyFile(distPath('runtime', 'native', RUNNER), path.join(folder, RUNNER));
  const spec = { file: cargo, cwd: plan.cwd, env: plan.env };
  const variable = runnerVariable(args, plan.env, (await host.run({ ...spec, args: ['-vV'] })).stdout);
  const env = { ...plan.env, [variable]: `/bin/sh ${path.join(folder, RUNNER)}`, CARGO_TERM_COLOR: 'never' };

  host.progress(`Building: ${shellJoin(plan.argv)}`);
  const { code, stderr } = await host.run({ ...spec, args, env }, BUILD_TIMEOUT_MS);
  if (code !== 0) throw buildFailed(`cargo failed:\n${clip(errorsOf(stderr), ERROR_CHARS)}`);

  const [noted, ...more] = (await readdir(folder)).filter((name) => name !== RUNNER);
  if (noted === undefined)
    throw badInput(`${shellJoin(plan.argv)} ran no program for this machine, so there is none to debug.`);
  if (more.length > 0) {
    throw unsupported(
      `${shellJoin(plan.argv)} runs ${more.length + 1} programs, and only on Linux can one launch debug several. Choose one with -p PACKAGE, and --lib, --bin NAME or --test NAME.`,
    );
  }
  return parseCommand(await readFile(path.join(folder, noted), 'utf8'), variable);
}

/** Cargo's own, without those for the program. */
function ownArguments(args: readonly string[]): readonly string[] {
  return args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

export function isRelease(argv: readonly string[]): boolean {
  return ownArguments(argv).some((word) => word === '--release' || word === '-r');
}

function runnerVariable(args: string[], env: Environment, version: string): string {
  const chosen = /(?:^| )--target[ =](\S+)/.exec(args.join(' ').split(' -- ')[0] ?? '')?.[1];
  const triple = chosen ?? env.CARGO_BUILD_TARGET ?? /^host: (.*)/m.exec(version)?.[1] ?? '';
  return `CARGO_TARGET_${triple.toUpperCase().replace(/\W/g, '_')}_RUNNER`;
}

/** From the first error on, without the warnings among them. */
function errorsOf(stderr: string): string {
  const messages = stderr.split(/^(?=error|warning)/m).filter((message) => message.startsWith('error'));
  return (messages.join('') || stderr).trim();
}

function parseCommand(text: string, hidden: string): Invocation {
  const [cwd = '', count, program = '', ...rest] = text.split('\0').slice(0, -1);
  const args = rest.splice(0, Number(count) - 1);
  const env = parseVariables(rest.filter((entry) => !entry.startsWith(`${hidden}=`)));
  return { argv: [path.resolve(cwd, program), ...args], cwd, env };
}
