// A report of a failure or a hang holds what one needs to act on it.
import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { inProject, inProjectWith, LIBRARIES, lines, NEWEST_MODULES, NODES, where } from './support.js';

const LOCKS = lines(
  'const waiting = [];',
  'const acquire = () => new Promise((resolve) => waiting.push(resolve) === 1 && resolve());',
  'async function inner() { await acquire(); }',
  'async function outer() { await acquire(); await inner(); }',
  "if (process.argv[2] === 'hang') setInterval(() => console.log('tick'), 50);",
  "if (process.argv[2] === 'exit') setTimeout(() => process.exit());",
  "outer().then(() => console.log('done'));",
);

describe.each(NODES)('on Node $node', ({ node, env, executable }) => {
  needs(executable);

  test('each cause comes with its frames and their variables', async () => {
    const { launch, values } = await inProject({
      'app.js': lines(
        'function lookUp(table, key) {',
        '  return table[key].id;',
        '}',
        'function attempt(key) { try { lookUp({}, key); } catch (error) { return error; } }',
        "throw new Error('cannot load', { cause: new AggregateError(['a', 'b'].map(attempt), 'both failed') });",
      ),
    });
    const stop = await launch('node app.js', { env });
    const [group, first, second] = stop.data.stop?.exception?.causes ?? [];
    expect([group?.message, first?.line, second?.line]).toEqual(['both failed', 2, 2]);
    expect(stop.text).toContain("key='a'");
    expect(second?.stack?.slice(0, 2).map((frame) => frame.function)).toEqual(['lookUp', 'attempt']);
    expect(await values(['key'], { frame: second?.stack?.[0]?.index })).toEqual(["'b'"]);
  });

  test('awaits that never finish are named, in a hang and at an exit that hides them', async () => {
    const { launch, control, call } = await inProject({ 'a.js': LOCKS });
    const silent = await launch('node a.js', { env });
    expect(silent.data.exit).toEqual({ code: 0 });
    expect(silent.text).toContain('never finished: await in inner, a.js:3; await in outer, a.js:4.');
    expect((await launch('node a.js exit', { env })).text).not.toContain('await');

    await launch('node a.js hang', { env, timeout_ms: 0 });
    await expect.poll(async () => (await call('output', { since: 0 })).text).toContain('tick');
    expect((await control('pause')).data.pending).toEqual([
      'await in inner, a.js:3',
      'await in outer, a.js:4',
      'timer (setTimeout or setInterval)',
    ]);
  });

  test('a full heap is named, and stops with the variables that fill it', async () => {
    const { launch } = await inProject({
      'a.js': lines(
        'function grow(kept) {',
        '  for (;;) kept.push(new Array(1000).fill(0));',
        '}',
        'grow([]);',
      ),
    });
    const stop = await launch('node --max-old-space-size=30 a.js', {
      env,
      timeout_ms: 200_000,
    });
    expect(stop.text).toContain('heap out of memory');
    // Its V8 does not pause for this.
    if (Number(node) >= 24) return;
    expect([where(stop), localsOf(stop).kept]).toEqual([
      'exception a.js:2',
      expect.stringMatching(/^Array\(\d{4}/),
    ]);
  });
});

test("no report shows the agent's own variable or frames", async () => {
  const { launch, call } = await inProject({
    'a.js': lines('const kept = 1;', '(() => { debugger; return kept; })();'),
    // No frame of the project's rejects, so the frames are read from the error's text.
    'b.js': lines(
      "const error = require('node:vm').runInThisContext('new Error(`no`)');",
      "require('node:util').promisify((done) => setImmediate(done, error))();",
    ),
  });
  const full = await launch(
    `node --max-old-space-size=16 -e "const kept = []; for (;;) kept.push(new Array(10000).fill(0))"`,
    { timeout_ms: 200_000 },
  );
  expect([full.text.includes('heap out of memory'), full.text.includes('__breakwater')]).toEqual([
    true,
    false,
  ]);
  await call('close');
  await launch('node a.js');
  const { text } = await call('inspect', { what: 'globals' });
  expect([text.includes('kept'), text.includes('__breakwater')]).toEqual([true, false]);
  await call('close');
  expect(where(await launch('node b.js', { adapter_options: { asyncStacks: false } }))).toBe(
    'exception b.js:1',
  );
  const stack = await call('inspect', { what: 'stack', start: 0, count: 20 });
  expect([stack.text.includes('node:vm'), stack.text.includes('breakwater-agent')]).toEqual([true, false]);
});

test('after a burst of awaits, a crash has its async callers, and a breakpoint has the call that set a timer', async () => {
  const { launch } = await inProject({
    'a.js': lines(
      'async function work() {',
      '  for (let i = 0; i < 20000; i++) await i;',
      '  if (!process.argv[2]) null.x;',
      '  setTimeout(() => {',
      '    console.log(1);',
      '  });',
      '}',
      '(async function main() { await work(); })();',
    ),
  });
  const framesOf = async (command: string, breakpoints: string[] = []) =>
    (await launch(command, { breakpoints })).data.stack?.map((frame) => `${frame.function}:${frame.line}`);
  expect(await framesOf('node a.js')).toContain('async main:8');
  expect(await framesOf('node a.js timer', ['a.js:5'])).toContain('async work:4');
});

test('a timeout shows the locals of a loop that never ends', async () => {
  const { launch, control } = await inProject({
    'a.js': lines(
      'function spin(n, i) {',
      '  debugger;',
      '  while (i !== n) {',
      '    i = (i + 2) % 4;',
      '  }',
      '}',
      'spin(7, 0);',
    ),
  });
  await launch('node a.js');
  const busy = await control('continue', { timeout_ms: 300 });
  expect([busy.data.state, localsOf(busy).n]).toEqual(['running', '7']);
});

test('a worker’s prints that wait for its event loop are told at a stop', async () => {
  const { launch } = await inProject({
    'a.js': "new (require('node:worker_threads').Worker)('./w.js');\n",
    'w.js': lines("console.log('one');", "console.log('two');", 'debugger;'),
  });
  expect((await launch('node a.js')).text).toMatch(/held until it runs on.*two/);
});

test('an exception that Express, Fastify or Koa catches is noted, and the server goes on', async () => {
  const { launch } = await inProjectWith(LIBRARIES, {
    'app.js': lines(
      "const app = require('express')().set('env', 'test'), fastify = require('fastify')(), koa = new (require('koa'))();",
      'function price(item) { return item.cost.net; }',
      "app.get('/handled', (req, res) => res.send(price({})), (error, req, res, next) => res.sendStatus(500));",
      "app.get('/later', async () => { await null; throw new RangeError('later'); });",
      "app.get('/refused', () => { throw Object.assign(new Error('refused'), { status: 403 }); });",
      "app.get('/own', (req, res) => { try { throw new Error('own'); } catch { res.end(); } });",
      "fastify.get('/', async () => { throw new Error('in fastify'); });",
      "koa.use(() => { throw new Error('in koa'); }).silent = true;",
      "const listen = (on) => new Promise((resolve) => on.listen(0, '127.0.0.1', function () { resolve(this.address().port); }));",
      'const get = async (port, path) => console.log((await fetch(`http://127.0.0.1:${port}/${path}`)).status);',
      'listen(app).then(async (port) => {',
      "  for (const path of ['handled', 'later', 'refused', 'own']) await get(port, path);",
      "  await fastify.inject('/');",
      "  await get(await listen(koa), '');",
      '  process.exit();',
      '});',
    ),
  });
  const { data } = await launch('node app.js', { timeout_ms: 200_000 });
  expect([data.exit, data.output]).toEqual([{ code: 0 }, lines('500', '500', '403', '200', '500')]);
  expect(data.notes).toEqual([
    expect.stringMatching(/^Express caught TypeError: .*from price, app\.js:2/),
    expect.stringMatching(/^Express caught RangeError: later.*app\.js:4/),
    expect.stringMatching(/^Fastify caught Error: in fastify.*app\.js:7/),
    expect.stringMatching(/^Koa caught Error: in koa.*app\.js:8/),
  ]);
});

test.for([
  { title: 'ava 7', modules: LIBRARIES, ...NODES[0]! },
  { title: 'ava 8', modules: NEWEST_MODULES, ...NODES[2]! },
])(
  '$title stops in the chosen test, and at each failure with its prints',
  async ({ modules, executable, env }) => {
    needs(executable);
    const { launch, control } = await inProjectWith(modules, {
      'package.json': '{}',
      'b.test.mjs': lines("import test from 'ava';", "test.todo('runs nothing');"),
      'a.test.mjs': lines(
        "import test from 'ava';",
        'const count = (items) => items.length;',
        "test('passes', (t) => t.is(count([]), 0));",
        "test.failing('is known to fail', (t) => t.fail());",
        "test('adds', (t) => {",
        '  const got = count([1]);',
        "  console.log('printed'); console.log('printed too'); t.log('logged');",
        '  t.deepEqual({ got }, { got: 2 });',
        '});',
        "test('throws', async (t) => { const box = await count([1, 2]); box.a.b; });",
      ),
    });
    const breakpoints = [{ function: 'count', record: ['items'] }];
    const first = await launch('ava', { env, breakpoints, test: 'passes', timeout_ms: 200_000 });
    expect([where(first), first.data.stop?.test, first.data.records?.[0]?.hits]).toEqual([
      'exception a.test.mjs:8',
      'adds',
      1,
    ]);
    expect(first.text).toMatch(/- +got: 1,\n.*\+ +got: 2,[^]*locals: got=1\n[^]*printed too[^]*logged/);
    const second = await control();
    expect([where(second), localsOf(second).box]).toEqual(['exception a.test.mjs:10', '2']);
    const end = await control();
    expect(end.data.exit).toEqual({ code: 1 });
    expect(first.text + second.text + end.text).not.toContain('could not hook');
  },
);

test('under Vitest, step_in passes getters and the runner by, and a test that hangs says where', async () => {
  const { launch, control } = await inProject({
    'cart.ts': lines(
      'export const RATE = 2, notCallable: any = 5;',
      'export function total(n: number) {',
      '  return n * RATE;',
      '}',
    ),
    'a.test.ts': lines(
      "import { expect, it } from 'vitest'; import { notCallable, RATE, total } from './cart';",
      "it('steps', ({ task }) => {",
      '  const twice = 2 * RATE;',
      '  expect(twice).toBe(4);',
      '  const got = total(1);',
      '  notCallable(got);',
      '});',
      "it('hangs', async () => {",
      '  await new Promise(() => {});',
      '}, 100);',
    ),
  });
  await launch('vitest run', { breakpoints: ['a.test.ts:3'] });
  for (const place of ['a.test.ts:4', 'a.test.ts:5', 'cart.ts:3'])
    expect(where(await control('step_in'))).toBe(`step ${place}`);
  const failure = await control();
  expect(failure.text).toContain('TypeError: notCallable is not a function');
  expect(failure.text).toContain('locals: twice=4  got=2\n');
  expect((await control()).text).toMatch(/Still waiting when hangs failed: await in \S+, a\.test\.ts:9/);
});
