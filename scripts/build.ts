// Bundles the server, and apart from it each program that runs in a process of its own.
import { chmodSync, cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { bundleAlone, common, commonJs, root } from './bundling.js';
import { writeNotices } from './notices.js';

const dist = path.join(root, 'dist');
const sources = readdirSync(path.join(root, 'src'), { recursive: true, encoding: 'utf8' });

/** The sources with this ending, each with its name. */
function named(ending: string): [string, string][] {
  return sources
    .filter((file) => file.endsWith(ending))
    .map((file) => [path.basename(file, ending), `src/${file}`]);
}

for (const old of existsSync(dist) ? readdirSync(dist) : []) {
  if (old.includes('.cjs')) rmSync(path.join(dist, old));
}
const bundles = await Promise.all([
  // `NAME.entry.ts`, anywhere under src, becomes the one file `dist/NAME.cjs`.
  ...named('.entry.ts').map(([name, input]) => bundleAlone(input, path.join(dist, `${name}.cjs`))),
  // `NAME.main.ts` is split at each import(), so that a process holds only the code that it uses.
  build({
    ...common,
    input: Object.fromEntries(named('.main.ts')),
    output: { ...commonJs, dir: dist, entryFileNames: '[name]-main.cjs', chunkFileNames: 'part-[name].cjs' },
  }),
  build({
    ...common,
    input: path.join(root, 'src/index.ts'),
    external: /^[^./\\](?!:)/,
    output: { file: path.join(dist, 'index.js'), format: 'esm', codeSplitting: false },
  }),
]);
writeNotices(root, bundles);
chmodSync(path.join(dist, 'breakwater.cjs'), 0o755);

// `src/languages/NAME/runtime` holds what runs inside the program or its debugger, in their own language.
for (const language of readdirSync(path.join(root, 'src/languages'))) {
  const runtime = path.join(root, 'src/languages', language, 'runtime');
  if (!existsSync(runtime)) continue;
  cpSync(runtime, path.join(dist, 'runtime', language), {
    recursive: true,
    filter: (file) => !file.includes('__pycache__'),
  });
}
