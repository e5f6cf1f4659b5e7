// What replies hide, and what they must not.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { localsOf, project, startServer } from '../../support/server.js';

test('secrets are hidden in locals, their members and log messages, and harmless values are not', async () => {
  const { call } = await startServer({ cwd: project('masking') });
  const breakpoints = ['m.py:5', { file: 'm.py', line: 5, log: '{password}' }];
  const stop = await call('launch', { command: 'python3 m.py', breakpoints });
  expect(localsOf(stop)).toMatchObject({
    secret: '<masked>',
    password: '<masked>',
    secret2: '[1, 2]',
    authorization: expect.stringContaining('denied'),
    token: "'identifier_v2_x86_64'",
  });
  const opened = await call('evaluate', {
    expressions: ['passwords', 'secrets', 'conn', 'headers'],
    depth: 3,
  });
  const end = await call('control');
  expect(`${stop.data.output ?? ''}${end.data.output ?? ''}`).toBe('<masked>\n');
  expect(
    JSON.stringify([stop, opened, end, await call('inspect', { what: 'locals' }).catch(String)]),
  ).not.toMatch(/Hunter2|Zx81|4217/);
});

test('no cut of the output shows a private key, and long lines give up their match and their end', async () => {
  const program = `const { privateKey } = require('node:crypto').generateKeyPairSync('rsa', { modulusLength: 2048 });
console.log(JSON.stringify(Array.from({ length: 500 }, (_, id) => ({ id, state: id === 400 ? 'FAILED' : 'ok' }))));
for (let turn = 0; turn < 2000; turn++) process.stdout.write('\\r' + turn + '/2000');
console.log(' done');
const text = privateKey.export({ type: 'pkcs8', format: 'pem' });
console.log(text);
debugger;`;
  const { call } = await startServer({ cwd: project({ 'a.js': program }), flags: [] });
  const replies = [
    await call('launch', { command: 'node a.js' }),
    await call('output', { tail: 5 }),
    await call('output', { grep: '^[a-z0-9+/]{64}$' }),
    await call('health', { include_logs: true }),
    await call('evaluate', { expressions: 'text', start: 300, count: 400 }),
  ];
  for (const { text } of replies) {
    expect(text).toContain('<masked>');
    expect(text).not.toMatch(/[A-Za-z\d+/]{30}/);
  }
  expect((await call('output', { grep: 'FAILED' })).text).toContain('{"id":400,"state":"FAILED"}');
  expect((await call('output', { grep: 'done' })).text).toMatch(/\n\| 1999\/2000 done$/);
});

test('a bare file name binds if it is the only one, and a file that is not UTF-8 is said to be so', async () => {
  const cwd = project({
    'src/deep/a.py': '',
    'src/twin.py': '',
    'lib/twin.py': '',
    'env/pyvenv.cfg': '',
    'env/lib/a.py': '',
  });
  writeFileSync(path.join(cwd, 'src/deep/a.py'), '# coding: latin-1\nname = "café"\nprint(name)\n', 'latin1');
  const { call } = await startServer({ cwd });
  const breakpoints = ['a.py:3', 'twin.py:1', { file: 'deep/a.py', text: 'café' }];
  const { data, text } = await call('launch', { command: 'python3 src/deep/a.py', breakpoints });
  expect(data.stop).toMatchObject({ file: path.join(cwd, 'src/deep/a.py'), line: 3 });
  expect(data.breakpoints?.slice(1).map(({ message }) => message)).toEqual([
    expect.stringContaining('lib/twin.py or src/twin.py'),
    expect.stringContaining('not UTF-8'),
  ]);
  expect(text).toContain('note: a.py is not UTF-8');
});
