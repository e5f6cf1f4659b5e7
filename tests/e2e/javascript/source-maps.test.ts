import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { inProject, lines, MODULES, NODES, where } from './support.js';

const FILES = {
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      target: 'es2022',
      module: 'commonjs',
      outDir: 'out',
      sourceMap: true,
      types: [],
      skipLibCheck: true,
    },
  }),
  'src/the cart.ts': lines(
    'export interface Item {',
    '  price: number;',
    '}',
    '',
    'export class Cart {',
    '  constructor(private readonly items: Item[]) {}',
    '  total(rate: number): number {',
    '    // types and comments shift the generated lines',
    '    const net: number = this.items[0].price;',
    '    return net * rate;',
    '  }',
    '}',
    'export const explode = (why: string): never => {',
    '  throw new Error(why);',
    '};',
  ),
  'src/main.ts': lines(
    "import { Cart, explode } from './the cart';",
    'type Unused = string;',
    'const cart = new Cart([{ price: 4 }]);',
    'const gross: number = cart.total(2);',
    'explode(`gross ${gross}`);',
  ),
};

const bundle = (sourcemap: 'inline' | 'linked') => (cwd: string) =>
  buildSync({
    absWorkingDir: cwd,
    entryPoints: ['src/main.ts'],
    bundle: true,
    outfile: 'out/main.js',
    sourcemap,
    minifyWhitespace: true,
  });

test.each([
  { title: 'tsx', command: 'tsx src/main.ts' },
  { title: 'tsx as a loader on Node 24', command: 'node --import tsx src/main.ts', env: NODES[2]!.env },
  { title: 'ts-node', command: 'ts-node -T src/main.ts' },
  {
    title: 'tsc',
    build: (cwd: string) =>
      execFileSync(process.execPath, [path.join(MODULES, 'typescript/bin/tsc'), '--noCheck'], { cwd }),
  },
  { title: 'a bundle with an inline map', build: bundle('inline') },
  { title: 'a bundle with an external map', build: bundle('linked') },
])(
  'breakpoints, steps, frames and exceptions are in the .ts files under $title',
  async ({ command, build, env }) => {
    const { launch, control, cwd } = await inProject(FILES);
    build?.(cwd);
    const breakpoints = ['src/main.ts:2', { function: 'Cart.total' }];
    expect(where(await launch(command ?? 'node out/main.js', { env, breakpoints }))).toBe(
      'breakpoint main.ts:3',
    );
    expect(where(await control('next'))).toBe('step main.ts:4');

    const inside = await control();
    expect([where(inside), localsOf(inside).rate]).toEqual(['breakpoint the cart.ts:9', '2']);
    expect(inside.text).toContain('const net: number');
    expect(inside.data.stack?.[1]).toMatchObject({ file: path.join(cwd, 'src/main.ts'), line: 4 });
    expect(where(await control('next'))).toBe('step the cart.ts:10');
    expect((await control('step_out')).data.stop?.returned).toBe('8');

    const crash = await control();
    expect([where(crash), localsOf(crash)]).toEqual(['exception the cart.ts:14', { why: "'gross 8'" }]);
  },
);

test('an ES module under tsx, and Node’s own type stripping, stop at the .ts line', async () => {
  needs(NODES[2]!.executable);
  const { launch } = await inProject({ 'app.mts': 'type N = number;\nconst n: N = 2;\nconsole.log(n);\n' });
  for (const [command, env] of [
    ['npx tsx app.mts', {}],
    ['node app.mts', NODES[2]!.env],
  ] as const) {
    const stop = await launch(command, { env, breakpoints: ['app.mts:3'] });
    expect([where(stop), localsOf(stop)]).toEqual(['breakpoint app.mts:3', { n: '2' }]);
  }
});

test('a TypeScript syntax error fails the launch in the compiler’s words', async () => {
  const { attempt, cwd } = await inProject({ 'bad.ts': 'const a: number = ;\n' });
  expect((await attempt('launch', { command: 'tsx bad.ts', cwd })).text).toMatch(/failed[^]*bad\.ts:1:\d+/);
});
