import { symlinkSync } from 'node:fs';
import path from 'node:path';
import type { Report } from '../../../src/protocol/results.js';
import { serverEnv, TOOLS } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { project, startServer, type Reply } from '../../support/server.js';

export const MODULES = path.join(TOOLS, 'javascript/node_modules');
/** The newest major of each test runner. `MODULES` has the one before. */
export const NEWEST_MODULES = path.join(TOOLS, 'javascript-newest/node_modules');
/** ava, web frameworks and DOM libraries. */
export const LIBRARIES = path.join(TOOLS, 'javascript-libraries/node_modules');

/** The Node that runs the tests, and the newer releases, each as the `env` of a launch. */
export const NODES = [
  { node: process.versions.node.split('.')[0]!, executable: process.execPath, env: {} },
  ...['22', '24'].map((node) => ({
    node,
    executable: path.join(TOOLS, `node${node}/bin/node`),
    env: { PATH: `${path.join(TOOLS, `node${node}/bin`)}${path.delimiter}${serverEnv().PATH}` },
  })),
];

/** A server, and a project of these files in which the test runners are installed. */
export function inProject(...parts: Parameters<typeof project>) {
  return inProjectWith(MODULES, ...parts);
}

export async function inProjectWith(modules: string, ...parts: Parameters<typeof project>) {
  needs(modules);
  const cwd = project(...parts);
  symlinkSync(modules, path.join(cwd, 'node_modules'));
  const server = await startServer();
  return {
    ...server,
    cwd,
    launch: (command: string, args: object = {}) => server.call('launch', { command, cwd, ...args }),
    control: (action = 'continue', args: object = {}) => server.call('control', { action, ...args }),
    /** Each expression's value, or its error. */
    async values(expressions: string[], args: object = {}) {
      const reply = await server.call<{ results: { value?: string; error?: string }[] }>('evaluate', {
        expressions,
        ...args,
      });
      return reply.data.results.map(({ value, error }) => value ?? error);
    },
  };
}

/** `REASON FILE:LINE` for a stop, and the whole text otherwise, so that a failure shows what happened. */
export function where({ data, text }: Reply<Report>) {
  return data.stop ? `${data.stop.reason} ${path.basename(data.stop.file ?? '')}:${data.stop.line}` : text;
}

/** The values in each row of a breakpoint's records. */
export function recorded({ data }: Reply<Report>, index = 0) {
  return data.records?.[index]?.rows.map(({ values }) => Object.values(values));
}

export function lines(...text: string[]) {
  return `${text.join('\n')}\n`;
}
