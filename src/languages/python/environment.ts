// Which Python environment a project's terminal would have.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../platform/index.js';
import type { Environment } from '../../protocol/messages.js';
import { ancestors, isInside } from '../../support/paths.js';
import { isExecutable, readHead, type Lookup } from '../shared/executables.js';

const FOLDER_NAMES = ['.venv', 'venv', '.env', 'env', '.conda'];
const PROJECT_MARKS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', '.git'];

/** The variables as they are once the project's environment is activated. */
export function inProjectEnvironment({ cwd, env }: Lookup, root: string, python?: string): Environment {
  if (python !== undefined && path.basename(python) !== python)
    return onPath(env, path.dirname(path.resolve(cwd, python)));
  // What the call itself activated wins. What the server merely inherited may be another project's.
  const chosen = ['VIRTUAL_ENV', 'CONDA_PREFIX'].find((name) => env[name] !== process.env[name] && env[name]);
  const prefix = chosen ? env[chosen] : (projectPrefix(cwd, root) ?? env.VIRTUAL_ENV ?? env.CONDA_PREFIX);
  if (!prefix) return env;
  const activated = onPath(env, ...platform.pythonFolders.map((folder) => path.resolve(cwd, prefix, folder)));
  return existsSync(path.join(prefix, 'pyvenv.cfg')) ? { ...activated, VIRTUAL_ENV: prefix } : activated;
}

function projectPrefix(cwd: string, root: string): string | undefined {
  const has = (folder: string, names: string[]): boolean =>
    names.some((name) => existsSync(path.join(folder, name)));
  for (const folder of ancestors(cwd)) {
    if (folder !== cwd && !isInside(root, folder) && !has(folder, PROJECT_MARKS)) continue;
    const found = FOLDER_NAMES.map((name) => path.join(folder, name)).find((prefix) =>
      has(prefix, ['pyvenv.cfg', 'conda-meta']),
    );
    if (found !== undefined || has(folder, ['.git'])) return found;
  }
  return undefined;
}

function onPath(env: Environment, ...folders: string[]): Environment {
  return { ...env, PATH: [...folders, env.PATH].filter(Boolean).join(path.delimiter) };
}

/**
 * What a pyenv shim would run, since the shim takes longer than the whole launch. It reads the files that pyenv
 * reads, every time. Anything but one exact, installed version is left to the shim.
 */
export function pastShim(file: string, { cwd, env }: Lookup): { file: string; env: Environment } {
  const root = path.dirname(path.dirname(file));
  const isShim = path.basename(path.dirname(file)) === 'shims' && readHead(file).includes('PYENV_ROOT');
  if (!isShim) return { file, env };
  const setting = [
    ...ancestors(cwd).map((folder) => path.join(folder, '.python-version')),
    path.join(root, 'version'),
  ];
  const version =
    env.PYENV_VERSION ??
    readHead(setting.find(existsSync) ?? '')
      .toString()
      .trim();
  const bin = path.join(root, 'versions', version, 'bin');
  const real = path.join(bin, path.basename(file));
  return /^\w[\w.-]*$/.test(version) && isExecutable(real)
    ? { file: real, env: { ...onPath(env, bin), PYENV_VERSION: version } }
    : { file, env };
}
