// Lets cargo build, and say what it would run. So every flag, workspace and variable means what it always does.
import { copyFile, mkdtemp, readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { badInput, buildFailed, missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { distPath } from '../../support/paths.js';
import { clip, shellJoin } from '../../support/text.js';
import type { Host, Invocation, SpawnSpec } from '../language.js';
import { findExecutable } from '../shared/executables.js';
import { installCommand } from '../shared/install-hint.js';
import { hasTestHarness } from './binary.js';

const BUILD_TIMEOUT_MS = 3_600_000;
const ERROR_CHARS = 5000;
const RUNNER = 'note-command.sh';
const TARGET_FLAG = /^--(lib|bins?|examples?|tests?|bench(es)?|all-targets)(=|$)/;

export interface CargoPlan {
  /** The programs that the command runs, in order. */
  programs: Invocation[];
  /** Whether the later ones run after one has failed. */
  keepsGoing: boolean;
  /** The command that runs the documentation tests, if cargo would run any. */
  docTests?: SpawnSpec;
}

export async function buildWithCargo(plan: Invocation, host: Host): Promise<CargoPlan> {
  const { args, docArgs, isTest } = cargoArguments(plan.argv);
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
  const { code, stdout, stderr } = await host.run({ ...spec, args, env }, BUILD_TIMEOUT_MS);
  if (code !== 0) throw buildFailed(`cargo failed:\n${clip(errorsOf(stderr), ERROR_CHARS)}`);

  const noted = (await readdir(folder)).length - 1;
  const programs: Invocation[] = [];
  for (let index = 0; index < noted; index++) {
    programs.push(parseCommand(await readFile(path.join(folder, String(index)), 'utf8'), variable));
  }
  const chosen = programs.length > 1 ? await withTests(programs, host) : programs;
  const hasDocTests = docArgs !== undefined && testsDocumentedLibrary(stdout);
  if (programs.length === 0)
    throw badInput(`${shellJoin(plan.argv)} ran no program for this machine, so there is none to debug.`);
  return {
    programs: chosen.length > 0 ? chosen : programs.slice(0, 1),
    keepsGoing: isTest && args.includes('--no-fail-fast'),
    docTests: hasDocTests ? { ...spec, args: docArgs } : undefined,
  };
}

/** Most libraries have none, and then there is nothing to run or to say. */
export async function anyDocTests(command: SpawnSpec, host: Host): Promise<boolean> {
  const args = [...command.args, ...(command.args.includes('--') ? [] : ['--']), '--list'];
  const { code, stdout } = await host.run({ ...command, args }, BUILD_TIMEOUT_MS);
  return code !== 0 || /: test$/m.test(stdout);
}

/** From cargo's JSON messages. A dependency's library is never built as a test. */
function testsDocumentedLibrary(messages: string): boolean {
  return messages.split('\n').some((line) => {
    if (!line.startsWith('{"reason":"compiler-artifact"')) return false;
    const { target, profile } = JSON.parse(line) as {
      target: { doctest: boolean };
      profile: { test: boolean };
    };
    return target.doctest && profile.test;
  });
}

/** Cargo's own, without those for the program. */
function ownArguments(args: readonly string[]): readonly string[] {
  return args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

export function isRelease(argv: readonly string[]): boolean {
  return ownArguments(argv).some((word) => word === '--release' || word === '-r');
}

export function cargoArguments([, ...args]: readonly string[]): {
  args: string[];
  docArgs?: string[];
  isTest: boolean;
} {
  const own = ownArguments(args);
  const at = own.findIndex((word) => /^(r|run|t|test)$/.test(word));
  if (at < 0 || own.includes('--doc')) {
    throw badInput(
      'Only cargo run and cargo test (without --doc) can be debugged. Or build first, and give the binary.',
    );
  }
  const isTest = own[at]?.startsWith('t') === true;
  if (!isTest || own.some((word) => TARGET_FLAG.test(word))) return { args, isTest };
  const adding = (...flags: string[]): string[] => args.toSpliced(at + 1, 0, ...flags);
  const hasFormat = own.some((word) => word.startsWith('--message-format'));
  // Documentation tests are built and thrown away one by one, so they run apart, with no debugger.
  return {
    args: adding('--tests', ...(hasFormat ? [] : ['--message-format=json-render-diagnostics'])),
    docArgs: adding('--doc'),
    isTest,
  };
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
  const variables = rest.map((entry): [string, string] => {
    const equals = entry.indexOf('=');
    return [entry.slice(0, equals), entry.slice(equals + 1)];
  });
  const env = Object.fromEntries(variables.filter(([name]) => name !== hidden));
  return { argv: [path.resolve(cwd, program), ...args], cwd, env };
}

/** Spares starting a debugger for each test program in which the filter matches nothing. */
async function withTests(programs: Invocation[], host: Host): Promise<Invocation[]> {
  const kept: Invocation[] = [];
  for (const program of programs) {
    const [file, ...args] = program.argv;
    // A test with a `main` of its own would ignore --list, and run.
    if (!(await hasTestHarness(file))) {
      kept.push(program);
      continue;
    }
    const { stdout } = await host.run({
      file,
      args: [...args, '--list'],
      cwd: program.cwd,
      env: program.env,
    });
    if (!/^0 tests, /m.test(stdout)) kept.push(program);
  }
  return kept;
}
