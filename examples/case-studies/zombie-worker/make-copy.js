// Copies the built product to FOLDER/broken, and takes the exit out of its worker's shutdown latch.
// Usage: node make-copy.js DIST [FOLDER]
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const [dist, folder = import.meta.dirname] = process.argv.slice(2);
const copy = path.join(folder, 'broken');

function patch(name, pattern, replacement) {
  const file = path.join(copy, name);
  const text = readFileSync(file, 'utf8');
  const matches = text.match(pattern)?.length ?? 0;
  if (matches !== 1) throw new Error(`The patch no longer applies: ${pattern} has ${matches} matches in ${name}.`);
  writeFileSync(file, text.replace(pattern, replacement));
}

cpSync(dist, copy, { recursive: true });
patch('worker-main.cjs', /\.finally\(\(\) => this\.ports\.exit\([^()]*\)\)/g, '');
// No part of the fault: attaching by pid then opens a free port, not 9229, which another program may hold.
patch('index.js', /script,(?=\s*`--breakwater-worker=)/g, '"--inspect-port=0", $&');
