// What a report keeps of a failure or a hang, whatever the language.
import { expect, test } from 'vitest';
import { project, startServer } from '../../support/server.js';

async function launchIn(files: Record<string, string>, command: string, args = {}) {
  const server = await startServer({ cwd: project(files) });
  return { ...server, reply: await server.call('launch', { command, ...args }) };
}

test("a failing test's whole body and statement, a folded stack, and a restart that lists no runner", async () => {
  const { reply, call } = await launchIn(
    {
      'package.json': '{"scripts": {"test": "python3 -m unittest -v test_a"}}',
      'test_a.py': `import unittest
class A(unittest.TestCase):
    def test_a(self):
        pass
    def test_b(self):
        first = 1
        print("clue", 6 * 7)
        self.assertEqual(
            [first],
            [2],
        )
        never = 3
`,
    },
    'npm test',
    { language: 'python' },
  );
  expect(reply.text).toMatch(/ 5 {2}def test_b[^]* 11 {6}\)\n/);
  expect(reply.text).toContain('clue 42');
  expect(reply.text).not.toMatch(/never|\.\.\. ok/);
  expect((await call('output', { since: 0 })).text).toContain('... ok');

  const stack = await call('inspect', { what: 'stack' });
  const [, start, count] = /library frames \(inspect \{what: "stack", start: (\d+), count: (\d+)/.exec(
    stack.text,
  )!;
  const opened = await call('inspect', { what: 'stack', start: Number(start), count: Number(count) });
  expect(opened.text.match(/^#\d+ /gm)).toHaveLength(Number(count));

  const again = await call('control', { action: 'restart' });
  expect(again.data.stop?.test).toContain('test_b');
  expect(again.text).not.toContain('reaped');
  expect((await call('close')).text).toBe('s1 closed');
});

test('what was called and is no function is shown, and so are the debug sessions that stand paused', async () => {
  const { reply, call } = await launchIn(
    {
      'a.js': 'const hooks = { done: 6 * 7 };\nfunction run() {\n  console.log(hooks.done());\n}\nrun();\n',
      'a.py': 'class A:\n    size = 6 * 7\n    def run(self):\n        print(self.size())\nA().run()\n',
    },
    'node a.js',
  );
  expect(reply.data.show).toEqual([{ expression: 'hooks.done', value: '42' }]);
  expect(reply.text).not.toContain('other debug session');
  const second = await call('launch', { command: 'python3 a.py' });
  expect(second.data.show).toEqual([{ expression: 'self.size', value: '42' }]);
  expect(second.text).toContain('1 other debug session stands paused (s1)');
});

test('an error far from the end of the output is shown, and an unknown runner is named', async () => {
  const { reply } = await launchIn(
    {
      'package.json': '{"scripts": {"test": "node verify.js"}}',
      'verify.js': `const chatter = () => { for (let turn = 0; turn < 3000; turn++) console.log('step', turn); };
chatter();
console.log(new RangeError('no such size').stack);
chatter();
process.exitCode = 1;`,
    },
    'npm test',
  );
  expect(reply.data.output).toMatch(/^RangeError: no such size\n.*verify\.js:3[^]*step 2999\n$/);
  expect(reply.data.output).not.toContain('node:internal');
  expect(reply.text).toContain('"node verify.js" is no test runner that Breakwater knows');
  expect(reply.text).toContain('breakpoints: [{file: "…", text: "…"}]');
});

test('a wait that runs out shows the loop, and does not blame a breakpoint whose hits came before it', async () => {
  const { call } = await launchIn(
    {
      'a.py': `import os, sys
def spin():
    turn = 0
    while not os.path.exists("enough"):
        turn += 1
    print("idle", flush=True)
    sys.stdin.read()
spin()
`,
    },
    'python3 a.py',
    { breakpoints: ['a.py:3', { file: 'a.py', line: 5, condition: 'turn < 0' }] },
  );
  const { text } = await call('control', { timeout_ms: 2000 });
  expect(text).toMatch(/(lines that repeat|inside this loop):\n.* 4 {2}while.*\n.* 5 +turn \+= 1/);

  await call('control', { action: 'pause' });
  await call('evaluate', { expressions: ['open("enough", "w").close()'] });
  await call('control', { timeout_ms: 0 });
  await expect.poll(async () => (await call('output', { since: 0 })).text).toContain('idle');
  expect((await call('control', { action: 'wait', timeout_ms: 100 })).text).not.toContain('times a second');
});
