// The licences of bundled packages ask that their notices go wherever their code does.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Metafile } from 'esbuild';

const PACKAGE_FOLDER = /^(.*\/)?node_modules\/(@[^/]+\/)?[^/]+/;

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(path.join(folder, name), 'utf8').trim();
  const { name, version } = JSON.parse(read('package.json')) as { name: string; version: string };
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file in ${folder}.`);
  return [`===== ${name} ${version} =====`, ...files.map(read)].join('\n\n');
}

/** Writes dist/THIRD-PARTY-NOTICES.txt, for every package of which some code is in a bundle. */
export function writeNotices(root: string, { outputs }: Metafile): void {
  const folders = Object.values(outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([file]) => PACKAGE_FOLDER.exec(file)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => noticeOf(path.resolve(root, folder)));
  const text = ['The bundles in this folder hold code from these packages.', ...notices].join('\n\n');
  writeFileSync(path.join(root, 'dist/THIRD-PARTY-NOTICES.txt'), `${text}\n`);
}
