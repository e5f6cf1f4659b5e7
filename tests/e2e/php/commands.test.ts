import { expect, test } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { needs, PHP } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';

needs(...PHP);

const TEST = `<?php
use PHPUnit\\Framework\\TestCase;
final class CartTest extends TestCase
{
    public function testExpected(): void
    {
        $this->expectException(DivisionByZeroError::class);
        intdiv(1, 0);
    }
    public function testSkipped(): void
    {
        $this->markTestSkipped('later');
    }
    public function testAdds(): void
    {
        $cart = new ArrayObject([2, 2]);
        $this->assertEquals(5, array_sum($cart->getArrayCopy()));
    }
}
`;

test('a failing PHPUnit test stops in its own frame, once', async () => {
  needs('phpunit');
  const { call } = await startServer();
  const cwd = project({ 'tests/CartTest.php': TEST });
  const stop = await call('launch', { command: 'phpunit tests', cwd });
  expect(stop.data.stop).toMatchObject({ function: 'CartTest->testAdds', line: 17 });
  expect(stop.data.stop!.exception!.message).toContain('4 matches expected 5');
  const { data } = await call<{ results: Evaluation[] }>('evaluate', {
    expressions: ['$cart->count()', '$this->getName()'],
  });
  expect(data.results).toMatchObject([{ value: '2' }, { value: '"testAdds"' }]);
  const end = await call('control');
  expect(end.data.exit).toEqual({ code: 1 });
  expect(end.data.output).toContain('Failures: 1, Skipped: 1');
});

test('the built-in web server stops in each request', async () => {
  const { call } = await startServer();
  const cwd = project({ 'index.php': '<?php\n$name = $_GET["name"];\nusleep(1);\necho "hi $name";\n' });
  await call('launch', { command: 'php -S 127.0.0.1:0', cwd, breakpoints: ['index.php:4'], timeout_ms: 200 });
  const address = async () => /http:\/\/[\d.:]+/.exec((await call('output', { since: 0 })).text)?.[0];
  await expect.poll(address).toBeDefined();
  for (const name of ['ann', 'bob']) {
    const response = fetch(`${await address()}/?name=${name}`).then((reply) => reply.text());
    expect(localsOf(await call('control', { action: 'wait' }))).toEqual({ $name: `"${name}"` });
    await call('control', { timeout_ms: 100 });
    expect(await response).toBe(`hi ${name}`);
  }
});

test('follows a child PHP, and says what to install', async () => {
  const { call, attempt } = await startServer();
  const cwd = project({
    tool: '#!/usr/bin/env php\n<?php\npassthru(PHP_BINARY . " child.php");\n',
    'child.php': '<?php\n$n = 7;\necho $n;\n',
  });
  expect(localsOf(await call('launch', { command: './tool', cwd, breakpoints: ['child.php:3'] })).$n).toBe(
    '7',
  );
  expect((await call('control')).data).toMatchObject({ exit: { code: 0 }, output: '7' });
  expect((await attempt('launch', { command: 'php -n child.php', cwd })).text).toMatch(
    /no Xdebug.*install.*xdebug/,
  );
  expect((await attempt('launch', { command: 'php5.1 child.php', cwd })).text).toMatch(
    /not found.*install php/,
  );
  expect((await attempt('launch', { command: 'php nope.php', cwd })).text).toContain('no file nope.php');
});
