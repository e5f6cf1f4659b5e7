// The programs of the differential suite, and the ways to run one.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { Exit, OutputPage } from '../../../src/protocol/results.js';
import { ROOT, serverEnv } from '../../support/environment.js';
import { GO, JAVA, PHP, RUBY } from '../../support/needs.js';
import { project, type Server } from '../../support/server.js';
import { javac } from '../java/javac.js';
import { compile } from '../native/compile.js';
import { pythonOf } from '../python/support.js';

const FOLDER = path.join(ROOT, 'tests/fixtures/differential');

interface Toolchain {
  needs: string[];
  /** Builds the file where that is needed, and gives the command that runs it. */
  prepare(file: string, cwd: string): string;
  /** For a language with more than one: each program runs under each. */
  debuggers?: Record<string, string>;
  /** The title and path of another version of the runtime, which is traced in another way. */
  alsoOn?: [string, string];
}

const native = (compiler: string): Toolchain => ({
  needs: [compiler],
  prepare: (file, cwd) => (compile(cwd, file), './program'),
  debuggers: { gdb: 'gdb 14', lldb: 'lldb-dap' },
});
const node: Toolchain = { needs: [], prepare: (file) => `node ${file}` };

const BY_EXTENSION: Record<string, Toolchain> = {
  '.py': { needs: [], prepare: (file) => `python3 ${file}`, alsoOn: ['3.14', pythonOf(14)] },
  '.js': node,
  '.cjs': node,
  '.mjs': node,
  '.rb': { needs: RUBY, prepare: (file) => `ruby ${file}` },
  '.php': { needs: PHP, prepare: (file) => `php ${file}` },
  '.go': {
    needs: GO,
    prepare(file, cwd) {
      execFileSync('go', ['build', '-gcflags=all=-N -l', '-o', 'program', file], { cwd, env: serverEnv() });
      return './program';
    },
  },
  '.java': {
    needs: JAVA,
    prepare: (file, cwd) => (javac(cwd, '-g', file), `java -cp classes ${path.basename(file, '.java')}`),
  },
  '.c': native('gcc'),
  '.cpp': native('g++'),
  '.rs': native('rustc'),
};

export interface Program {
  title: string;
  /** The folder under tests/fixtures/differential. */
  language: string;
  file: string;
  /** The line that carries `@here`. */
  line: number;
  /** The expression to record there. */
  record: string;
  needs: string[];
  /** From `@run`, in place of the toolchain's command. */
  command?: string;
  debugger?: string;
}

function programsIn(language: string, file: string): Program[] {
  const source = readFileSync(path.join(FOLDER, language, file), 'utf8');
  const tagged = (tag: string) => new RegExp(`@${tag}\\b(.*)`).exec(source)?.[1]!.trim();
  const line = source.split('\n').findIndex((each) => /@here\b/.test(each)) + 1;
  const toolchain = BY_EXTENSION[path.extname(file)];
  if (line === 0 || !toolchain) throw new Error(`${language}/${file} needs a known extension and an @here`);
  const program = {
    title: `${language}/${file}`,
    language,
    file,
    line,
    record: tagged('here') || '1',
    needs: [...toolchain.needs, ...(tagged('needs')?.split(/, */) ?? [])],
    command: tagged('run'),
  };
  if (toolchain.alsoOn && !program.command) {
    const [title, runtime] = toolchain.alsoOn;
    const command = `${runtime} ${file}`;
    return [program, { ...program, title: `${program.title} (${title})`, needs: [runtime], command }];
  }
  if (!toolchain.debuggers) return [program];
  return Object.entries(toolchain.debuggers)
    .filter(([name]) => name === (tagged('debugger') ?? name))
    .map(([name, need]) => ({
      ...program,
      title: `${program.title} (${name})`,
      needs: [...program.needs, need],
      debugger: name,
    }));
}

const entriesOf = (folder: string) => readdirSync(path.join(FOLDER, folder), { withFileTypes: true });

export const programs = entriesOf('.')
  .filter((entry) => entry.isDirectory())
  .flatMap(({ name: language }) =>
    entriesOf(language)
      .filter((entry) => entry.isFile())
      .flatMap((entry) => programsIn(language, entry.name)),
  );

/** A built copy of the program's folder, as the arguments of a `launch`. */
export function stage(program: Program) {
  const cwd = project(`differential/${program.language}`);
  const usual = BY_EXTENSION[path.extname(program.file)]!.prepare(program.file, cwd);
  return {
    cwd,
    command: program.command ?? usual,
    stdin: '',
    ...(program.command && program.language !== 'native' && { language: program.language }),
    ...(program.debugger && { adapter_options: { debugger: program.debugger } }),
  };
}

export interface Outcome {
  output: string;
  exit: Exit | undefined;
}

/** With no debugger, and in an OS session of its own, since some programs signal their whole process group. */
export async function runPlainly({ command, cwd }: { command: string; cwd: string }): Promise<Outcome> {
  // As under Breakwater, stdout and stderr are one descriptor, and a simple command has no shell above it.
  const line = /[;&|]/.test(command) ? command : `exec env ${command}`;
  const child = spawn('sh', ['-c', `exec 2>&1; ${line}`], {
    cwd,
    env: serverEnv(),
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  return { output, exit: signal ? { signal } : { code } };
}

/** Starts a debug session with this tool, and continues from every stop. */
export async function runToEnd({ call }: Server, tool: string, args: Record<string, unknown>) {
  const replies = [await call(tool, args)];
  const { session } = replies[0]!.data;
  while (replies.at(-1)!.data.state === 'paused') replies.push(await call('control', { session }));
  const { data } = await call<OutputPage>('output', { session, since: 0 });
  await call('close', { session });
  const outcome: Outcome = { output: data.output, exit: replies.at(-1)!.data.exit };
  return { outcome, replies, text: replies.map((reply) => reply.text).join('\n') };
}
