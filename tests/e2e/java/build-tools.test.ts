import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import type { Closed } from '../../../src/protocol/results.js';
import { ROOT, TOOLS } from '../../support/environment.js';
import { JAVA, needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { evaluateAll, marked } from './support.js';

needs('linux', ...JAVA, 'mvn', 'gradle');

const CART = 'src/main/java/shop/Cart.java';
const CART_TEST = 'src/test/java/shop/CartTest.java';
const QUICK = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
/** A build takes ten or more seconds of CPU before any test runs, and a busy machine multiplies that. */
const BUILD_MS = 230_000;
vi.setConfig({ testTimeout: 2 * BUILD_MS });

async function shop() {
  // The wrapper that Maven generates downloads Maven; this one only hands over, as that does in the end.
  const mvnw = '#!/bin/sh\nexec mvn "$@"\n';
  const cwd = project('java/junit', { mvnw, 'gradle.properties': `org.gradle.jvmargs=${QUICK}\n` });
  cpSync(path.join(ROOT, 'scripts/setup/java'), cwd, { recursive: true });
  const env = {
    MAVEN_OPTS: `${QUICK} -Dmaven.repo.local=${path.join(TOOLS, 'java/maven-repository')}`,
    GRADLE_USER_HOME: path.join(TOOLS, 'java/gradle-home'),
    GRADLE_OPTS: QUICK,
    SHOP: cwd,
  };
  const server = await startServer();
  return {
    cwd,
    server,
    launch: (command: string, args = {}) =>
      server.call('launch', { command, cwd, env, timeout_ms: BUILD_MS, ...args }),
  };
}

function expectPrints(text: string) {
  for (const printed of ['printed 1001', 'logged 2002']) expect(text).toContain(printed);
}

/** The processes that have inherited this project's SHOP variable. */
function processesOf(cwd: string) {
  const inherits = (pid: number) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'latin1').split('\0').includes(`SHOP=${cwd}`);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').map(Number).filter(inherits);
}

test('mvn test stops at each failure in one call, and not at what a test expects or handles', async () => {
  const { cwd, server, launch } = await shop();
  const failed = await launch('mvn -o test -Dtest=CartTest');
  expect(failed.data.stop).toMatchObject({
    function: 'CartTest.b_totals',
    ...marked(cwd, CART_TEST, 'assert'),
    test: 'shop.CartTest.b_totals',
    exception: { message: 'expected: <10> but was: <7>', expected: '10', actual: '7' },
  });
  expectPrints(failed.text);
  expect(localsOf(failed)).toEqual({ cart: 'Cart{total=7}', expected: '10' });
  const expressions = ['System.getProperty("shop.region")', 'Stream.of(cart).mapToInt(Cart::total).sum()'];
  expect(Object.values(await evaluateAll(server, expressions))).toEqual(['"north"', '7']);

  const thrown = await server.call('control');
  expect(thrown.data.stop).toMatchObject({
    ...marked(cwd, CART, 'refuse'),
    exception: { message: 'quantity -4' },
  });
  const long = await server.call('control');
  expect(long.data.stop?.test).toBe('shop.CartTest.d_labels a long one');
  expect(long.text).toMatch(/expected: .*xleft"\nactual: .*xlift"/);
  const end = await server.call('control');
  expect(end.data).toMatchObject({ state: 'exited', exit: { code: 1 } });
});

test.each(['./mvnw -o test -Dtest=VintageTest', 'mvn -o test -Dtest=VintageTest -DforkCount=0'])(
  '%s stops at a JUnit 4 failure',
  async (command) => {
    const { server, launch } = await shop();
    expect((await launch(command)).data.stop).toMatchObject({
      reason: 'exception',
      function: 'VintageTest.b_totals',
      test: 'shop.VintageTest.b_totals',
      exception: { expected: '1', actual: '0' },
    });
    expect(
      Object.values(await evaluateAll(server, ['Stream.of(new Cart()).map(Cart::total).toList()'])),
    ).toEqual(['List(1) [0]']);
  },
);

test("Gradle's test task is debugged in its forked JVM, and leaves no daemon", async () => {
  const { cwd, server, launch } = await shop();
  const add = marked(cwd, CART, 'add');
  const stop = await launch('gradle --offline --daemon test --tests CartTest', { breakpoints: [add] });
  expect(stop.data.stop).toMatchObject(add);
  expect(localsOf(stop)).toMatchObject({ price: '5', quantity: '2' });
  const failed = await server.call('control');
  expect(failed.data.stop).toMatchObject({ reason: 'exception', ...marked(cwd, CART_TEST, 'assert') });
  expectPrints(failed.text);

  const running = processesOf(cwd);
  expect(running.length).toBeGreaterThan(2);
  expect((await server.call<{ closed: Closed[] }>('close')).data.closed).toMatchObject([{ verified: true }]);
  await expectAllToDie(running);
});
