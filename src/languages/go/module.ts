import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { ancestors } from '../../support/paths.js';

/** The module that a folder is in: its import path, and where its go.mod is. */
export function moduleAround(start: string): { name: string; folder: string } | undefined {
  const folder = ancestors(start).find((each) => existsSync(path.join(each, 'go.mod')));
  if (folder === undefined) return undefined;
  const name = /^module\s+"?([^\s"]+)/m.exec(readFileSync(path.join(folder, 'go.mod'), 'utf8'))?.[1];
  return name === undefined ? undefined : { name, folder };
}
