import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { inProject, lines, NODES, where } from './support.js';

describe.each(NODES)('on Node $node', ({ executable, env }) => {
  needs(executable);
  test('next keeps to its function over loads, caught exceptions and awaits', async () => {
    const { launch, control } = await inProject({
      'lib.js': 'exports.unused = () => {\n  return 1;\n};\n',
      'app.js': lines(
        "function careful() { try { null.x; } catch { return 'ok'; } }",
        "async function failing() { await new Promise((r) => setTimeout(r)); throw new Error('no'); }",
        'async function main() {',
        "  require('./lib.js');",
        '  const a = careful(); const b = 2;',
        '  await failing().catch(() => {});',
        '  await new Promise((resolve) => setTimeout(resolve));',
        '  return a + b;',
        '}',
        'main().then(console.log);',
      ),
    });
    await launch('node app.js', { env, breakpoints: ['app.js:4', 'lib.js:2'] });
    for (const line of [5, 6, 7, 8]) expect(where(await control('next'))).toBe(`step app.js:${line}`);
  });

  test('a step over a call that throws ends in the handler', async () => {
    const calls = [
      'fail()',
      'tidily()',
      "require('./missing')",
      '[1].forEach(fail)',
      'await rejects()',
      'await later()',
      'await Promise.reject(1)',
      'stubbornly()',
    ];
    const head = [
      "function fail() { throw new Error('no'); }",
      'function tidily() { try { fail(); } finally { fail.tidied = true; } }',
      'function stubbornly() { for (let n = 0; n < 30; n++) try { fail(); } catch {} fail(); }',
      'async function rejects() { fail(); }',
      'async function later() { await null; tidily(); }',
      '(async () => {',
    ];
    const { launch, control } = await inProject({
      'app.js': lines(
        ...head,
        ...calls.flatMap((call) => [`  try { ${call};`, '  } catch { fail.caught = true; }']),
        '  rejects().catch(() => {});',
        '  fail.done = true;',
        '})();',
      ),
    });
    const first = head.length + 1;
    await launch('node app.js', { env, breakpoints: [`app.js:${first}`] });
    for (let line = first + 1; line <= first + 2 * calls.length + 1; line++)
      expect(where(await control('next'))).toBe(`step app.js:${line}`);
  });

  test('a step that leaves its function by an exception ends in the caller’s handler', async () => {
    const { launch, control } = await inProject({
      'app.js': lines(
        'function fail(tidy) {',
        "  if (!tidy) throw new Error('no');",
        '  try { fail(); } finally {',
        '    fail.tidied = true;',
        '  }',
        '}',
        'for (const tidy of [false, true, true]) {',
        '  try { fail(tidy); } catch {',
        '    fail.caught = true;',
        '  }',
        '}',
      ),
    });
    await launch('node app.js', { env, breakpoints: [{ file: 'app.js', line: 2, hit: '1' }] });
    expect(where(await control('step_out'))).toBe('step app.js:9');
    await control('continue', { run_to: 'app.js:3' });
    expect(where(await control('step_out'))).toBe('step app.js:9');
    await control('continue', { run_to: 'app.js:4' });
    expect(where(await control('next'))).toBe('step app.js:9');
  });

  test('each step shows its own locals, and a later look shows what was changed since', async () => {
    const { launch, control, values, call } = await inProject({
      'app.js': lines(
        'function main(n, seen) {',
        '  n += 1;',
        '  seen.push(n); n *= -0;',
        '  n = seen.length;',
        '  n += 10;',
        '  return n;',
        '}',
        'main(1, []);',
      ),
    });
    await launch('node app.js', { env, breakpoints: ['app.js:2'] });
    expect(localsOf(await control('next'))).toEqual({ n: '2', seen: '[]' });
    expect(localsOf(await control('next'))).toEqual({ n: '-0', seen: '[2]' });
    await values(['seen.push(7)']);
    expect((await call('inspect', { what: 'locals' })).text).toContain('[2, 7]');
    expect(localsOf(await control('next', { count: 2 }))).toEqual({ n: '12', seen: '[2, 7]' });
  });

  test('step_in reaches a package and a callback, but never Node’s own code', async () => {
    const { launch, control } = await inProject({
      'app.js': lines(
        "const ms = require('ms'), bus = new (require('node:events'))();",
        "bus.on('go', (n) => {",
        '  bus.last = n;',
        '});',
        "const span = ms('2h');",
        "require('node:path').join('a', 'b');",
        "bus.emit('go', span);",
      ),
    });
    await launch('node app.js', { env, breakpoints: ['app.js:5'] });
    const inside = await control('step_in');
    expect(inside.data.stop?.file).toMatch(/node_modules\/ms\/index\.js$/);
    expect(localsOf(inside).val).toBe("'2h'");
    const out = await control('step_out');
    expect(out.data.stop).toMatchObject({ returned: '7200000', file: expect.stringMatching(/app\.js$/) });
    await control('continue', { run_to: 'app.js:7' });
    expect(where(await control('step_in'))).toBe('step app.js:3');
  });
});

test('a step at the top of a module outlasts many throws', async () => {
  const { launch, control } = await inProject({
    'app.js': lines(
      "function fail() { throw new Error('no'); }",
      'function careful() { for (let n = 0; n < 30; n++) try { fail(); } catch {} }',
      'for (const turn of [1, 2])',
      '  careful();',
    ),
  });
  await launch('node app.js', { breakpoints: ['app.js:4'] });
  expect(where(await control('next'))).toBe('step app.js:3');
});

test('step_out of a recursion by an exception ends in the call that catches it', async () => {
  const { launch, control } = await inProject({
    'app.js': lines(
      'function down(n) {',
      "  if (n === 0) throw new Error('no');",
      '  try { down(n - 1); } catch {',
      '    down.caught = n;',
      '  }',
      '}',
      'down(2);',
    ),
  });
  await launch('node app.js', { breakpoints: [{ file: 'app.js', line: 2, hit: '3' }] });
  const out = await control('step_out');
  expect([where(out), localsOf(out).n]).toEqual(['step app.js:4', '1']);
});

test('step_out of a recursion gives this call’s result', async () => {
  const { launch, control } = await inProject({
    'app.js': lines(
      'function fib(n) {',
      '  if (n < 2) return n;',
      '  return fib(n - 1) + fib(n - 2);',
      '}',
      'console.log(fib(12));',
    ),
  });
  await launch('node app.js', { breakpoints: [{ function: 'fib', hit: '2' }] });
  const out = await control('step_out');
  expect([out.data.stop?.returned, localsOf(out).n]).toEqual(['89', '12']);
});

test('the call that set a timer is in the stack, unless asyncStacks is off', async () => {
  const { launch } = await inProject({
    'app.js': lines('function later() {', '  setTimeout(() => {', '    debugger;', '  });', '}', 'later();'),
  });
  expect((await launch('node app.js')).text).toContain('async later');
  const plain = await launch('node app.js', { adapter_options: { asyncStacks: false } });
  expect([where(plain), plain.text.includes('async later')]).toEqual(['breakpoint app.js:3', false]);
});

test('a step outlasts the samples taken meanwhile, which show a parent that is blocked on its child', async () => {
  const { launch, control, cwd } = await inProject({
    'app.js': lines(
      "const { existsSync } = require('node:fs');",
      'async function main() {',
      "  await new Promise((go) => setInterval(() => existsSync('go') && go(), 10));",
      "  require('node:child_process').execSync('node busy.js');",
      '}',
      'main();',
    ),
    'busy.js': 'while (true);\n',
  });
  await launch('node app.js', { breakpoints: ['app.js:3'] });
  expect((await control('next', { timeout_ms: 200 })).data.state).toBe('running');
  writeFileSync(path.join(cwd, 'go'), '');
  expect(where(await control('wait'))).toBe('step app.js:4');
  const places = async () =>
    (await control('continue', { timeout_ms: 200 })).data.threads?.map(({ source }) => source);
  await expect.poll(places).toEqual(['while (true);', expect.stringContaining('execSync')]);
});

test('a breakpoint in a package stops there', async () => {
  const { launch } = await inProject({ 'app.js': "require('ms')('3d');\n" });
  const stop = await launch('node app.js', {
    breakpoints: [{ function: 'parse', file: 'node_modules/ms/index.js' }],
  });
  expect(stop.data.stop?.function).toBe('parse');
  expect(localsOf(stop).str).toBe("'3d'");
  expect(stop.text).toContain('str = String(str)');
});

test.each(['js', 'mjs'])('stop_on_entry stops at the first statement of a .%s file', async (suffix) => {
  const { launch } = await inProject({
    [`app.${suffix}`]: "'use strict';\nfunction f() {\n  return 1;\n}\nf();\n",
  });
  expect(where(await launch(`node app.${suffix}`, { stop_on_entry: true }))).toBe(`entry app.${suffix}:5`);
});

test('breakpoints bind through spaces, accents and symlinks, move off comments, and tell of files never loaded', async () => {
  const { launch, control, cwd } = await inProject({
    'mes données #1/é.mjs': "import './é.cjs';\n// a comment\nconsole.log('esm');\n",
    'mes données #1/é.cjs': "console.log('cjs');\n",
    'unused.js': 'console.log(1);\n',
  });
  mkdirSync(path.join(cwd, 'links'));
  symlinkSync(path.join(cwd, 'mes données #1'), path.join(cwd, 'links/it'));
  const first = await launch('node links/it/é.mjs', {
    breakpoints: ['links/it/é.cjs:1', 'mes données #1/é.mjs:2', 'unused.js:1'],
  });
  expect(where(first)).toBe('breakpoint é.cjs:1');
  const second = await control();
  expect(where(second)).toBe('breakpoint é.mjs:3');
  expect(first.text + second.text).toMatch(/moved/);
  expect((await control()).text).toMatch(/unused\.js:1.*never loaded/);
});

test('pause finds a busy loop, and tells what keeps an idle one alive', async () => {
  const { launch, control, call, values } = await inProject({
    'busy.js': "console.log('up');\nlet n = 0;\nwhile (true) n++;\n",
    'idle.js':
      "require('node:net').createServer().listen(0, '127.0.0.1', () => console.log('up'));\nsetInterval(() => {}, 1e6);\n",
  });
  const start = async (file: string) => {
    let output = (await launch(`node ${file}`, { timeout_ms: 200 })).data.output ?? '';
    while (!output.includes('up')) output += (await control('wait', { timeout_ms: 200 })).data.output ?? '';
  };
  await start('busy.js');
  expect(where(await control('pause'))).toBe('pause busy.js:3');
  await call('close');

  await start('idle.js');
  const idle = await control('pause');
  expect(idle.data.stop?.function).toContain('idle');
  expect(idle.data.pending).toEqual([
    expect.stringMatching(/server listening on 127\.0\.0\.1:\d+/),
    expect.stringMatching(/^timer/),
  ]);
  expect(await values(['1 + 1'])).toEqual(['2']);
});
