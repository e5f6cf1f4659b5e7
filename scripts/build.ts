// Bundles the server, and apart from it each program that runs in a process of its own.
import { chmodSync, cpSync, existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { writeNotices } from './notices.js';

const root = path.resolve(import.meta.dirname, '..');
const sources = readdirSync(path.join(root, 'src'), { recursive: true, encoding: 'utf8' });

/** The SDK loads Ajv for features that we do not use. Its other validator costs a start nothing. */
const lightValidator: Plugin = {
  name: 'light-validator',
  setup(bundler) {
    bundler.onLoad({ filter: /@modelcontextprotocol.server.dist.shimsNode\.mjs$/ }, () => ({
      resolveDir: root,
      contents: `export { default as process } from 'node:process';
        export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';`,
    }));
  },
};

const common: BuildOptions = {
  plugins: [lightValidator],
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's CommonJS build hides its imports from bundlers.
  mainFields: ['module', 'main'],
  external: ['winston', 'bufferutil', 'utf-8-validate'],
  logLevel: 'warning',
};

// `NAME.entry.ts`, anywhere under src, becomes `dist/NAME.cjs`. CommonJS starts faster than ES modules.
const entryPoints = Object.fromEntries(
  sources
    .filter((file) => file.endsWith('.entry.ts'))
    .map((file) => [path.basename(file, '.entry.ts'), `src/${file}`]),
);

const [bundles] = await Promise.all([
  build({
    ...common,
    entryPoints,
    format: 'cjs',
    outdir: 'dist',
    metafile: true,
    // Code that runs from V8's cache has no import().
    supported: { 'dynamic-import': false },
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.dirname': '__dirname' },
  }),
  build({
    ...common,
    entryPoints: ['src/index.ts'],
    format: 'esm',
    packages: 'external',
    outfile: 'dist/index.js',
  }),
]);
writeNotices(root, bundles.metafile);
chmodSync(path.join(root, 'dist/breakwater.cjs'), 0o755);

// `src/languages/NAME/runtime` holds what runs inside the program or its debugger, in their own language.
for (const language of readdirSync(path.join(root, 'src/languages'))) {
  const runtime = path.join(root, 'src/languages', language, 'runtime');
  if (!existsSync(runtime)) continue;
  cpSync(runtime, path.join(root, 'dist/runtime', language), {
    recursive: true,
    filter: (file) => !file.includes('__pycache__'),
  });
}
