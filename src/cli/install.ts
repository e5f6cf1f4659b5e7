// `breakwater install`. npm 10 and 11 cannot build a git dependency that they install globally, but npx can: this
// installs the copy that npx has built.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isWindows } from '../platform/name.js';
import { badInput, messageOf } from '../protocol/errors.js';
import { distPath, realPath } from '../support/paths.js';
import { VERSION } from '../support/version.js';

const NPM_MS = 600_000;

export interface InstallFlags {
  prefix?: string;
}

export function install({ prefix }: InstallFlags): void {
  const where = ['--global', ...(prefix === undefined ? [] : ['--prefix', path.resolve(prefix)])];
  const copy = mkdtempSync(path.join(os.tmpdir(), 'breakwater-install-'));
  try {
    copyPackage(copy);
    // Without --install-links, npm would only link to the folder.
    npm('install', ...where, '--install-links', '--no-audit', '--no-fund', '--no-update-notifier', copy);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
  const root = npm('prefix', ...where);
  const bin = isWindows ? root : path.join(root, 'bin');
  const isOnPath = (process.env.PATH ?? '')
    .split(path.delimiter)
    .some((each) => realPath(each) === realPath(bin));
  process.stdout
    .write(`Installed Breakwater ${VERSION} in ${bin}.${isOnPath ? '' : ' Add that folder to PATH.'}
Next, "breakwater config claude-code" (or another host) prints a host's configuration, and "breakwater doctor" checks each language.
`);
}

/** Without its scripts, since npm would run the build again, whose sources are not in the package. */
function copyPackage(folder: string): void {
  const manifest = JSON.parse(readFileSync(distPath('..', 'package.json'), 'utf8')) as { files: string[] };
  for (const name of [...manifest.files, 'README.md', 'LICENSE']) {
    cpSync(distPath('..', name), path.join(folder, name), { recursive: true });
  }
  writeFileSync(
    path.join(folder, 'package.json'),
    JSON.stringify({ ...manifest, scripts: undefined }, undefined, 2),
  );
}

function npm(...args: string[]): string {
  // npx names npm's own script, which runs on Windows too, unlike npm.cmd.
  const script = process.env.npm_execpath;
  const [file, ...first] = script?.endsWith('npm-cli.js') ? [process.execPath, script] : ['npm'];
  const { status, stdout, error } = spawnSync(file, [...first, ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
    timeout: NPM_MS,
  });
  if (error) throw badInput(`npm could not be run (${messageOf(error)}). Check that it is on PATH.`);
  if (status !== 0) {
    throw badInput('npm failed, as shown above. If it may not write to its folder, add --prefix ~/.local.');
  }
  return stdout.trim();
}
