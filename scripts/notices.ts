// The licences of bundled packages ask that their notices go wherever their code does.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { RolldownOutput } from 'rolldown';

const PACKAGE_FOLDER = /^(.*\/)?node_modules\/(@[^/]+\/)?[^/]+/;

/** How the MCP SDK's bundler marks the code of a package that it has built in. */
const BUILT_IN_PACKAGE = /^\/\/#region .*\/(node_modules\/(?:@[^/]+\/)?[^/]+)/gm;

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** For a package that ships no licence file. */
function declaredLicence({ name, license, author }: Manifest): string {
  const holder = typeof author === 'string' ? author : author?.name;
  if (!license || !holder) throw new Error(`${name} is bundled, but does not give its licence and author.`);
  return `By ${holder}, under the ${license} licence. The package has no licence file.`;
}

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(path.join(folder, name), 'utf8').trim();
  const manifest = JSON.parse(read('package.json')) as Manifest;
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.length > 0 ? files.map(read) : [declaredLicence(manifest)];
  return [`===== ${manifest.name} ${manifest.version} =====`, ...texts].join('\n\n');
}

/** A built-in package's notice is read from its own copy, so that must be among the devDependencies. */
function packagesIn(root: string, file: string): string[] {
  const own = PACKAGE_FOLDER.exec(file.replaceAll(path.sep, '/'))?.[0];
  if (own === undefined) return [];
  const builtIn = readFileSync(file, 'utf8').matchAll(BUILT_IN_PACKAGE);
  return [own, ...Array.from(builtIn, ([, folder = '']) => path.join(root, folder))];
}

/** Writes dist/THIRD-PARTY-NOTICES.txt, for every package of which some code is in a bundle. */
export function writeNotices(root: string, bundles: RolldownOutput[]): void {
  const folders = bundles
    .flatMap(({ output }) => output)
    .flatMap((file) => (file.type === 'chunk' ? Object.entries(file.modules) : []))
    .filter(([, { renderedLength }]) => renderedLength > 0)
    .flatMap(([file]) => packagesIn(root, file));
  const notices = [...new Set(folders)].sort().map(noticeOf);
  const text = ['The bundles in this folder hold code from these packages.', ...notices].join('\n\n');
  writeFileSync(path.join(root, 'dist/THIRD-PARTY-NOTICES.txt'), `${text}\n`);
}
