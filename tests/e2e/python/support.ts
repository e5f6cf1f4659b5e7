import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import type { Evaluation } from '../../../src/protocol/results.js';
import { TOOLS } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { project, startServer, type Reply, type Server, type ServerOptions } from '../../support/server.js';

/** A virtual environment with pytest, the web frameworks, uv, poetry and debugpy. */
export const RUNNERS = path.join(TOOLS, 'python/runners');
export const PYTHON = path.join(RUNNERS, 'bin/python');

/** Python 3.MINOR. The one with the runners stands for 3.11, which it is on Debian 12. */
export function pythonOf(minor: number) {
  return minor === 11 ? PYTHON : path.join(TOOLS, `python/3.${minor}/bin/python3.${minor}`);
}

/** The folder of a package that is installed beside the runners. */
export function installed(name: string) {
  const [version] = readdirSync(path.join(RUNNERS, 'lib'));
  return path.join(RUNNERS, 'lib', version!, 'site-packages', name);
}

/** Tracing differs by version: 3.8 and 3.11 use sys.settrace, with different bytecode, and 3.14 sys.monitoring. */
export const PYTHONS =
  process.env.BREAKWATER_TEST_PYTHONS?.split(path.delimiter) ?? [8, 11, 14].map(pythonOf);
export const VERSIONS = PYTHONS.map((python) => ({ python, title: python.split(path.sep).at(-3)! }));

/** Python source from an indented template. */
export function py(parts: TemplateStringsArray, ...values: unknown[]) {
  const text = String.raw(parts, ...values)
    .replace(/^\n/, '')
    .trimEnd();
  const indent = /^ */.exec(text)![0];
  return `${text.replaceAll(new RegExp(`^${indent}`, 'gm'), '')}\n`;
}

/** A server, and a project whose `.venv` is the one with the runners. */
export async function pythonProject(files: Record<string, string>, options?: ServerOptions) {
  needs(RUNNERS);
  const cwd = project(files);
  symlinkSync(RUNNERS, path.join(cwd, '.venv'));
  const server = await startServer(options);
  const launch = (command: string, args: Record<string, unknown> = {}) =>
    server.call('launch', { command, cwd, ...args });
  return { ...server, cwd, launch };
}

/** A virtual environment with nothing in it, not even pip. */
export function bareVenv(folder: string, python = PYTHON) {
  execFileSync(python, ['-m', 'venv', '--without-pip', folder]);
  return folder;
}

/** `function file:line` of a stop. */
export function where({
  data: { stop },
  text,
}: Reply<{ stop?: { function: string; file?: string; line?: number } }>) {
  return stop ? `${stop.function} ${path.basename(stop.file ?? '')}:${stop.line}` : text;
}

/** Each expression's value, or its error. */
export async function valuesOf(server: Pick<Server, 'call'>, expressions: string[], args: object = {}) {
  const { data } = await server.call<{ results: Evaluation[] }>('evaluate', { expressions, ...args });
  return data.results.map(({ value, error }) => value ?? error);
}

export async function freePort() {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}
