// Finds a debugger that speaks DAP.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { platform } from '../../platform/index.js';
import { badInput, missingTool, unsupported } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { realPath } from '../../support/paths.js';
import type { Host } from '../language.js';
import { findExecutable, type Lookup } from '../shared/executables.js';
import { provision } from '../shared/provision.js';
import type { Backend } from './backend.js';
import { gdb } from './gdb.js';
import { lldb } from './lldb.js';
import type { NativeOptions } from './options.js';
import { installDebugger } from './self-tests.js';
import { INSTALL_XCODE_TOOLS, xcodeLldbDap } from './xcode.js';

export interface Debugger {
  backend: Backend;
  file: string;
}

const PROBE_TIMEOUT_MS = 60_000;
const LLDB_NAMES = ['lldb-dap', ...[24, 23, 22, 21, 20, 19].map((version) => `lldb-dap-${version}`)];

/** GDB comes first: it can record, watch any amount of memory, and read Rust's syntax. */
export async function findDebugger(options: NativeOptions, lookup: Lookup, host: Host): Promise<Debugger> {
  const wanted = options.debugger;
  if (options.file !== undefined) {
    const file = findExecutable(options.file, lookup);
    if (file === undefined)
      throw badInput(`${options.file} is no executable. Correct it in adapter_options.`);
    return { backend: wanted === 'gdb' ? gdb : lldb, file };
  }
  if (platform.name === 'darwin') return findOnMacos(wanted, lookup, host);
  const unfit: string[] = [];
  for (const file of wanted === 'lldb' ? [] : everyOnPath('gdb', lookup)) {
    if (await speaksDap(file, lookup.env, host)) return { backend: gdb, file };
    unfit.push(` ${file} is older than 14, or lacks Python.`);
  }
  const file = lldbOnPath(lookup);
  if (wanted !== 'gdb' && file !== undefined) return { backend: lldb, file };
  const missing = { gdb: 'GDB 14 or later', lldb: 'lldb-dap', either: 'lldb-dap, or GDB 14 or later,' };
  throw missingTool(
    `${missing[wanted ?? 'either']} is needed, and is not on PATH.${unfit.join('')} Install it: ${installDebugger(wanted)}`,
  );
}

function lldbOnPath(lookup: Lookup): string | undefined {
  return LLDB_NAMES.map((name) => findExecutable(name, lookup)).find(Boolean);
}

/** Xcode's comes first: it is signed for debugging, and matches the compiler. */
async function findOnMacos(wanted: NativeOptions['debugger'], lookup: Lookup, host: Host): Promise<Debugger> {
  if (wanted === 'gdb')
    throw unsupported('GDB is not supported on macOS. Leave "debugger" out, to use LLDB.');
  const file = (await xcodeLldbDap(lookup, host)) ?? lldbOnPath(lookup);
  if (file === undefined)
    throw missingTool(
      `lldb-dap is needed, and is neither in Xcode nor on PATH. Install it: ${INSTALL_XCODE_TOOLS}`,
    );
  return { backend: lldb, file };
}

/** The program's variables, less those that would load its libraries or its Python into the debugger. */
export function debuggerEnv(env: Environment): Environment {
  const kept = Object.entries(env).filter(
    ([name]) => !/^(LD_|DYLD_|PYTHON|DEBUGINFOD_|GLIBC_|MALLOC_)/.test(name),
  );
  // GDB starts the program through this shell, with POSIX redirections.
  return { ...Object.fromEntries(kept), SHELL: '/bin/sh' };
}

function everyOnPath(name: string, { cwd, env }: Lookup): string[] {
  const found = (env.PATH ?? '')
    .split(path.delimiter)
    .filter(Boolean)
    .flatMap((folder) => findExecutable(path.resolve(cwd, folder, name), { cwd, env }) ?? []);
  return [...new Set(found.map(realPath))];
}

/** Asked once for each build of GDB. */
async function speaksDap(file: string, env: Environment, host: Host): Promise<boolean> {
  const { size, mtimeMs } = statSync(file);
  const key = createHash('sha256').update(`${file} ${size} ${mtimeMs}`).digest('hex').slice(0, 16);
  const folder = await provision(host.settings.cacheDir, `gdb-probe-${key}`, async (staging) => {
    const args = ['-nx', '-batch', '-ex', 'python import gdb.dap.server; print("speaks DAP")'];
    const { stdout } = await host.run(
      { file, args, cwd: host.scratch, env: debuggerEnv(env) },
      PROBE_TIMEOUT_MS,
    );
    await writeFile(path.join(staging, 'answer'), stdout);
  });
  return (await readFile(path.join(folder, 'answer'), 'utf8')).includes('speaks DAP');
}
