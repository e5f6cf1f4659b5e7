// One small project with one fault, in each dialect, and what any recording of it must hold.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Explanation, History } from '../../../src/protocol/history.js';
import { ROOT } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { inProjectWith, lines, MODULES, NODES } from './support.js';

export type NodeVersion = (typeof NODES)[number];
export const [OWN_NODE, NODE22, NODE24] = NODES as [NodeVersion, NodeVersion, NodeVersion];

/** What stands between « and » is TypeScript. */
const PRICING = lines(
  `«export interface Band {»`,
  `«  low: number; high: number; share: number;»`,
  `«}»`,
  `export const BANDS«: Band[]» = [{ low: 1, high: 12, share: 0 }, { low: 13, high: 99, share: 0.5 }];`,
  ``,
  `export function rate(qty«: number»)«: number» {`,
  `  for (const { low, high, share } of BANDS) {`,
  `    if (low <= qty && qty < high) {`,
  `      return share;`,
  `    }`,
  `  }`,
  `  return -1;`,
  `}`,
);
const CART = lines(
  `import { BANDS, rate } from './pricing.EXT';`,
  `«type Item = { price: number; qty: number };»`,
  `export class Cart {`,
  `  items«: Item[]» = [];`,
  `  add(price«: number», qty«: number») {`,
  `    this.items.push({ price, qty });`,
  `  }`,
  `  async total()«: Promise<number>» {`,
  `    let sum = BANDS.length - 2;`,
  `    for (const item of this.items) {`,
  `      const share«: number» = await rate(item.qty);`,
  `      sum += item.price * item.qty * (1 - share);`,
  `    }`,
  `    return sum;`,
  `  }`,
  `}`,
);

export interface Dialect {
  extension: string;
  /** How an import ends, where that is not the file's extension. */
  imported?: string;
  commonJs?: boolean;
}

export function inDialect(text: string, { extension, imported = `.${extension}`, commonJs }: Dialect) {
  const code = text.replace(/«(.*?)»/g, extension.endsWith('ts') ? '$1' : '').replaceAll('.EXT', imported);
  if (!commonJs) return code;
  const names = [...code.matchAll(/^export (?:const|function|class) (\w+)/gm)].map(([, name]) => name);
  const requiring = code.replace(/^import (.*?) from ('.*?')/gm, 'const $1 = require($2)');
  return `${requiring.replace(/^export /gm, '')}module.exports = { ${names.join(', ')} };\n`;
}

/** The cart, and these other files, each named without its extension. */
export function cartProject(dialect: Dialect, others: Record<string, string>) {
  return Object.fromEntries(
    Object.entries({ pricing: PRICING, cart: CART, ...others }).map(([name, text]) => [
      `${name}.${dialect.extension}`,
      inDialect(text, dialect),
    ]),
  );
}

export async function recorderIn(files: Record<string, string>, node = OWN_NODE, modules = MODULES) {
  needs(node.executable);
  const server = await inProjectWith(modules, { 'package.json': '{}' }, files);
  const history = async (query: object) => (await server.call<History>('history', { ...query })).data;
  return {
    ...server,
    history,
    explain: (command: string, { env, ...args }: Record<string, unknown> = {}) =>
      server.call<Explanation>('explain', {
        command,
        cwd: server.cwd,
        env: { ...node.env, ...(env as object) },
        ...args,
      }),
    /** What each pass of `FILE:LINE` changed. */
    changes: async (line: string) => (await history({ line })).passes?.map(({ changed }) => changed ?? {}),
    /** How each call of a function ended. */
    outcomes: async (name: string) =>
      (await history({ function: name })).calls?.map(({ returned, threw }) => returned ?? threw),
  };
}

export type RecorderSession = Awaited<ReturnType<typeof recorderIn>>;

export function placeOf({ file = '', line }: { file?: string; line?: number } = {}) {
  return `${path.basename(file)}:${line}`;
}

/** The recording of a cart that was given one of an item, and then twelve. */
export async function expectCartRecorded({ history, changes }: RecorderSession, extension: string) {
  const { calls = [] } = await history({ function: 'rate' });
  expect(calls.map((call) => [placeOf(call), call.arguments, call.returned])).toEqual([
    [`pricing.${extension}:6`, { qty: '1' }, '0'],
    [`pricing.${extension}:6`, { qty: '12' }, '-1'],
  ]);
  expect((await history({ function: 'Cart.total' })).calls).toMatchObject([
    { line: 8, returned: '245', call: calls[1]!.parent },
  ]);
  expect(await changes(`cart.${extension}:12`)).toEqual([{ sum: '5' }, { sum: '245' }]);
  const opened = await history({ call: calls[1]!.call, count: 20 });
  expect(opened.calls?.[0]?.steps?.map(({ line }) => line)).toEqual([7, 8, 7, 8, 12]);
  const { origin = [] } = await history({ call: calls[1]!.parent, origin: 'share' });
  expect(origin.map(placeOf).slice(0, 2)).toEqual([`cart.${extension}:11`, `pricing.${extension}:12`]);
}

/** A file of tests/fixtures/javascript/recorder, as a project's files. */
export function fixture(name: string) {
  return { [name]: readFileSync(path.join(ROOT, 'tests/fixtures/javascript/recorder', name), 'utf8') };
}
