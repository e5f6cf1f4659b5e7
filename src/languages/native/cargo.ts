// Lets cargo build, and say what it would run. So every flag, workspace and variable means what it always does.
import { copyFile, mkdtemp, readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { badInput, buildFailed, missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { distPath } from '../../support/paths.js';
import { clip, shellJoin } from '../../support/text.js';
import type { Host, Invocation } from '../language.js';
import { findExecutable } from '../shared/executables.js';
import { installCommand } from '../shared/install-hint.js';

const BUILD_TIMEOUT_MS = 3_600_000;
const ERROR_CHARS = 5000;
const RUNNER = 'note-command.sh';
const TARGET_FLAG = /^--(lib|bins?|examples?|tests?|bench(es)?|all-targets)(=|$)/;
/** Output as it is printed, and one test at a time, so that a step stays in its test. */
const TEST_ENV = { RUST_TEST_NOCAPTURE: '1', RUST_TEST_THREADS: '1' };

/** The programs that the command runs, in order. */
export async function buildWithCargo(plan: Invocation, host: Host): Promise<[Invocation, ...Invocation[]]> {
  const { args, isTest } = cargoArguments(plan.argv);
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

  const noted = (await readdir(folder)).length - 1;
  const programs: Invocation[] = [];
  for (let index = 0; index < noted; index++) {
    const program = parseCommand(await readFile(path.join(folder, String(index)), 'utf8'), variable);
    programs.push(isTest ? { ...program, env: { ...TEST_ENV, ...program.env } } : program);
  }
  const [first = programs[0], ...later] = programs.length > 1 ? await withTests(programs, host) : programs;
  if (!first)
    throw badInput(`${shellJoin(plan.argv)} ran no program for this machine, so there is none to debug.`);
  return [first, ...later];
}

export function cargoArguments([, ...args]: readonly string[]): { args: string[]; isTest: boolean } {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const at = own.findIndex((word) => /^(r|run|t|test)$/.test(word));
  if (at < 0 || own.includes('--doc')) {
    throw badInput(
      'Only cargo run and cargo test (without --doc) can be debugged. Or build first, and give the binary.',
    );
  }
  const isTest = own[at]?.startsWith('t') === true;
  // Documentation tests are built and thrown away one by one, so they are left out.
  const selection = isTest && !own.some((word) => TARGET_FLAG.test(word)) ? ['--tests'] : [];
  return { args: [...args.slice(0, at + 1), ...selection, ...args.slice(at + 1)], isTest };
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
