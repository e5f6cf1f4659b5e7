// Sees each program that a command such as `make test` starts. The side inside those processes is runtime/exec-hook.c.
import { createHash } from 'node:crypto';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import { missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { distPath, realPath } from '../../support/paths.js';
import type { Host } from '../language.js';
import { findExecutable, type Lookup } from './executables.js';
import { installCommand } from './install-hint.js';
import { provision } from './provision.js';

const LIBRARY = 'exec-hook.so';
const COMPILERS = ['cc', 'gcc', 'clang'];

/** A program that a process is about to execute. */
export interface Exec {
  pid: number;
  /** With symlinks resolved. */
  file: string;
  args: string[];
  /** False if its environment has lost the hook, as after `env -i`. */
  isHooked: boolean;
}

export interface ExecHandlers {
  /** May name a shell script to run instead, with the program and its arguments. */
  beforeExec(exec: Exec): string | undefined;
  /** A dynamically linked program has loaded, and waits for `release`. */
  loaded?(pid: number, release: () => void): Promise<void>;
}

export interface HookVariables extends Environment {
  LD_PRELOAD: string;
  BREAKWATER_EXEC_SOCKET: string;
}

/** Returns what to add to the command's environment. Throws a `toolchain` error if the hook cannot be compiled. */
export async function installExecHook(
  lookup: Lookup,
  host: Host,
  handlers: ExecHandlers,
): Promise<HookVariables> {
  const library = await buildLibrary(lookup, host);
  const address = await host.listen((socket) => {
    const chunks: Buffer[] = [];
    socket.allowHalfOpen = true;
    socket.on('data', (chunk: Buffer) => chunks.push(chunk));
    socket.on('end', () => answer(socket, Buffer.concat(chunks).toString().split('\0'), handlers, host));
  });
  const own = lookup.env.LD_PRELOAD;
  return {
    LD_PRELOAD: own ? `${library}:${own}` : library,
    BREAKWATER_EXEC_SOCKET: address,
    // The library makes this the default, but a program may have defaults of its own.
    ASAN_OPTIONS: ['verify_asan_link_order=0', lookup.env.ASAN_OPTIONS].filter(Boolean).join(':'),
  };
}

/** Writes a shell script for `beforeExec` to name. */
export function writeScript(file: string, lines: string[]): string {
  writeFileSync(file, ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o700 });
  return file;
}

function answer(socket: Socket, fields: string[], handlers: ExecHandlers, host: Host): void {
  const [question, pidText, cwd = '/', PATH = '', preload = '', name = '', , ...args] = fields.slice(0, -1);
  const pid = Number(pidText);
  if (pid === 0) host.tracingLost('a process ran in a pid namespace of its own, where no debugger follows');
  if (pid > 0 && question === 'loaded' && handlers.loaded)
    return void handlers.loaded(pid, () => socket.end());

  const wanted = question === 'exec' ? path.resolve(cwd, name) : name;
  const file = pid > 0 && name !== '' ? findExecutable(wanted, { cwd, env: { PATH } }) : undefined;
  const script =
    file && handlers.beforeExec({ pid, file: realPath(file), args, isHooked: preload.includes(LIBRARY) });
  socket.end(script ? `${script}\0${file}` : '');
}

async function buildLibrary(lookup: Lookup, host: Host): Promise<string> {
  const source = distPath('runtime', 'shared', 'exec-hook.c');
  const key = createHash('sha256').update(readFileSync(source)).digest('hex').slice(0, 16);
  const folder = await provision(host.settings.cacheDir, `exec-hook-${process.arch}-${key}`, (staging) =>
    compile(source, path.join(staging, LIBRARY), lookup, host),
  );
  if (!/[\s:]/.test(folder)) return path.join(folder, LIBRARY);
  // The loader splits LD_PRELOAD at spaces and colons, and knows no quoting.
  const link = path.join(host.scratch, LIBRARY);
  symlinkSync(path.join(folder, LIBRARY), link);
  return link;
}

async function compile(source: string, output: string, lookup: Lookup, host: Host): Promise<void> {
  const need = 'To find the programs that a wrapper starts, Breakwater compiles a small library once';
  const file = COMPILERS.map((name) => findExecutable(name, lookup)).find(Boolean);
  if (file === undefined) {
    const install = installCommand({ apt: 'gcc', dnf: 'gcc', brew: 'gcc' });
    throw missingTool(`${need}, and there is no cc on PATH. Launch the binary itself, or run: ${install}`);
  }
  const args = [
    '-shared',
    '-fPIC',
    '-O1',
    '-s',
    '-w',
    '-fno-delete-null-pointer-checks',
    source,
    '-o',
    output,
    '-ldl',
  ];
  const { code, stderr } = await host.run({ file, args, cwd: host.scratch, env: lookup.env });
  if (code !== 0)
    throw missingTool(`${need}, and ${file} failed:\n${stderr.trim()}\nLaunch the binary itself instead.`);
}
