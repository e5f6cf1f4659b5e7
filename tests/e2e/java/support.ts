import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Evaluation } from '../../../src/protocol/results.js';
import type { Server } from '../../support/server.js';

/** A breakpoint on the line with this `@marker`. */
export function marked(folder: string, file: string, marker: string) {
  const lines = readFileSync(path.join(folder, file), 'utf8').split('\n');
  return { file: path.join(folder, file), line: lines.findIndex((line) => line.endsWith(`@${marker}`)) + 1 };
}

/** Each expression's value, or its error after an exclamation mark. */
export async function evaluateAll(server: Server, expressions: string[], args: object = {}) {
  const { data } = await server.call<{ results: Evaluation[] }>('evaluate', { expressions, ...args });
  return Object.fromEntries(
    data.results.map(({ expression, value, error }) => [expression, value ?? `!${error}`]),
  );
}
