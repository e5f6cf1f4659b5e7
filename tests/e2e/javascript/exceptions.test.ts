import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { inProject, lines, NODES, where } from './support.js';

describe.each(NODES)('on Node $node', ({ executable, env }) => {
  needs(executable);
  test('only the rejection that nobody handles stops, with its locals, causes and async callers', async () => {
    const { launch, control, values } = await inProject({
      'app.mjs': lines(
        "async function early() { throw new Error('handled later'); }",
        'await early().catch(() => {});',
        "try { JSON.parse('{'); } catch {}",
        'async function load(id) {',
        '  await new Promise((resolve) => setTimeout(resolve));',
        '  const attempt = 2;',
        "  throw new TypeError(`no user ${id}`, { cause: new RangeError('bad id') });",
        '}',
        'async function main() {',
        '  await load(7);',
        '}',
        'main();',
      ),
    });
    const stop = await launch('node app.mjs', { env });
    expect(where(stop)).toBe('exception app.mjs:7');
    expect(stop.data.stop?.exception).toMatchObject({
      type: 'TypeError',
      message: 'no user 7',
      causes: [{ type: 'RangeError', message: 'bad id', line: 7 }],
    });
    expect(localsOf(stop)).toEqual({ id: '7', attempt: '2' });
    expect(stop.data.stack).toContainEqual(expect.objectContaining({ function: 'async main', line: 10 }));
    expect(await values(['id * attempt'])).toEqual(['14']);
    const end = await control();
    expect(end.data.exit).toEqual({ code: 1 });
    expect(end.data.output).toContain('TypeError: no user 7');
    expect(end.data.output).not.toMatch(/debugger|breakwater/i);
  });

  test('an error out of a vm script still ends the program, and a bad import fails the launch', async () => {
    const { launch, attempt, cwd } = await inProject({
      'app.js': "require('node:vm').runInThisContext('null.x');\n",
      'loads.js': "require('./broken.js');\n",
      'broken.js': 'const = ;\n',
      'bad.mjs': "import { nope } from './app.js';\n",
    });
    for (const command of ['node app.js', 'node -e null.x']) {
      const { data } = await launch(command, { env, exceptions: 'none' });
      expect([data.exit, data.output]).toEqual([{ code: 1 }, expect.stringContaining('TypeError')]);
    }
    expect((await attempt('launch', { command: 'node loads.js', cwd, env })).text).toMatch(
      /failed[^]*broken\.js:1/,
    );
    expect((await attempt('launch', { command: 'node bad.mjs', cwd, env })).text).toMatch(/failed[^]*nope/);
  });

  test('a statement that throws counts once at its breakpoint', async () => {
    const { launch } = await inProject({
      'app.js': lines(
        'function raise(error) {',
        '  throw error;',
        '}',
        'function read(box) {',
        '  return box.a.b;',
        '}',
        'for (let i = 0; i < 3; i++) {',
        '  try { raise(i); } catch {}',
        '  try { read({}); } catch {}',
        '}',
      ),
    });
    const breakpoints = [2, 5].map((line) => ({ file: 'app.js', line, record: ['1'] }));
    const { data } = await launch('node app.js', { env, breakpoints });
    expect(data.records?.map(({ hits }) => hits)).toEqual([3, 3]);
  });

  test.each(['js', 'mjs'])(
    'a syntax error in a .%s file fails the launch in Node’s words',
    async (suffix) => {
      const { attempt, cwd } = await inProject({ [`bad.${suffix}`]: 'const a = 1;\nconst b = ;\n' });
      const { text } = await attempt('launch', { command: `node bad.${suffix}`, cwd, env });
      expect(text).toMatch(/failed/);
      expect(text).toContain('SyntaxError');
      expect(text).toContain(`bad.${suffix}:2`);
    },
  );
});

test('an exception 30 frames deep shows the innermost user frame and each call’s arguments', async () => {
  const { launch } = await inProject({
    'deep.js': lines(
      'function dive(depth) {',
      '  const name = `missing-${depth}`;',
      "  if (depth === 30) return require('node:fs').readFileSync(name);",
      '  try { return dive(depth + 1); } catch (error) { throw error; }',
      '}',
      'dive(1);',
    ),
  });
  const stop = await launch('node deep.js');
  expect(where(stop)).toBe('exception deep.js:3');
  expect(stop.data.stop?.exception?.message).toContain('ENOENT');
  expect(stop.text).not.toContain('details');
  expect(localsOf(stop)).toEqual({ depth: '30', name: "'missing-30'" });
  expect(stop.data.stack?.filter((frame) => !frame.library)[1]?.args).toBe('depth=29');
});

test("an error's own fields are in the report and the explanation, as they are in Node's", async () => {
  const { launch, call } = await inProject({
    'app.js':
      "throw Object.assign(new Error('refused', { cause: new URIError('b' + 'ad') }), { status: 400 + 3, body: { retry: !1 } });\n",
  });
  const details = 'details:\n| status: 403\n| body: { retry: false }\n';
  expect((await launch('node app.js')).text).toContain(details);
  expect((await call('explain')).text).toContain(`${details}| caused by URIError: bad\n`);
});

test('the top of an ES module, a thrown string and a stack overflow all stop', async () => {
  const { launch } = await inProject({
    'top.mjs': 'const d = {};\nd.q.r;\n',
    'text.js': "const why = 'bored';\nPromise.reject(why);\n",
    'overflow.js': 'function again(n) {\n  return again(n + 1) + 1;\n}\nagain(0);\n',
  });
  const top = await launch('node top.mjs');
  expect([where(top), localsOf(top)]).toEqual(['exception top.mjs:2', { d: '{}' }]);
  const text = await launch('node text.js');
  expect([where(text), text.data.stop?.exception?.message]).toEqual(['exception text.js:2', "'bored'"]);
  const overflow = await launch('node overflow.js');
  expect(overflow.data.stop).toMatchObject({ function: 'again', exception: { type: 'RangeError' } });
});

test('a handled error stops only with exceptions: all, and none lets a crash through', async () => {
  const { launch } = await inProject({
    'app.js': lines(
      "try { require('not-there'); } catch {}",
      "try { JSON.parse('{'); } catch {}",
      "process.once('uncaughtException', () => process.exit(4));",
      "throw new Error('taken care of');",
    ),
    'crash.js': 'null.x;\n',
  });
  expect((await launch('node app.js')).data.exit).toEqual({ code: 4 });
  expect((await launch('node crash.js', { exceptions: 'none' })).data.exit).toEqual({ code: 1 });
  expect(where(await launch('node app.js', { exceptions: 'all' }))).toBe('exception app.js:2');
});

test('a program that throws as a habit finishes, and its crash still stops', async () => {
  const { launch } = await inProject({
    'app.js': lines(
      'for (let i = 0; i < 50000; i++) try { throw i; } catch {}',
      'const last = {};',
      'last.x.y;',
    ),
  });
  const stop = await launch('node app.js');
  expect([where(stop), localsOf(stop)]).toEqual(['exception app.js:3', { last: '{}' }]);
});

test('throws that a package drops leave the allowance for a failure, whose variables are kept', async () => {
  const { launch } = await inProject({
    'lib/node_modules/checks/index.js': lines(
      'exports.isMap = function isMap(value) { try { Map.prototype.has.call(value); return true; } catch (e) { return false; } };',
      'exports.attempt = function attempt(value) { try { return value.a.b; } catch (error) { return error; } };',
    ),
    'app.js': lines(
      "const { isMap, attempt } = require('./lib/node_modules/checks');",
      'function check(round) { return attempt({}); }',
      'const errors = [1, 2, 3, 4].map((round) => { for (let i = 0; i < 500; i++) isMap(i); return check(round); });',
      'throw errors[3];',
    ),
  });
  const stop = await launch('node app.js');
  expect([where(stop), localsOf(stop)]).toEqual(['exception app.js:2', { round: '4' }]);
});

test('an error that assert.throws has taken keeps its first throw, for when it proves a failure later', async () => {
  const { launch } = await inProject({
    'app.js': lines(
      'function connect(url) { throw new RangeError(url); }',
      'let failure;',
      'function get(url) { try { if (!failure) connect(url); } catch (error) { failure = error; } throw failure; }',
      "for (const call of [connect, connect, get]) require('node:assert').throws(() => call('first'));",
      "get('second');",
    ),
  });
  const stop = await launch('node app.js');
  expect([where(stop), localsOf(stop)]).toEqual(['exception app.js:1', { url: "'first'" }]);
});

test('a rejection from Node itself stops at the await, and says that its variables are gone', async () => {
  const { launch } = await inProject({
    'app.js': lines(
      'async function read(name) {',
      "  await require('node:fs/promises').readFile(name);",
      '}',
      "read('absent');",
    ),
  });
  const stop = await launch('node app.js');
  expect(where(stop)).toBe('exception app.js:2');
  expect(stop.text).toContain('set a breakpoint on its line');
});

test('a missing script or runner is refused with the next step', async () => {
  const { attempt, cwd } = await inProject({});
  expect(await attempt('launch', { command: 'node nope.js', cwd })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/nope\.js does not exist/),
  });
  expect((await attempt('launch', { command: 'nodemon app.js', cwd })).text).toContain('npm install');
});
