import { expect, test } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { needs, PHP } from '../../support/needs.js';
import { localsOf, project, startServer, type Server } from '../../support/server.js';

needs(...PHP);

const CART = `<?php
namespace Shop;
enum Size { case Small; }
class Cart
{
    public Size $size = Size::Small;
    public function __construct(private array $items) {}
    public function total(int $discount = 1): int
    {
        $sum = array_sum($this->items);
        return $sum - $discount;
    }
}
$big = range(1, 100000);
$cart = new Cart(['é' => 2, 'b' => 3]);
echo $cart->total(), "\\n";
sleep(600);
echo "woke";
`;

const evaluator = (call: Server['call']) => async (args: Record<string, unknown>) =>
  (await call<{ results: Evaluation[] }>('evaluate', args)).data.results;

test('stops in a method, evaluates in any frame, and pauses a sleep without ending it', async () => {
  const { call } = await startServer();
  const evaluate = evaluator(call);
  const cwd = project({ 'cart.php': CART });
  const stop = await call('launch', { command: 'php cart.php', cwd, breakpoints: [{ function: 'total' }] });
  expect(stop.data.stop).toMatchObject({ function: 'Shop\\Cart->total', line: 10 });
  expect(localsOf(stop)).toEqual({
    $discount: '1',
    $this: 'Cart {size: Size::Small, items: ["é" => 2, "b" => 3]}',
  });
  expect((await call('control', { action: 'next' })).data.stop?.line).toBe(11);

  const [endless] = await evaluate({ expressions: ['while (true) {}'], timeout_ms: 500 });
  expect(endless!.error).toMatch(/interrupted/);
  expect(
    await evaluate({ expressions: ['$sum = 50', '$nope', '1 +', 'Size::Small', '$this->items["b"]'] }),
  ).toMatchObject([
    { value: '50' },
    { error: 'Warning: Undefined variable $nope' },
    { error: expect.stringMatching(/^ParseError/) },
    { value: 'Size::Small' },
    { value: '3' },
  ]);
  const [page] = await evaluate({ expressions: ['$big'], frame: 1, depth: 1, start: 501, count: 2 });
  expect(page).toMatchObject({ total: 100_000, children: [{ value: '502' }, { value: '503' }] });

  expect((await call('control', { action: 'step_out' })).data.stop).toMatchObject({
    line: 16,
    returned: '49',
  });
  await call('control', { run_to: 'cart.php:17' });
  const running = await call('control', { action: 'next', timeout_ms: 500 });
  expect(running.data.state).toBe('running');
  expect(running.text).toContain('cart.php:17');
  expect((await call('control', { action: 'pause' })).data.stop).toMatchObject({ reason: 'pause', line: 17 });
  expect((await call('control', { timeout_ms: 500 })).data.state).toBe('running');
});

test('pauses a busy script, and takes a breakpoint while it runs', async () => {
  const { call } = await startServer();
  const cwd = project({ 'spin.php': '<?php\n$n = 0;\necho "up";\nwhile (true) {\n  $n++;\n}\n' });
  const breakpoints = [{ file: 'spin.php', line: 5, condition: '$n === 2000' }];
  expect(localsOf(await call('launch', { command: 'php spin.php', cwd, breakpoints })).$n).toBe('2000');
  await call('breakpoints', { clear: true });
  expect((await call('control', { timeout_ms: 300 })).data.state).toBe('running');
  expect((await call('control', { action: 'wait', breakpoints: ['spin.php:5'] })).data.stop?.line).toBe(5);
  await call('breakpoints', { clear: true });
  await call('control', { timeout_ms: 300 });
  expect(Number(localsOf(await call('control', { action: 'pause' })).$n)).toBeGreaterThan(0);
});

test('stops for uncaught exceptions and fatal errors, but not for caught ones or warnings', async () => {
  const { call, attempt } = await startServer();
  const cwd = project({
    'main.php': `<?php
namespace App;
use LogicException as Mistake;
function parse(string $text): void {
    throw $text === 'x' ? new \\DomainException('first') : new \\RuntimeException('second');
}
echo $undefined;
foreach (['x', 'y'] as $text) {
    try {
        parse($text);
    } catch (\\TypeError | Mistake) {
    }
}
`,
    'fatal.php': '<?php\nfunction fill($size) {\n  return str_repeat("x", $size);\n}\nfill(1 << 30);\n',
    'broken.php': '<?php\necho 1 +;\n',
  });
  const stop = await call('launch', { command: 'php main.php', cwd });
  expect(stop.data.stop).toMatchObject({
    line: 5,
    exception: { type: 'RuntimeException', message: 'second' },
  });
  expect(localsOf(stop)).toEqual({ $text: '"y"' });
  expect((await call('control')).data.exit).toEqual({ code: 255 });

  const all = await call('launch', { command: 'php main.php', cwd, exceptions: 'all' });
  expect(all.data.stop?.exception?.message).toBe('first');
  await call('close');

  const fatal = await call('launch', { command: 'php -d memory_limit=32M fatal.php', cwd });
  expect(fatal.data.stop).toMatchObject({ line: 3, exception: { type: 'Fatal error' } });
  expect(localsOf(fatal).$size).toBe(String(1 << 30));
  await call('close');

  expect((await attempt('launch', { command: 'php broken.php', cwd })).text).toMatch(/Parse error.*line 2/);
});
