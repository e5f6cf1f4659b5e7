// Runs the product's macOS branches on Linux. It shows that they hold together, and nothing about a real Mac.
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from './environment.js';
import { project, startServer, tempDir, type ServerOptions } from './server.js';

const STAND_INS = {
  ps: readFileSync(path.join(ROOT, 'tests/fixtures/macos/ps'), 'utf8'),
  sysctl: '#!/bin/sh\necho 0D3F5B1C-0000-4000-8000-000000000001\n',
  xcrun: '#!/bin/sh\necho "xcrun: error: unable to find utility" >&2; exit 72\n',
};

/** A server from a copy of the build that takes itself for macOS, has no /proc, and runs stand-ins for its tools. */
export async function startAsMacos(env: ServerOptions['env'] = {}, standIns: Partial<typeof STAND_INS> = {}) {
  const tools = project({ ...STAND_INS, ...standIns });
  const installation = tempDir();
  for (const name of ['dist', 'package.json'])
    cpSync(path.join(ROOT, name), path.join(installation, name), { recursive: true });
  symlinkSync(path.join(ROOT, 'node_modules'), path.join(installation, 'node_modules'));

  function rewrite(file: string, change: (text: string) => string) {
    const full = path.join(installation, 'dist', file);
    writeFileSync(full, change(readFileSync(full, 'utf8')));
  }
  for (const file of readdirSync(path.join(installation, 'dist')).filter((name) => name.endsWith('.cjs'))) {
    rewrite(file, (text) =>
      text
        .replace(/(?<![.\w])process\.platform\b/g, '"darwin"')
        .replace(/(["'`])\/proc\b/g, '$1/no-proc')
        .replace(/(?:\/usr)?\/s?bin\/(ps|sysctl|xcrun)\b/g, `${tools}/$1`),
    );
  }
  rewrite('runtime/native/breakwater/in_lldb/__init__.py', (text) =>
    text.replace('sys.platform', '"darwin"'),
  );

  const home = tempDir();
  const bin = path.join(installation, 'dist/breakwater.cjs');
  // The stand-in for ps is slow, and close runs it many times.
  const ours = { BREAKWATER_HOME: home, BREAKWATER_KILL_GRACE_MS: '60000' };
  const server = await startServer({ bin, env: { ...ours, ...env } });
  return { ...server, home };
}
