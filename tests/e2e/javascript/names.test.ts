// One expression, one meaning, with the names that the source line uses.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { inProject, lines, MODULES, NODES, recorded, where } from './support.js';

describe.each(NODES)('on Node $node', ({ env, executable }) => {
  needs(executable);

  test('private fields and uncaptured module variables work in every kind of expression', async () => {
    const { launch, control, values } = await inProject({
      'a.js': lines(
        'const LIMIT = 10, rates = [2, 3];',
        'let ticks = 0;',
        'class Purse {',
        '  #coins = 3;',
        '  add(n) {',
        '    ticks += n;',
        '    const after = this.#coins + n;',
        '    this.#coins = after;',
        '  }',
        '}',
        'const purse = new Purse();',
        'purse.add(4);',
        'purse.add(12);',
        'null.x;',
      ),
    });
    const expression = 'this.#coins * rates[0] + LIMIT';
    const at = { file: 'a.js', line: 6 };
    const stop = await launch('node a.js', {
      env,
      show: [expression],
      breakpoints: [
        { ...at, record: [expression, 'const twice = n * 2; twice', 'this.#nope'] },
        { ...at, log: `logged {${expression}}` },
        { ...at, condition: `n > LIMIT && ${expression} === 24` },
      ],
    });
    expect(localsOf(stop)).toMatchObject({ n: '12', after: '<not yet set>' });
    expect(stop.data.globals).toMatchObject([{ name: 'ticks', value: '4' }]);
    expect(recorded(stop)).toEqual([
      ['16', '8', expect.stringContaining('no field #nope')],
      ['24', '24', expect.stringContaining('no field #nope')],
    ]);
    expect(stop.data.output).toContain('logged 24');
    expect(stop.data.show?.[0]?.value).toBe('24');
    expect(await values([expression, 'purse.#coins', 'Purse.name'])).toEqual(['24', '7', "'Purse'"]);
    expect(where(await control('next', { step_until: 'after === LIMIT + 9' }))).toBe('until a.js:8');
    expect(where(await control())).toBe('exception a.js:14');
    expect(await values(['purse.#coins'])).toEqual(['19']);
  });

  test('a loop’s constant is not yet set at its own line, and a dropped variable says where it is', async () => {
    const { launch, values } = await inProject({
      'a.js': lines(
        'function go(secret) {',
        '  [1].forEach(() => {',
        '    for (const n of [4, 12]) {',
        '      const due = n * 2;',
        '      console.log(due);',
        '    }',
        '  });',
        '}',
        'go(1);',
      ),
    });
    const stop = await launch('node a.js', { env, breakpoints: [{ file: 'a.js', line: 4, hit: '2' }] });
    expect(localsOf(stop)).toEqual({ due: '<not yet set>', n: '12' });
    expect(await values(['due', 'secret'])).toEqual([
      expect.stringContaining('due is not yet set'),
      expect.stringMatching(/secret is not visible here.*Frame 1 /),
    ]);
    expect(await values(['secret'], { frame: 1 })).toEqual(['1']);
  });
});

const PROJECT = {
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      target: 'es2022',
      module: 'commonjs',
      outDir: 'out',
      sourceMap: true,
      esModuleInterop: true,
      types: [],
      skipLibCheck: true,
    },
  }),
  'rate.ts': lines(
    'export let RATE: number = 2;',
    'export function helper(x: number): number { return x * RATE; }',
    'export default function half(x: number): number { return x / 2; }',
  ),
  'fees.ts': lines('export const RATE = 100;', 'export const flat = [5];'),
  'cart.ts': lines(
    "import half, { RATE, helper as times } from './rate';",
    "import * as fees from './fees';",
    'export const BASE: number[] = [7];',
    'export function total(price: number): number {',
    '  const sum = times(price) + half(price) + RATE + fees.RATE + fees.flat[0] + BASE[0];',
    '  return sum;',
    '}',
  ),
  'main.ts': lines("import { total } from './cart';", 'total(4);', 'total(6);'),
  'cart.test.ts': lines("import { total } from './cart';", "it('totals', () => { total(4); total(6); });"),
};

test.for([
  { title: 'tsx', command: 'tsx main.ts' },
  { title: 'Vitest', command: 'vitest run --globals' },
  {
    title: 'ts-jest',
    command: `jest --transform '{"\\\\.ts$": ["ts-jest", {"diagnostics": false, "isolatedModules": true}]}'`,
  },
  {
    title: 'tsc',
    build: (cwd: string) =>
      execFileSync(process.execPath, [path.join(MODULES, 'typescript/bin/tsc'), '--noCheck'], { cwd }),
  },
  {
    title: 'a minified bundle',
    build: (cwd: string) =>
      buildSync({
        absWorkingDir: cwd,
        entryPoints: ['main.ts'],
        bundle: true,
        outfile: 'out/main.js',
        sourcemap: true,
        minifyIdentifiers: true,
      }),
    // A bundler leaves no object for a namespace.
    namespace: false,
  },
])(
  'imports and exports have their source names under $title',
  async ({ command, build, namespace = true }) => {
    const { launch, values, cwd } = await inProject({ ...PROJECT, 'package.json': '{}' });
    build?.(cwd);
    const names = [
      'RATE',
      'times(price)',
      'half(price)',
      'BASE',
      '{ RATE }',
      ...(namespace ? ['fees.RATE'] : []),
    ];
    const expected = ['2', '12', '3', '[7]', '{ RATE: 2 }', ...(namespace ? ['100'] : [])];
    const at = { file: 'cart.ts', line: 5 };
    const stop = await launch(command ?? 'node out/main.js', {
      breakpoints: [
        { ...at, record: names },
        { ...at, condition: 'times(price) > RATE * 5' },
      ],
    });
    expect(where(stop)).toBe('breakpoint cart.ts:5');
    expect(localsOf(stop).price).toBe('6');
    expect(stop.data.globals?.map(({ name, value }) => `${name}=${value}`)).toEqual(
      expect.arrayContaining(['RATE=2', 'BASE=[7]']),
    );
    expect(recorded(stop)?.[1]).toEqual(expected);
    expect(await values(names)).toEqual(expected);
  },
);
