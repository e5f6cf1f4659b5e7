import { expect, test } from 'vitest';
import { needs, PHP } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';

needs(...PHP, 'phpunit');

const TESTS = `<?php
function load(string $key) { throw new OutOfBoundsException("no $key"); }
class LongTest extends PHPUnit\\Framework\\TestCase {
    /**
     * @testWith ["left", "lift"]
     */
    function testText($wanted, $got) {
        echo 'printed ', 7 * 143, "\\n";
        [$latin, $other, $day] = ["caf\\xe9", "caf\\xe8", new DateTimeImmutable('2020-01-02 UTC')];
        $this->assertEquals(str_repeat("same line\\n", 200) . $wanted, str_repeat("same line\\n", 200) . $got);
    }
    /**
     * @testWith [1]
     */
    function testCause() {
        try { load('a'); } catch (Exception $error) {
            throw new RuntimeException('wrapped', 0, $error);
        }
    }
}
`;

test("a failure has the test's name and prints, where the two sides differ, and its cause", async () => {
  const { call } = await startServer();
  const failed = await call('launch', {
    command: 'phpunit LongTest.php',
    cwd: project({ 'LongTest.php': TESTS }),
  });
  expect(failed.text).toContain('LongTest::testText with data set #0');
  expect(failed.text).toMatch(/expected.*left[^]*actual.*lift/);
  expect(failed.text).toContain('printed 1001');
  expect(localsOf(failed)).toMatchObject({
    $latin: '"caf\\xe9"',
    $other: '"caf\\xe8"',
    $day: 'DateTimeImmutable(2020-01-02 00:00:00 UTC)',
  });
  const { data } = await call('control');
  expect(data.stop?.exception?.causes).toMatchObject([
    { type: 'OutOfBoundsException', message: 'no a', line: 2 },
  ]);
  expect(data.stop?.exception?.causes?.[0]?.stack?.[0]?.function).toBe('load');
});

test('what PHPUnit checks after the test has returned stops too, and no test stops twice', async () => {
  const source = `<?php
class LateTest extends PHPUnit\\Framework\\TestCase {
    function testMock() { $this->createMock(Countable::class)->expects($this->once())->method('count'); }
    function testNoThrow() { $this->expectException(RuntimeException::class); }
    function testOther() { $this->expectException(RuntimeException::class); throw new Error('other'); }
}
`;
  const { call } = await startServer();
  const cwd = project({ 'LateTest.php': source });
  const { text } = await call('launch', { command: 'phpunit LateTest.php', cwd });
  expect(text).toMatch(/test: LateTest::testMock\nexception: .*"count"[^]*actually called 0 times/);
  expect((await call('control')).text).toMatch(/test: LateTest::testNoThrow\n.*"RuntimeException" is thrown/);
  expect((await call('control')).text).toContain('test: LateTest::testOther\nexception: Error: other');
  expect((await call('control')).data.exit).toMatchObject({ code: 1 });
});
