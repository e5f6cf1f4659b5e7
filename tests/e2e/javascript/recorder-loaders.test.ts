// `explain` on plain scripts, by each way in which Node comes to run them.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import {
  cartProject,
  expectCartRecorded,
  inDialect,
  NODE22,
  NODE24,
  OWN_NODE,
  placeOf,
  recorderIn,
  type Dialect,
  type NodeVersion,
  type RecorderSession,
} from './recorder-support.js';
import { lines, NODES } from './support.js';

const MAIN = lines(
  `import { Cart } from './cart.EXT';`,
  `const cart«: Cart» = new Cart();`,
  `cart.add(5, 1);`,
  `cart.add(10, 12);`,
  `cart.total().then((total) => {`,
  `  if (total !== 125) throw new RangeError('total is ' + total);`,
  `});`,
);
const CJS = { extension: 'js', commonJs: true };
const TS = { extension: 'ts', imported: '' };
const MODULE = { 'package.json': '{"type":"module"}' };
const TSCONFIG = {
  'tsconfig.json': '{"compilerOptions":{"target":"es2022","module":"commonjs","types":[]}}',
};

type Row = [title: string, NodeVersion, command: string, Dialect, Record<string, string>?];

async function expectExplained(session: RecorderSession, command: string, extension: string) {
  const { data, text } = await session.explain(command);
  expect(data.failure?.exception, text).toMatchObject({ type: 'RangeError', message: 'total is 245' });
  expect(placeOf(data.failure), text).toBe(`main.${extension}:6`);
  expect(text).not.toMatch(/\$bw|__name|not recorded/);
  expect(text).toMatch(new RegExp(`main\\.${extension}:6:28|out/main`));
  await expectCartRecorded(session, extension);
}

test.for<Row>([
  ...NODES.flatMap((each): Row[] => [
    [`CommonJS on Node ${each.node}`, each, 'node main.js', CJS],
    [`ES modules on Node ${each.node}`, each, 'node main.js', { extension: 'js' }, MODULE],
    [`tsx with CommonJS on Node ${each.node}`, each, 'tsx main.ts', TS],
    [`tsx with ES modules on Node ${each.node}`, each, 'node --import tsx main.ts', TS, MODULE],
  ]),
  ['ES modules that only their syntax gives away', OWN_NODE, 'node main.js', { extension: 'js' }],
  [
    'ES modules that CommonJS requires',
    OWN_NODE,
    'node a.cjs',
    { extension: 'mjs' },
    { 'a.cjs': `require('./main.mjs');` },
  ],
  ['ts-node', OWN_NODE, 'ts-node -T main.ts', TS, TSCONFIG],
  ["Node's own TypeScript", NODE22, 'node main.ts', { extension: 'ts' }],
  ["Node's own TypeScript as CommonJS", NODE24, 'node main.cts', { extension: 'cts', commonJs: true }],
])('%s', async ([, node, command, dialect, others]) => {
  const files = { ...cartProject(dialect, { main: MAIN }), ...others };
  // `require` gives no type.
  if (dialect.commonJs) files[`main.${dialect.extension}`] = inDialect(MAIN.replace(/«.*»/, ''), dialect);
  await expectExplained(await recorderIn(files, node), command, dialect.extension);
});

test.for([
  ['tsc has compiled', 'typescript/bin/tsc --sourceMap --outDir out --noCheck'],
  ['Rolldown has bundled', 'rolldown/bin/cli.mjs main.ts -d out -f cjs -s'],
])('what %s shows the lines and names of its source', async ([, build]) => {
  const session = await recorderIn({ ...cartProject(TS, { main: MAIN }), ...TSCONFIG });
  execFileSync(process.execPath, `node_modules/${build}`.split(' '), { cwd: session.cwd });
  await expectExplained(session, 'node out/main.js', 'ts');
});

test.for<[string, string, Dialect]>([
  ['CommonJS', 'node', CJS],
  ['ES modules', 'node', { extension: 'mjs' }],
  ['TypeScript', 'tsx', TS],
])('%s with CRLF and a BOM, in a folder with a space', async ([, runner, dialect]) => {
  const files = Object.entries(cartProject(dialect, { main: MAIN }));
  const saved = files.map(([name, text]) => [`my shop/${name}`, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
  const session = await recorderIn(Object.fromEntries(saved));
  await expectExplained(session, `${runner} "my shop/main.${dialect.extension}"`, dialect.extension);
});

test.for(NODES)('threads and children are recorded with their test on Node $node', async (node) => {
  const session = await recorderIn(
    {
      'double.mjs': lines(`export function double(n) {`, `  return n * 2;`, `}`),
      'thread.mjs': `import { parentPort } from 'node:worker_threads'; import { double } from './double.mjs'; parentPort.postMessage(double(1));`,
      'child.mjs': `import { double } from './double.mjs'; console.log(double(2));`,
      'a.test.js': lines(
        `const { execFileSync } = require('node:child_process'), { once } = require('node:events');`,
        `require('node:test')('both', async () => {`,
        `  const [first] = await once(new (require('node:worker_threads').Worker)('./thread.mjs'), 'message');`,
        `  const second = Number(execFileSync(process.execPath, ['child.mjs'], { env: {} }));`,
        `  require('node:assert').equal(first + second, 7);`,
        `});`,
      ),
    },
    node,
  );
  const { data, text } = await session.explain('node --test a.test.js');
  expect(data.failure, text).toMatchObject({ test: 'both', line: 5 });
  expect(await session.outcomes('double'), text).toEqual(['2', '4']);
});

test("an imported function does not read as its module, though Babel's source map gives that its name", async () => {
  // On line 2, `_pricing` is named `rate`.
  const map = { version: 3, sources: ['main.mjs'], names: ['rate'], mappings: 'AAAA;AACA,IAAAA,cAAK' };
  const { explain, history } = await recorderIn({
    'pricing.js': `exports.rate = (qty) => qty;`,
    'main.mjs': lines(`import { rate } from './pricing.js'; const qty = 2;`, `rate(qty);`),
    'out.js': lines(
      `var _pricing = require('./pricing.js'), qty = 2;`,
      `(0, _pricing.rate)(qty);`,
      `//# sourceMappingURL=out.js.map`,
    ),
    'out.js.map': JSON.stringify(map),
  });
  await explain('node out.js');
  expect((await history({ line: 'main.mjs:2' })).passes?.map(({ read }) => read)).toEqual([{ qty: '2' }]);
});

test('a thread that fails is told apart from its program, and a late callback from the line before', async () => {
  const { explain, history, call } = await recorderIn({
    'main.js': lines(
      `const { Worker } = require('node:worker_threads');`,
      `new Worker('./thread.js').on('error', (error) => error);`,
      `setTimeout((late) => late, 0, 5);`,
    ),
    'thread.js': lines(`const size = (job) => job.items.length;`, `size({ items: [] });`, `size({});`),
  });
  const { data, text } = await explain('node main.js');
  expect.soft(text).toContain('A thread or process of the program failed at thread.js:1');
  const raiser = data.calls?.find(({ threw, function: name }) => name === 'size' && threw);
  expect.soft(data.suspects?.[0]).toMatchObject({ function: 'size', call: raiser?.call });
  expect
    .soft((await history({ line: 'main.js:1' })).passes?.[0]?.changed)
    .toEqual({ Worker: '[Function: Worker]' });
  const callbacks = (await history({ function: '<anonymous>' })).calls ?? [];
  const [late, handler] = ['late', 'error'].map((name) => callbacks.find((each) => name in each.arguments));
  expect.soft(handler?.returned).toMatch(/^TypeError: Cannot read/);
  expect
    .soft((await call('history', { call: handler?.call, origin: 'error' })).text)
    .not.toContain('main.js:3');
  expect
    .soft((await call('history', { call: late?.call, origin: 'late' })).text)
    .toContain('main.js:3 passed 5');
});

test("run_to counts a call within its own process, and says that another's may have stopped", async () => {
  const { explain, history, call } = await recorderIn({
    'main.js': lines(
      `function work(n) {`,
      `  return n;`,
      `}`,
      `work(1);`,
      `if (process.send) work(2);`,
      `else require('node:child_process').fork(__filename);`,
    ),
  });
  await explain('node main.js');
  const last = (await history({ function: 'work' })).calls?.at(-1)?.call;
  const { text } = await call('control', { action: 'restart', run_to: `#${last}` });
  expect(text).toContain('locals: n=2');
  expect(text).toContain('ran in several processes');
});
