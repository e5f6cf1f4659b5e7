// What is said of a breakpoint is what happened, and what could not be seen is said too.
import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { inProject, lines, NODES, recorded, where } from './support.js';

const ADD = lines('exports.add = function add(a, b) {', '  const sum = a - b;', '  return sum;', '};');

describe.each(NODES)('on Node $node', ({ env, executable }) => {
  needs(executable);

  test('breakpoints outlast a signal to oneself, a patched toJSON, and a context behind a proxy', async () => {
    const { launch, control } = await inProject({
      'add.js': ADD,
      'twin.js': ADD,
      'main.js': lines(
        "const vm = require('vm'), fs = require('fs'), filename = __dirname + '/add.js', exp = {};",
        "process.kill(process.pid, 'SIGWINCH');",
        "Object.defineProperty(Object.prototype, 'toJSON', { value: () => 1 });",
        "require('./twin.js').add(9, 9);",
        'const parsingContext = vm.createContext(new Proxy({}, {}));',
        "vm.compileFunction(fs.readFileSync(filename, 'utf8'), ['exports'], { filename, parsingContext })(exp);",
        'console.log(exp.add(2, 3));',
      ),
    });
    const stop = await launch('node main.js', { env, breakpoints: ['add.js:3'] });
    expect([where(stop), localsOf(stop).sum]).toEqual(['breakpoint add.js:3', '-1']);
    expect((await control()).data).toMatchObject({ exit: { code: 0 }, output: '-1\n' });
  });

  test('output beyond a pipe’s size is there at a stop, and a finally that has run is said', async () => {
    const { launch, control } = await inProject({
      'a.js': lines(
        "console.log('x'.repeat(1e6));",
        "console.log('LAST');",
        'const rows = [1, 2];',
        'try {',
        '  rows.first.id;',
        '} finally {',
        '  rows.length = 0;',
        '}',
      ),
    });
    expect((await launch('node a.js', { env, breakpoints: ['a.js:3'] })).data.output).toContain('LAST');
    const crash = await control();
    expect(where(crash)).toBe('exception a.js:5');
    expect(crash.text).toMatch(/`finally` at a\.js:6 has run/);
  });

  test('a call made by evaluate counts at records and traces, and a stop that it skips is said', async () => {
    const { launch, control, call } = await inProject({
      'add.js': ADD,
      'main.js': lines("const { add } = require('./add.js');", 'add(1, 1);'),
    });
    const breakpoints = [
      'main.js:2',
      { file: 'add.js', line: 3, record: ['sum'] },
      { function: 'add', trace: true },
      { file: 'add.js', line: 2, condition: 'a === 7' },
    ];
    await launch('node main.js', { env, breakpoints });
    const { text } = await call('evaluate', { expressions: ['add(7, 2)'] });
    expect(text).toContain('add(7, 2) = 5');
    expect(text).toContain('Breakpoint 4 was reached inside the expression');
    expect((await control()).data.exit).toEqual({ code: 0 });
    const records = await call('inspect', { what: 'records' });
    expect([recorded(records, 0), recorded(records, 1)]).toEqual([
      [['5'], ['0']],
      [
        ['7', '2'],
        ['1', '1'],
      ],
    ]);
  });

  test('a function that begins with a loop counts once a call, through awaits and caught errors', async () => {
    const { launch } = await inProject({
      'a.js': lines(
        'async function drain(n) { while (n-- > 0) { await null; } }',
        "function retry(n) { try { for (;;) { try { if (n-- <= 0) return; JSON.parse('{'); } catch {} } } finally {} }",
        "function fails(n) { while (true) { if (n-- === 0) throw new Error('no'); } }",
        'function* each(items) { for (const item of items) yield item; }',
        'const curried = (a) => (b) => a + b;',
        '[3, 2, 1].map(drain);',
        '[3, 2].map(retry);',
        'for (const n of [1, 2]) try { fails(n); } catch {}',
        '[...each([1, 2]), ...each([3])], each([]);',
        '[1, 2, 3].map(curried(1));',
      ),
    });
    const names = ['drain', 'retry', 'fails', 'each', 'curried'];
    const { data } = await launch('node a.js', {
      env,
      breakpoints: names.map((name) => ({ function: name, record: ['1'] })),
    });
    expect(data.records?.map(({ hits }) => hits)).toEqual([3, 2, 2, 2, 1]);
  });
});

test('a breakpoint in a function that nothing refers to does not move to the code after it', async () => {
  const { launch } = await inProject({
    'a.js': lines('const n = 1;', 'function unused() {', '  return 2;', '}', 'console.log(n);'),
  });
  const { text } = await launch('node a.js', { breakpoints: ['a.js:3', { function: 'unused' }] });
  expect(text.match(/a\.js:3: never reached|unused.*: never (reached|called)/g), text).toHaveLength(2);
});

test.for(['node a.js', 'tsx a.ts'])(
  'a breakpoint in an arm that is not taken does not move out of it: %s',
  async (command) => {
    const file = command.split(' ')[1]!;
    const { launch } = await inProject({
      [file]: lines(
        'const n = process.argv.length;',
        'const label = n > 5',
        "  ? 'big'",
        '  : String(n);',
        'const both = n > 9 &&',
        '  n < 20;',
        'console.log(label, both);',
      ),
    });
    const { text, data } = await launch(command, { breakpoints: [`${file}:3`, `${file}:6`] });
    expect(data.exit, text).toEqual({ code: 0 });
    expect(text).toMatch(/:3: .*V8 cannot stop.*line 2,[^]*:6: .*V8 cannot stop.*line 5,/);
  },
);

test('a traced call that returns through a finally is given neither another call’s result nor an exception', async () => {
  const { launch } = await inProject({
    'a.js': lines(
      'function g(x) { try { if (x) return x + 1; } finally { x = 0; } return 5; }',
      'g(1), g(0), g(2);',
    ),
  });
  const { data } = await launch('node a.js', { breakpoints: [{ function: 'g', trace: true }] });
  const unseen = '<not readable past a finally>';
  expect(data.records?.[0]?.rows.map(({ returned }) => returned)).toEqual([unseen, '5', unseen]);
});

test('under tsx, a bare return has its own line, and a wildcard traces what was written and no more', async () => {
  const { launch, control } = await inProject({
    'cart.ts': lines(
      'export class Cart {',
      '  total(n: number): number {',
      '    const got = rate(n) * 2;',
      '    return got;',
      '  }',
      '}',
      'export const rate = (n: number): number => n + 1;',
    ),
    'main.ts': lines(
      "import { Cart } from './cart';",
      'type Unused = 1;',
      'function run() { new Cart().total(3); }',
      'run();',
    ),
  });
  const breakpoints = [
    'cart.ts:4',
    { function: '*', file: 'cart.ts', trace: true },
    { function: 'Cart.*', record: ['n'] },
  ];
  const stop = await launch('tsx main.ts', { breakpoints });
  expect([where(stop), localsOf(stop).got]).toEqual(['breakpoint cart.ts:4', '8']);
  expect(stop.data.records?.map(({ hits }) => hits)).toEqual([2, 1]);
  expect(stop.data.records?.[0]?.rows).toMatchObject([
    { function: 'Cart.total', depth: 0, caller: { function: 'run', line: 3 } },
    { function: 'rate', depth: 1, returned: '4', caller: { function: 'total', line: 3 } },
  ]);
  expect((await control()).data.exit).toEqual({ code: 0 });
});

test('code with no source map is not passed off as its source, and the loss is said', async () => {
  const { launch, control } = await inProject({
    'add.js': ADD,
    'src/sum.ts': 'export const sum = 1;\n',
    'out/sum.js': 'exports.sum = 1;\n//# sourceMappingURL=sum.js.map\n',
    'main.js': lines(
      "require('./out/sum.js');",
      "require.extensions['.js'] = (module, file) =>",
      "  module._compile('// added\\n'.repeat(9) + require('fs').readFileSync(file, 'utf8'), file);",
      "require('./add.js').add(1n, 1);",
    ),
  });
  const crash = await launch('node main.js', { breakpoints: ['add.js:2', 'src/sum.ts:1'] });
  expect(where(crash)).toBe('exception main.js:4');
  expect(crash.data.stack?.[0]?.file).toBe('<generated from add.js>');
  const text = crash.text + (await control()).text;
  expect(text).toContain('add.js ran as other code, with no source map');
  expect(text).toContain('the source map of sum.js is missing');
  expect(text).not.toMatch(/never (reached|loaded)/);
});

test('a preload in an exported NODE_OPTIONS runs once, and a child with a bare environment joins', async () => {
  const { launch, control } = await inProject({
    'x.cjs': "console.log('preloaded');\n",
    'add.js': ADD,
    'a.js': `require('child_process').execFileSync(process.execPath, ['-e', 'require("./add.js").add(1, 2)'], { env: {} });\n`,
  });
  const stop = await launch('export NODE_OPTIONS=--require=./x.cjs && node a.js', {
    breakpoints: ['add.js:3'],
  });
  expect([where(stop), stop.data.output]).toEqual(['breakpoint add.js:3', 'preloaded\n']);
  expect((await control()).data.exit).toEqual({ code: 0 });
});

test('under a wrapper, Bun and Deno run as they are, and are said to be unsupported', async () => {
  const { launch, cwd } = await inProject({
    'package.json': JSON.stringify({ scripts: { test: 'bun test' } }),
    'bin/bun': '#!/bin/sh\necho "bun ran $1"\n',
    // Deno loads the preloads of NODE_OPTIONS, and names itself in process.versions.
    'as-deno.cjs': lines(
      "process.versions.deno = '2.0.0';",
      'require(process.env.PRELOAD);',
      "console.log('deno ran');",
    ),
    'run.sh': `PRELOAD=$(echo "$NODE_OPTIONS" | cut -d'"' -f2) NODE_OPTIONS= '${process.execPath}' as-deno.cjs\n`,
  });
  const bun = await launch('npm test', { env: { PATH: `${cwd}/bin:${process.env.PATH}` } });
  expect(bun.text).toMatch(/Bun is not supported[^]*bun ran test/);
  const deno = await launch('sh run.sh', { language: 'javascript' });
  expect(deno.text).toMatch(/Deno is not supported[^]*deno ran/);
});
