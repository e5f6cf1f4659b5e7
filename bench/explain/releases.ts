// Fetches other people's packages, with what their tests need. Each is fetched once, and kept under .tools.
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import type { Bug } from './bugs.js';
import { fetchSource } from './sources.js';

export const ROOT = path.join(import.meta.dirname, '../..');
export const STORE = path.join(ROOT, '.tools/bench-explain');

const PIP = ['-m', 'pip', '--quiet', '--disable-pip-version-check'];
const REQUIRED = /(?:require\(|from |import )['"]((?:@[\w.-]+\/)?[\w-][\w.-]*)/g;

export function run(cwd: string, file: string, ...args: string[]): void {
  execFileSync(file, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
}

/** `fill` makes the folder's contents. One that was interrupted is not taken for complete. */
function once(name: string, fill: (folder: string) => void): string {
  const folder = path.join(STORE, name);
  if (existsSync(folder)) return folder;
  console.error(`Fetching ${name}`);
  mkdirSync(path.dirname(folder), { recursive: true });
  const unfinished = mkdtempSync(`${folder}-unfinished-`);
  try {
    fill(unfinished);
    renameSync(unfinished, folder);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return folder;
}

/** One virtual environment for all the Python packages. */
export function pythonEnvironment(): string {
  const folder = path.join(STORE, 'venv');
  const wanted = path.join(import.meta.dirname, 'requirements.txt');
  const installed = path.join(folder, 'requirements.txt');
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(wanted))) return folder;
  if (!existsSync(folder)) run(ROOT, 'python3', '-m', 'venv', folder);
  run(ROOT, path.join(folder, 'bin/python'), ...PIP, 'install', '-r', wanted);
  writeFileSync(installed, readFileSync(wanted));
  return folder;
}

/** The source of a release, with its tests. */
export function release(
  { language, package: name }: Pick<Bug, 'language' | 'package'>,
  version: string,
): string {
  return once(`releases/${language}/${name}-${version}`, (folder) => {
    if (language !== 'python' && language !== 'javascript')
      return fetchSource(language, folder, name, version);
    if (language === 'python') {
      const python = path.join(pythonEnvironment(), 'bin/python');
      run(folder, python, ...PIP, 'download', '--no-deps', '--no-binary', name, `${name}==${version}`);
    } else {
      run(folder, 'npm', 'pack', '--silent', `${name}@${version}`);
    }
    const [archive = ''] = readdirSync(folder);
    run(folder, 'tar', '--no-same-owner', '--strip-components=1', '-xzf', archive);
    rmSync(path.join(folder, archive));
  });
}

/** The release's dependencies, and of those for development only the ones that its code or tests load. */
export function nodeModules(bug: Pick<Bug, 'language' | 'package' | 'new' | 'needs'>): string {
  const source = release(bug, bug.new);
  const folder = once(`modules/${[`${bug.package}-${bug.new}`, ...(bug.needs ?? [])].join('+')}`, (into) => {
    const manifest = JSON.parse(readFileSync(path.join(source, 'package.json'), 'utf8'));
    const loaded = readdirSync(source, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && /(?<!\.config)\.[cm]?[jt]s$/.test(entry.name))
      .flatMap((entry) => [
        ...readFileSync(path.join(entry.parentPath, entry.name), 'utf8').matchAll(REQUIRED),
      ])
      .map(([, name]) => name);
    const forTests = Object.entries(manifest.devDependencies ?? {}).filter(([name]) => loaded.includes(name));
    const dependencies = { ...Object.fromEntries(forTests), ...manifest.dependencies };
    writeFileSync(path.join(into, 'package.json'), JSON.stringify({ dependencies }));
    const quietly = ['--silent', '--ignore-scripts', '--no-audit', '--no-fund', '--legacy-peer-deps'];
    run(into, 'npm', 'install', ...quietly, ...(bug.needs ?? []));
  });
  return path.join(folder, 'node_modules');
}
