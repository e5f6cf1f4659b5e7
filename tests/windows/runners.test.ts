import path from 'node:path';
import { expect, test } from 'vitest';
import type { Explanation, History } from '../../src/protocol/history.js';
import { TOOLS } from '../support/environment.js';
import { localsOf, project, startServer, type Server } from '../support/server.js';
import { expectCleanClose, PYTHON_ROOT, pythonProject, valuesOf } from './support.js';

const PYTEST = `from cart import Cart


def total_of(sku, qty):
    cart = Cart()
    cart.add(sku, qty)
    return cart.total()


def test_few():
    assert total_of("A1", 2) == 19


def test_many():
    assert total_of("B7", 20) == 81


def test_thirteen():
    print("checking ✓")
    total = total_of("B7", 13)
    assert total == 52.65
`;

/** The two fixtures have the same bug: `rate(13)` is 0. */
async function stepThroughRate(server: Server, file: string) {
  const { call } = server;
  await call('breakpoints', { add: [{ function: 'rate', condition: 'qty == 13' }] });
  const entered = await call('control', { action: 'restart' });
  expect(entered.data.stop, entered.text).toMatchObject({ reason: 'breakpoint', file, line: 5 });
  const stepped = await call('control', { action: 'next' });
  expect(stepped.data.stop).toMatchObject({ reason: 'step', file });
  expect(await valuesOf(server, 'qty + 1')).toEqual(['14']);
}

async function expectExplanation({ call }: Server, command: string, cwd: string, name: string) {
  const { text } = await call<Explanation>('explain', { command, cwd });
  expect(text).toContain(`1. rate, ${name}:`);
  const { data } = await call<History>('history', { function: 'rate' });
  expect(data.calls).toMatchObject([{ file: path.join(cwd, name), arguments: { qty: '13' }, returned: '0' }]);
  await call('close');
}

test('pytest in a virtual environment stops at a failure, steps, evaluates, explains and closes', async () => {
  const cwd = pythonProject('explain/python', { 'test_cart.py': PYTEST });
  const server = await startServer();
  const command = 'pytest test_cart.py';
  const failure = await server.call('launch', { command, cwd });
  expect(failure.data.stop, failure.text).toMatchObject({
    reason: 'exception',
    test: expect.stringContaining('test_thirteen'),
    file: path.join(cwd, 'test_cart.py'),
    line: 21,
  });
  expect(localsOf(failure)).toEqual({ total: '58.5' });
  expect(failure.text).toContain('checking ✓');
  expect(failure.text).not.toMatch(/__main__|\\r/);
  const [prefix] = await valuesOf(server, '__import__("sys").prefix.replace("\\\\", "/")');
  expect(prefix).toContain(`${PYTHON_ROOT.replace('\\', '/')}/.venv`);

  await stepThroughRate(server, path.join(cwd, 'pricing.py'));
  await expectCleanClose(server, Number(await valuesOf(server, '__import__("os").getpid()')));
  await expectExplanation(server, command, cwd, 'pricing.py');
});

test('npm test stops at a failure, steps, evaluates, explains and closes', async () => {
  const cwd = project('explain/javascript', {
    'package.json': '{"scripts": {"test": "node --test cart.test.js"}}',
  });
  const server = await startServer();
  const failure = await server.call('launch', { command: 'npm test', cwd });
  expect(failure.data.stop, failure.text).toMatchObject({
    reason: 'exception',
    test: 'test_added_twice',
    file: path.join(cwd, 'cart.test.js'),
    line: 19,
  });
  expect(await valuesOf(server, 'cart.total()')).toEqual(['58.5']);

  await stepThroughRate(server, path.join(cwd, 'pricing.js'));
  await expectCleanClose(server, Number(await valuesOf(server, 'process.pid')));
  await expectExplanation(server, 'npm test', cwd, 'pricing.js');
});

test.for([
  { name: 'jest', script: 'jest/bin/jest.js', args: 'jest.test' },
  { name: 'mocha', script: 'mocha/bin/mocha.js', args: 'mocha.cjs' },
])('$name runs from its .cmd file, and stops at a failure', async ({ name, script, args }) => {
  // npm's own has a `goto` that Wine's cmd.exe does not get past.
  const shim = `@node "%MODULES%\\${script}" %*\r\n`;
  const cwd = project('failing-tests', { [`node_modules/.bin/${name}.cmd`]: shim });
  const env = { MODULES: path.join(TOOLS, 'javascript/node_modules') };
  const { call } = await startServer();
  const { data, text } = await call('launch', { command: `${name} ${args}`, cwd, env });
  expect(data.stop, text).toMatchObject({ reason: 'exception', test: expect.stringContaining('total') });
  for (const fact of [/\b4861\b/, /\b5403\b/, /printed 1001/]) expect(text).toMatch(fact);
});
