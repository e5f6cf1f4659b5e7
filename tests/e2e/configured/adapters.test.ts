import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, TOOLS } from '../../support/environment.js';
import { GO, needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { background, builtCases, DEBUG_BUILD, expectCounting, flow } from '../go/support.js';

const FILE = path.join(ROOT, 'tests/fixtures/configured/adapters.json');
const DECLARED = readFileSync(FILE, 'utf8');
const SCRIPT = { 'a.py': 'n = 2\nprint(n)\n' };
const script = (cwd: string) => ({ command: 'python3 a.py', cwd, breakpoints: [{ file: 'a.py', line: 2 }] });
const withFile = (file: string) => startServer({ flags: ['--structured', '--adapters', file] });

test("the file in the user's own folder is read, and wins over a built-in language", async () => {
  needs('debugpy-adapter');
  const server = await startServer({ env: { BREAKWATER_HOME: project({ 'adapters.json': DECLARED }) } });
  expect(localsOf(await server.call('launch', script(project(SCRIPT))))).toEqual({ n: '2' });
  expect((await server.call('sessions')).data).toMatchObject({ sessions: [{ language: 'stock-debugpy' }] });
});

test("a project's file is not read", async () => {
  const names = ['adapters.json', '.breakwater/adapters.json', '.vscode/adapters.json'];
  const cwd = project(SCRIPT, Object.fromEntries(names.map((name) => [name, DECLARED])));
  const server = await startServer({ cwd });
  const reply = await server.attempt('launch', {
    ...script(cwd),
    language: 'stock-debugpy',
    env: { BREAKWATER_HOME: cwd },
  });
  expect(reply.text).toContain('There is no language "stock-debugpy"');
});

test('a faulty file is named with its entry and field, and built-in languages still work', async () => {
  needs(...GO);
  const folder = project({
    'adapters.json': '{"adapters": {"mine": {"command": ["x"], "extension": [".go"]}}}',
  });
  const server = await withFile(path.join(folder, 'adapters.json'));
  const fault = 'in the entry "mine", "extension" is no field; the nearest is "extensions"';
  const call = { command: 'go run . sum', cwd: project('go/basic') };
  expect((await server.attempt('launch', { ...call, language: 'mine' })).text).toContain(fault);
  const reply = await server.call('launch', call);
  expect(reply.data.output).toBe('total 30\n');
  expect(reply.text).toContain(fault);
});

test('debuggers on a socket and on a port launch, watch, attach and report the exit', async () => {
  needs(...GO);
  const [server, cwd] = [await withFile(FILE), builtCases(DEBUG_BUILD)];
  for (const language of ['delve-dap', 'delve-port']) {
    await server.call('launch', {
      language,
      command: './app watch',
      cwd,
      breakpoints: [flow('budget'), { data: 'balance' }],
    });
    expect((await server.call('control')).data.stop?.reason).toBe('data');
    expect((await server.call('control')).data).toMatchObject({ output: '4\n', exit: { code: 0 } });
  }
  const entry = await server.attempt('launch', {
    language: 'delve-dap',
    command: './app watch',
    cwd,
    stop_on_entry: true,
  });
  expect(entry.text).toContain('has no ${stopOnEntry}');

  const { pid } = background(cwd, './app', ['count']);
  await expectCounting(cwd);
  expect((await server.attempt('attach', { language: 'delve-port', pid })).text).toContain(
    'declares no "attach.pid"',
  );
  const attached = await server.call('attach', {
    language: 'delve-dap',
    pid,
    cwd,
    breakpoints: [flow('count')],
  });
  expect(attached.data.stop?.line).toBe(flow('count').line);
  await server.call('close');
  await expectCounting(cwd);
});

test('attach reaches a port that speaks DAP, with path mappings', async () => {
  needs(path.join(TOOLS, 'stock-debugpy'));
  const program = [
    'import debugpy',
    'print(debugpy.listen(("127.0.0.1", 0))[1], flush=True)',
    'debugpy.wait_for_client()',
    'n = 2',
    'print(n)',
  ].join('\n');
  const [server, remote, cwd] = [
    await withFile(FILE),
    project({ 'a.py': program }),
    project({ 'a.py': program }),
  ];
  const child = background(remote, path.join(TOOLS, 'stock-debugpy/bin/python'), ['a.py']);
  const port = Number(String(await once(child.stdout, 'data')));
  const reply = await server.call('attach', {
    port,
    cwd,
    breakpoints: [{ file: 'a.py', line: 5 }],
    path_mappings: [{ local: cwd, remote }],
  });
  expect(reply.data.stop).toMatchObject({ file: path.join(cwd, 'a.py'), line: 5 });
  const exit = once(child, 'exit');
  await server.call('close');
  expect(await exit).toEqual([0, null]);
});
