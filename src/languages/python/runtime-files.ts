// The Python code that runs inside the program.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { distPath } from '../../support/paths.js';
import { provision } from '../shared/provision.js';

/** The sources, by their paths within the runtime folder. */
export function runtimeSources(): Record<string, string> {
  const folder = distPath('runtime', 'python');
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.py'),
  );
  return Object.fromEntries(
    files
      .sort()
      .map((file) => [file.replaceAll(path.sep, '/'), readFileSync(path.join(folder, file), 'utf8')]),
  );
}

/** A copy in the cache: Python can keep bytecode there, and an upgrade of Breakwater leaves it as it is. */
export function runtimeFolder(cacheDir: string): Promise<string> {
  const sources = runtimeSources();
  const hash = createHash('sha256').update(JSON.stringify(sources)).digest('hex').slice(0, 12);
  return provision(cacheDir, `python-agent-${hash}`, async (folder) => {
    for (const [file, text] of Object.entries(sources)) {
      await mkdir(path.dirname(path.join(folder, file)), { recursive: true });
      await writeFile(path.join(folder, file), text);
    }
  });
}
