// What every side shares: the tools, the environment and a folder for the programs.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '..');
/** Read what a new version signals as it starts before raising this: see `refuseStrangers` in sides/peer.ts. */
export const PEER_VERSION = '0.24.2';

export interface Workbench {
  node: string;
  root: string;
  /** Holds the peer and Breakwater's cache. */
  home: string;
  /** Holds the programs, and is removed at the end. */
  folder: string;
  env: NodeJS.ProcessEnv;
}

export function prepareWorkbench(): Workbench {
  if (process.platform !== 'linux') throw new Error('The benchmark reads /proc, so it runs only on Linux.');
  const node = execFileSync('bash', [path.join(ROOT, 'bench/setup.sh'), PEER_VERSION, process.execPath], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  }).trim();
  const tools = realpathSync(path.join(ROOT, '.tools'));
  const folder = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'b')));
  const temporary = path.join(folder, 'tmp');
  mkdirSync(temporary);
  const bins = [path.dirname(node), path.join(tools, 'bench/python/bin'), path.join(tools, 'bin')];
  const env = {
    ...process.env,
    PATH: [...bins, process.env.PATH].join(path.delimiter),
    TMPDIR: temporary,
    // Where the peer finds Ruby's debugger.
    RDBG_PATH: path.join(tools, 'ruby/bin/rdbg'),
    // Otherwise Go's tools start a telemetry process, which would count against the side that ran them.
    GO_TELEMETRY_CHILD: '2',
    // These slow every start, and users rarely have them.
    NODE_EXTRA_CA_CERTS: undefined,
    PYTHONDONTWRITEBYTECODE: undefined,
    NODE_OPTIONS: undefined,
    VIRTUAL_ENV: undefined,
    CONDA_PREFIX: undefined,
  };
  return { node, root: ROOT, home: path.join(tools, 'bench'), folder, env };
}
