import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';

needs('debugpy-adapter');

/** A real adapter, whose one answer that holds 424242 arrives with its JSON broken. */
const SABOTEUR = `#!/usr/bin/env node
const adapter = require('child_process').spawn('debugpy-adapter', { stdio: ['inherit', 'pipe', 'inherit'] });
adapter.stdout.on('data', (chunk) => process.stdout.write(chunk.toString('latin1').replace('"424242"', '"424"42"'), 'latin1'));
adapter.on('exit', () => process.exit());
`;

test('a malformed DAP frame fails one call with its cause, and the debug session lives on', async () => {
  const cwd = project({ saboteur: SABOTEUR, 'a.py': 'n = 42\nprint(n)\n' });
  const declared = readFileSync(path.join(ROOT, 'tests/fixtures/configured/adapters.json'), 'utf8');
  const adapters = project({
    'adapters.json': declared.replace('"debugpy-adapter"', JSON.stringify(path.join(cwd, 'saboteur'))),
  });
  const { call } = await startServer({
    flags: ['--structured', '--adapters', path.join(adapters, 'adapters.json')],
  });
  await call('launch', { command: 'python3 a.py', cwd, breakpoints: ['a.py:2'] });

  const { text } = await call('evaluate', { expressions: ['n * 10101', 'n + 1'] });
  expect(text).toMatch(
    /n \* 10101 failed: .*malformed DAP frame: its body is no JSON.*Repeat the call.*\n> n \+ 1 = 43/,
  );
  expect(localsOf(await call('inspect'))).toMatchObject({ n: '42' });
  expect((await call('control')).data).toMatchObject({ state: 'exited', output: '42\n' });
});
