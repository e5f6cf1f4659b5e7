// The ways in which a person follows an agent: the mirror, the output resource and transcripts.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { DebugClient } from '@vscode/debugadapter-testsupport';
import { expect, test } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { BIN } from '../../support/environment.js';
import { localsOf, PATIENT_MS, project, startServer, tempDir } from '../../support/server.js';

const PROGRAM = `def total(cart):
    password = "hunter" + "2-is-long"
    print("counting \`\`\`")
    count = len(cart["items"])
    return count
total({"items": [7, 8]})
`;

async function paused(flags: string[] = []) {
  const cwd = project({ 'a.py': PROGRAM });
  const server = await startServer({ flags: ['--structured', ...flags] });
  await server.call('launch', {
    command: 'python3 a.py',
    cwd,
    breakpoints: ['a.py:4'],
    env: { API_KEY: 'abc123def456' },
  });
  return { ...server, cwd };
}

async function editorAt(port: number) {
  const editor = new DebugClient('', '', 'mirror');
  editor.defaultTimeout = PATIENT_MS;
  await editor.start(port);
  await editor.initializeRequest();
  return editor;
}

test('an editor reads the paused stack through the mirror, and can change nothing', async () => {
  const { call, cwd } = await paused();
  const { port, token } = (await call<Sessions>('sessions', { mirror: true })).data.sessions[0]!.mirror!;
  expect((await call('sessions')).text).toContain(token);

  const stranger = await editorAt(port);
  await expect(stranger.threadsRequest()).rejects.toThrow('Attach first');
  await expect(stranger.customRequest('attach', { token: 'guess' })).rejects.toThrow('missing or wrong');

  const editor = await editorAt(port);
  await Promise.all([editor.waitForEvent('initialized'), editor.customRequest('attach', { token })]);
  const [stopped] = await Promise.all([editor.waitForEvent('stopped'), editor.configurationDoneRequest()]);
  const { threadId } = stopped.body;
  expect((await editor.threadsRequest()).body.threads).toMatchObject([{ id: threadId }]);
  const { stackFrames } = (await editor.stackTraceRequest({ threadId })).body;
  expect(stackFrames).toMatchObject([
    { name: 'total', line: 4, source: { path: path.join(cwd, 'a.py') } },
    { line: 6 },
  ]);
  const open = async ({ variablesReference }) =>
    (await editor.variablesRequest({ variablesReference })).body.variables;
  const locals = await open((await editor.scopesRequest({ frameId: stackFrames[0]!.id })).body.scopes[0]!);
  expect(locals).toMatchObject([
    { name: 'cart' },
    { name: 'password', value: expect.stringContaining('<masked>') },
  ]);
  expect(await open((await open(locals[0]!))[0]!)).toMatchObject([{ value: '7' }, { value: '8' }]);

  for (const command of ['continue', 'next', 'pause', 'evaluate', 'setVariable', 'terminate', 'restart']) {
    await expect(editor.customRequest(command, { threadId, expression: 'cart.clear()' })).rejects.toThrow(
      'read-only',
    );
  }
  const [, stepped] = await Promise.all([
    editor.waitForEvent('stopped'),
    call('control', { action: 'next' }),
  ]);
  expect(localsOf(stepped).count).toBe('2');
  expect((await editor.stackTraceRequest({ threadId })).body.stackFrames[0]!.line).toBe(5);

  await Promise.all([editor.waitForEvent('terminated'), call('close')]);
  expect((await call<Sessions>('sessions')).data.sessions[0]!.mirror).toBeUndefined();
  expect(await once(connect(port, '127.0.0.1'), 'error')).toMatchObject([{ code: 'ECONNREFUSED' }]);
});

test("the program's output is a resource", async () => {
  const { client } = await paused();
  const [{ uri }] = (await client.listResources()).resources as [{ uri: string; name: string }];
  expect((await client.readResource({ uri })).contents).toEqual([
    { uri, mimeType: 'text/plain', text: 'counting ```\n' },
  ]);
  const ref = { type: 'ref/resource', uri: uri.replace('s1', '{session}') } as const;
  expect(
    (await client.complete({ ref, argument: { name: 'session', value: 's' } })).completion.values,
  ).toEqual(['s1']);
  await expect(client.readResource({ uri: uri.replace('s1', 's2') })).rejects.toThrow(/not found/i);
});

test('a transcript holds every call and reply, without secrets, and renders as Markdown', async () => {
  const folder = tempDir();
  const { call, attempt } = await paused(['--transcripts', folder]);
  const replies = [await attempt('inspect', { frame: 9 }), await call('control'), await call('close')];
  const [file, ...others] = readdirSync(folder).map((name) => path.join(folder, name));
  expect(others).toEqual([]);
  appendFileSync(file!, '{"tool":"cont');

  const markdown = execFileSync(process.execPath, [BIN, 'transcript', file!], { encoding: 'utf8' });
  expect(markdown.match(/^## \d\. \S+( \(error)?/gm)).toEqual([
    '## 1. launch',
    '## 2. inspect (error',
    '## 3. control',
    '## 4. close',
    '## 5. (this',
  ]);
  for (const { text } of replies) expect(markdown).toContain(text);
  expect(markdown).toMatch(/^````text\ns1 paused/m);
  expect(markdown).not.toMatch(/abc123|2-is-long'/);
});
