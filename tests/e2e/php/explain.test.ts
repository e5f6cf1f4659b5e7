import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import type { Explanation } from '../../../src/protocol/history.js';
import { needs, PHP } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';

needs(...PHP);

test('phpunit: the first suspect is the faulty method, and origin leads to it', async () => {
  needs('phpunit');
  const { call } = await startServer();
  const { data, text } = await call<Explanation>('explain', {
    command: 'phpunit tests',
    cwd: project('php/shop'),
  });
  expect(data.tests).toEqual({ passed: 3, failed: 1 });
  expect(text).toContain('CartTest::testTotal with data set #1 failed at tests/CartTest.php:40');
  expect(data.suspects?.[0]).toMatchObject({ function: 'Cart::discount', line: 29 });
  expect(text).toContain('Cart::discount($amount=100, $tier="gold") -> 2');
  expect(data.output).toBe('checking gold\n');
  expect(text).not.toContain('note:');
  const origin = await call('history', { origin: '$due' });
  expect(origin.text).toMatch(/set \$off=2.*\n.*Cart::discount src\/Cart.php:29 returned 2/);
});

const SYNTAX = `<?php
class Loud { function __get($name) { echo "get\\n"; } function __toString(): string { echo "text\\n"; return ''; } }
function pairs(array $words) {
    foreach ($words as $at => $word) yield $at => strtoupper($word);
    yield from [9 => 'last'];
}
function &first(array &$items) { return $items[0]; }
function maker() { return function (): int { return 1; }; }
function sorted(array $items, Loud $loud) {
    sort($items);
    $loud->anything;
    if (!$items) if ($loud) echo 'a'; else echo 'b'; else echo 'c';
    for ($i = 0; $i < 2; $i++): ?>[<?= $i ?>]<?php endfor;
    do $i--; while ($i);
    try { intdiv(1, $i); } catch (Error $error) { echo implode(array_keys(get_defined_vars())); }
    return $items;
}
foreach (pairs(['x', 'y']) as $key => $value) echo $key, $value;
$items = sorted([3, 1, 2], new Loud());
$head = &first($items);
$head = (maker())() + (include 'lib/part.php') + (include_once 'lib/part.php');
echo implode($items), basename(__FILE__), __LINE__, count(debug_backtrace());
`;

test('rewritten code means what the original does, and shows values without running their methods', async () => {
  const { call } = await startServer();
  const cwd = project({
    'main.php': SYNTAX,
    'lib/part.php': '<?php\r\necho basename(__DIR__);\r\nreturn 5;\r\n',
  });
  const { data } = await call<Explanation>('explain', { command: 'php main.php', cwd });
  expect(data.output).toBe(execFileSync('php', ['main.php'], { cwd, encoding: 'utf8' }));
  const { text } = await call('history', { start: 0 });
  expect(text).toContain('sorted($items=[3, 1, 2], $loud=Loud {}) -> [1, 2, 3]');
  expect(text).toMatch(/pairs\(.*"X", "Y"/);
  expect((await call('history', { line: 'main.php:10' })).text).toContain('set $items=[1, 2, 3]');
  expect((await call('history', { line: 'main.php:15' })).text).toContain('raised DivisionByZeroError');
});

test('an old text is not shown for an object changed through an alias, or for an entry that is missing', async () => {
  const source = `<?php
function main($prices, $cart) {
    $items = $cart->items;
    $items->count = 3;
    $copy = $cart;
    foreach (['a', 'b'] as $key) {
        $price = $prices[$key] ?? throw new Exception('none');
    }
}
main(['a' => 1], (object) ['items' => new stdClass()]);
`;
  const { call } = await startServer();
  const { text } = await call('explain', { command: 'php app.php', cwd: project({ 'app.php': source }) });
  expect(text).toContain('failed at app.php:7');
  expect(text).not.toContain('$prices[$key]=1');
  expect((await call('history', { line: 'app.php:5' })).text).toMatch(/read \$cart=[^;]*count: 3/);
});
