import { readFileSync } from 'node:fs';
import { distPath } from './paths.js';

export const VERSION = (
  JSON.parse(readFileSync(distPath('..', 'package.json'), 'utf8')) as { version: string }
).version;
