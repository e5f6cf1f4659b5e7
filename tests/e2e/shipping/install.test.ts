import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ROOT, serverEnv } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { project, tempDir, toolsOf } from '../../support/server.js';
import { NODES } from '../javascript/support.js';

const ready = needs('git', ...NODES.map(({ executable }) => executable));

/** An install downloads packages, and one from git also builds. */
const INSTALL_MS = 900_000;
const EXAMPLES = path.join(ROOT, 'examples');
const MODULES = path.join(ROOT, 'node_modules');

/** The working tree as a git repository. Packing builds, and must not touch the dist that other tests run. */
const repository = mkdtempSync(path.join(os.tmpdir(), 'bw-test-repository-'));
let tarball: { filename: string; files: { path: string }[] };

async function sh(line: string, cwd: string, env = serverEnv()) {
  const { stdout } = await promisify(execFile)('sh', ['-ec', line], { cwd, env, timeout: INSTALL_MS }).catch(
    (error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    },
  );
  return stdout;
}

beforeAll(async () => {
  if (!ready) return;
  const listed = await sh('git ls-files -z --cached --others --exclude-standard', ROOT);
  for (const file of listed.split('\0').filter((name) => name && existsSync(path.join(ROOT, name)))) {
    cpSync(path.join(ROOT, file), path.join(repository, file));
  }
  const author = '-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false';
  await sh(`git init -q && git add -A && git ${author} commit -qm 'The working tree'`, repository);
  symlinkSync(MODULES, path.join(repository, 'node_modules'));
  [tarball] = JSON.parse(await sh('npm pack --json --foreground-scripts=false', repository));
}, INSTALL_MS);

afterAll(() => rmSync(repository, { recursive: true, force: true }));

test('the tarball holds only what a user needs, with the notices of bundled code', async () => {
  const needed = [
    /^(package\.json|README\.md|LICENSE)$/,
    /^(\.claude-plugin\/\w+|gemini-extension|server)\.json$/,
    /^agents\/.+\.md$/,
    /^dist\/([\w-]+\.cjs|index\.js|THIRD-PARTY-NOTICES\.txt)$/,
    /^dist\/types\/.+\.d\.ts$/,
    /^dist\/runtime\/.+\.(py|java|rb|php|sh|c)$/,
  ];
  const files = tarball.files.map((file) => file.path);
  expect(files.filter((file) => !needed.some((kind) => kind.test(file)))).toEqual([]);
  expect(files).toContain('LICENSE');

  // The bundler names each file that it bundles in a comment.
  const bundles = await sh(
    `tar -xzOf ${tarball.filename} --wildcards 'package/dist/*.cjs' | grep '^// '`,
    repository,
  );
  const bundled = new Set(bundles.match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g));
  const notices = await sh(`tar -xzOf ${tarball.filename} package/dist/THIRD-PARTY-NOTICES.txt`, repository);
  expect(bundled).toContain('zod');
  expect([...bundled].filter((name) => !notices.includes(`===== ${name} `))).toEqual([]);
});

test('a TypeScript project that has only the package gets its exports and their types', async () => {
  const cwd = project({
    'package.json': '{ "type": "module" }',
    'main.ts': `import { ProxyManager, type ProxyOptions } from 'breakwater';
      const proxy = new ProxyManager({ id: 'w1' } as ProxyOptions);
      // @ts-expect-error: there is no such method, and a type that became any would allow it.
      export const ask = () => proxy.request('nonsense', {});
      console.log(proxy.isRunning());`,
  });
  mkdirSync(path.join(cwd, 'node_modules/@types'), { recursive: true });
  symlinkSync(path.join(MODULES, '@types/node'), path.join(cwd, 'node_modules/@types/node'));
  await sh(
    `tar -xzf "${path.join(repository, tarball.filename)}" && mv package node_modules/breakwater`,
    cwd,
  );
  const tsc = `"${path.join(MODULES, '.bin/tsc')}" --strict --module nodenext --types node main.ts`;
  expect(await sh(`${tsc} && node main.js`, cwd)).toBe('false\n');
});

async function installAsTheReadmeSays(env: Record<string, string>) {
  const [line] = /^npx .*git\+URL install/m.exec(readFileSync(path.join(ROOT, 'README.md'), 'utf8'))!;
  const cwd = tempDir();
  const said = await sh(line.replace('URL', `file://${repository}`), cwd, env);
  expect(said).toContain(`in ${env.npm_config_prefix}/bin. Add that folder to PATH.`);
  expect(readdirSync(cwd)).toEqual([]);

  // The install must outlast the copy that npx made.
  const cache = path.join((await sh('npm config get cache', cwd, env)).trim(), '_npx');
  const copies = readdirSync(cache).filter((name) => {
    const manifest = path.join(cache, name, 'package.json');
    return existsSync(manifest) && readFileSync(manifest, 'utf8').includes(repository);
  });
  expect(copies).toHaveLength(1);
  const copy = path.join(cache, copies[0]!);
  const warned = await sh(`"${copy}/node_modules/.bin/breakwater" config cursor 2>&1`, cwd, env);
  expect(warned).toContain('in the cache of npx');
  rmSync(copy, { recursive: true });
}

/** One install for each Node: from git on the oldest, and from the tarball on the others. */
const INSTALLS = NODES.map((node, index) => ({ ...node, route: index === 0 ? 'git' : 'tarball' }));

test.each(INSTALLS)(
  'installed from $route on Node $node, it debugs Python and JavaScript',
  async ({ node, env: nodeEnv, route }) => {
    const prefix = tempDir();
    const env = serverEnv({ ...nodeEnv, npm_config_prefix: prefix, npm_config_prefer_offline: 'true' });
    if (route === 'git') await installAsTheReadmeSays(env);
    else await sh(`npm install --global "${repository}"/*.tgz`, tempDir(), env);

    const cwd = tempDir();
    for (const file of ['cart.py', 'cart.js']) cpSync(path.join(EXAMPLES, file), path.join(cwd, file));
    const client = new Client({ name: 'breakwater-tests', version: '0' });
    onTestFinished(() => client.close());
    // Logging loads the one package that is not bundled.
    const args = ['stdio', '--log-file', 'server.log'];
    await client.connect(
      new StdioClientTransport({ command: path.join(prefix, 'bin/breakwater'), args, env, cwd }),
    );
    const { call } = toolsOf(client);

    const python = await call('launch', { command: 'python3 cart.py' });
    expect(python.text).toContain('paused: exception in total, cart.py:15');
    const show = ['item.sku', 'process.version'];
    const javascript = await call('launch', { command: 'node cart.js', breakpoints: ['cart.js:5'], show });
    expect(javascript.text).toContain("item.sku = 'A1'");
    expect(javascript.text).toContain(`process.version = 'v${node}.`);
    await call('close', { session: 'all' });
    expect(readFileSync(path.join(cwd, 'server.log'), 'utf8')).toContain(' info ');
  },
  INSTALL_MS,
);
