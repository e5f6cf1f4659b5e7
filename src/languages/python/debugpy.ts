// Breakwater's own copy of debugpy, one for each kind of interpreter.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { messageOf, missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { shellJoin } from '../../support/text.js';
import type { Host } from '../language.js';
import { findExecutable } from '../shared/executables.js';
import { provision } from '../shared/provision.js';
import { installPython } from './command.js';

const INSTALL_TIMEOUT_MS = 300_000;
/** Where Debian and Fedora keep the wheel that ensurepip would hold. */
const SYSTEM_WHEELS = '/usr/share/python-wheels';

/** What an interpreter says about itself. */
export interface Interpreter {
  executable: string;
  version: [number, number];
  /** The suffix of its extension modules, which names the version, the build and the platform. */
  abi: string;
  /** The standard library's folder. */
  library: string;
  /** The folder that holds a debugpy of its own. */
  installed: string | null;
}

export interface Debugpy {
  /** The folder that holds the `debugpy` package. */
  debugpy: string;
  /** It is a version that the agent is tested with. */
  pinned: boolean;
}

export function pinnedVersion([major, minor]: Interpreter['version']): string {
  return major === 3 && minor < 10 ? '1.8.21' : '1.8.22';
}

/** The cached copy, else a download; failing that, a copy made for another interpreter, or this one's own. */
export async function findDebugpy(python: Interpreter, env: Environment, host: Host): Promise<Debugpy> {
  const { cacheDir, privacy } = host.settings;
  const version = pinnedVersion(python.version);
  const family = `debugpy-${version}-`;
  try {
    const debugpy = await provision(
      cacheDir,
      `${family}${process.arch}${python.abi}`.replace(/\.so$/, ''),
      (folder) =>
        privacy
          ? Promise.reject(new Error('BREAKWATER_PRIVACY allows no downloads'))
          : download(python, folder, env, host),
    );
    return { debugpy, pinned: true };
  } catch (error) {
    host.log.info(`debugpy was not downloaded: ${messageOf(error)}`);
    // Without its compiled parts it is slower, and works all the same.
    const sibling = entriesOf(cacheDir).find((entry) => path.basename(entry).startsWith(family));
    if (sibling) return { debugpy: sibling, pinned: true };
    if (python.installed !== null) return { debugpy: python.installed, pinned: false };
    const command = shellJoin([python.executable, '-m', 'pip', 'install', `debugpy==${version}`]);
    throw missingTool(
      `debugpy is needed and could not be fetched: ${messageOf(error)}. Install it (${command}) and launch again.`,
    );
  }
}

/** With the user's own installer and its settings, so that their index, proxy and certificates apply. */
async function download(python: Interpreter, folder: string, env: Environment, host: Host): Promise<void> {
  const requirement = `debugpy==${pinnedVersion(python.version)}`;
  host.progress(`Fetching ${requirement} for Python ${python.version.join('.')}, once`);
  // These settings are about the user's own installs.
  const neutral = { PIP_REQUIRE_VIRTUALENV: '0', PIP_USER: '0', PIP_REQUIRE_HASHES: '0', PIP_CONSTRAINT: '' };
  const common = ['--quiet', '--no-deps', '--only-binary', ':all:', '--target', folder, requirement];
  for (const [file, ...args] of installers(python, env, host.root)) {
    const spec = { file, args: [...args, ...common], cwd: host.scratch, env: { ...env, ...neutral } };
    const { code, stderr } = await host.run(spec, INSTALL_TIMEOUT_MS);
    if (code === 0 && existsSync(path.join(folder, 'debugpy'))) return;
    // Another installer would meet the same index.
    if (/debugpy/.test(stderr)) throw new Error(stderr.trim().split('\n').at(-1));
  }
  throw new Error(`no working pip or uv was found (${installPython()})`);
}

function installers(python: Interpreter, env: Environment, cwd: string): [string, ...string[]][] {
  const pip = ['install', '--no-compile', '--no-input', '--disable-pip-version-check', '--retries', '1'];
  const wheels = [path.join(python.library, 'ensurepip', '_bundled'), SYSTEM_WHEELS]
    .flatMap(entriesOf)
    .filter((file) => /^pip-.*\.whl$/.test(path.basename(file)));
  const uv = findExecutable('uv', { cwd, env });
  const others = ['pip3', 'pip'].flatMap((name) => findExecutable(name, { cwd, env }) ?? []);
  type Installer = [string, ...string[]];
  return [
    [python.executable, '-m', 'pip', ...pip],
    ...wheels.map((wheel): Installer => [python.executable, path.join(wheel, 'pip'), ...pip]),
    ...(uv ? [[uv, 'pip', 'install', '--python', python.executable] satisfies Installer] : []),
    ...others.map((other): Installer => [other, ...pip, '--python-version', python.version.join('.')]),
  ];
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((entry) => path.join(folder, entry));
  } catch {
    return [];
  }
}
