// Fetches the source of a Go module, a crate or a Debian package into an empty folder.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

type Fetch = (folder: string, name: string, version: string, scratch: string) => void;

function output(cwd: string, file: string, ...args: string[]): string {
  return execFileSync(file, args, {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 2 ** 26,
  });
}

const fromGoProxy: Fetch = (folder, name, version, scratch) => {
  const { Dir } = JSON.parse(output(scratch, 'go', 'mod', 'download', '-json', `${name}@${version}`));
  output(scratch, 'cp', '-r', '--no-preserve=mode', `${Dir}/.`, folder);
};

const fromCratesIo: Fetch = (folder, name, version, scratch) => {
  const manifest = `[package]\nname = "fetch"\n[lib]\npath = "lib.rs"\n[dependencies]\n${name} = "=${version}"\n`;
  writeFileSync(path.join(scratch, 'Cargo.toml'), manifest);
  const { packages } = JSON.parse(output(scratch, 'cargo', 'metadata', '--quiet', '--format-version=1'));
  const crate = packages.find((each: { name: string }) => each.name === name);
  cpSync(path.dirname(crate.manifest_path), folder, { recursive: true });
};

/** From this machine's own mirrors, with a list of source packages that is kept apart from the system's. */
const fromDebian: Fetch = (folder, name, version, scratch) => {
  const format = 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)';
  const mirrors = output(
    scratch,
    'apt-get',
    'indextargets',
    '--format',
    format,
    'Identifier: Packages',
    'Origin: Debian',
  );
  writeFileSync(path.join(scratch, 'sources.list'), [...new Set(mirrors.split('\n'))].join('\n'));
  mkdirSync(path.join(scratch, 'lists/partial'), { recursive: true });
  const settings = {
    'Dir::Etc::SourceList': path.join(scratch, 'sources.list'),
    'Dir::Etc::SourceParts': '-',
    'Dir::State::Lists': path.join(scratch, 'lists'),
    'Dir::Cache': path.join(scratch, 'cache'),
  };
  const options = ['-qq', ...Object.entries(settings).flatMap(([key, value]) => ['-o', `${key}=${value}`])];
  output(scratch, 'apt-get', ...options, 'update');
  output(scratch, 'apt-get', ...options, 'source', `${name}=${version}`);
  const unpacked = readdirSync(scratch, { withFileTypes: true }).find(
    (entry) => entry.isDirectory() && entry.name.startsWith(`${name}-`),
  );
  cpSync(path.join(scratch, unpacked?.name ?? name), folder, { recursive: true, verbatimSymlinks: true });
};

export function fetchSource(language: string, folder: string, name: string, version: string): void {
  const registries: Record<string, Fetch> = { go: fromGoProxy, rust: fromCratesIo };
  const scratch = mkdtempSync(path.join(os.tmpdir(), 'bench-explain-'));
  try {
    (registries[language] ?? fromDebian)(folder, name, version, scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
