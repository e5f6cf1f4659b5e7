// Finds a breakpoint's file when it is given by its name alone, or by the end of its path.
import { existsSync, readdirSync, type Dirent } from 'node:fs';
import path from 'node:path';
import { foldCase } from '../../support/environment.js';
import { realPath } from '../../support/paths.js';

const SEARCHED_FOLDERS = 5000;
const SUGGESTIONS = 3;
const NOT_SOURCE = /^(\..*|node_modules|venv|target|__pycache__)$/;

export interface FoundFile {
  file: string;
  /** For a file that does not exist: those of the project that have its name, from `cwd`. */
  namesakes: string[];
}

export function findFile(given: string, cwd: string): FoundFile {
  const file = realPath(path.resolve(cwd, given));
  if (existsSync(file)) return { file, namesakes: [] };
  const { files, searchedAll } = filesNamed(path.basename(file), cwd);
  const [only, ...others] = files.filter((each) =>
    foldCase(each).endsWith(foldCase(path.sep + path.normalize(given))),
  );
  if (only !== undefined && others.length === 0 && searchedAll)
    return { file: realPath(only), namesakes: [] };
  return { file, namesakes: files.slice(0, SUGGESTIONS).map((each) => path.relative(cwd, each)) };
}

function filesNamed(name: string, cwd: string): { files: string[]; searchedAll: boolean } {
  const files: string[] = [];
  const folders = [cwd];
  for (const folder of folders) {
    if (folders.length > SEARCHED_FOLDERS) return { files, searchedAll: false };
    const entries = entriesOf(folder);
    const isVirtualEnvironment = entries.some((entry) => entry.name === 'pyvenv.cfg');
    if (isVirtualEnvironment && folder !== cwd) continue;
    for (const entry of entries) {
      const full = path.join(folder, entry.name);
      if (entry.isDirectory() && !NOT_SOURCE.test(entry.name)) folders.push(full);
      if (!entry.isDirectory() && foldCase(entry.name) === foldCase(name)) files.push(full);
    }
  }
  return { files, searchedAll: true };
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
