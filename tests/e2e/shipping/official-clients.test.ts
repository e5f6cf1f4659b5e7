import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BIN, ROOT, serverEnv, TOOLS } from '../../support/environment.js';
import { startHttpServer } from '../../support/http.js';
import { needs } from '../../support/needs.js';
import { PATIENT_MS, tempDir } from '../../support/server.js';

needs(path.join(TOOLS, 'node22'), path.join(TOOLS, 'shipping'));

/** The suite's other scenarios call tools, prompts and resources that only its own test server has. */
const GENERAL_SCENARIOS = [
  'server-initialize',
  'ping',
  'logging-set-level',
  'completion-complete',
  'tools-list',
  'resources-list',
  'prompts-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];

/** Runs a client on Node 22, which the Inspector needs, in a home of its own. */
async function run(client: string, args: string[]) {
  const home = tempDir();
  const { stdout } = await promisify(execFile)(
    path.join(TOOLS, 'node22/bin/node'),
    [path.join(TOOLS, 'shipping/node_modules/.bin', client), ...args],
    { cwd: home, env: serverEnv({ HOME: home }), timeout: PATIENT_MS },
  ).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

test('the general scenarios of the MCP conformance suite pass', async () => {
  const { url } = await startHttpServer({ flags: ['--no-auth'], env: { BREAKWATER_TOKEN: undefined } });
  for (const scenario of GENERAL_SCENARIOS) {
    const output = await run('conformance', ['server', '--url', url.href, '--scenario', scenario]).catch(
      String,
    );
    expect.soft(output, scenario).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  }
});

test('the MCP Inspector lists portable tools, and launches a program', async () => {
  const { BREAKWATER_HOME, BREAKWATER_START_TIMEOUT_MS } = serverEnv();
  const settings = Object.entries({ BREAKWATER_HOME, BREAKWATER_START_TIMEOUT_MS });
  const server = [process.execPath, BIN, 'stdio', ...settings.flatMap((pair) => ['-e', pair.join('=')])];
  const inspect = async (...args: string[]) =>
    JSON.parse(await run('mcp-inspector', ['--cli', ...server, '--connect-timeout', '0', ...args]));

  const { tools } = await inspect('--method', 'tools/list', '--strict');
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['launch', 'control', 'close']));

  const { content } = await inspect(
    ...['--method', 'tools/call', '--tool-name', 'launch', '--tool-arg', 'command=node cart.js'],
    ...[`cwd=${path.join(ROOT, 'examples')}`, 'breakpoints=["cart.js:5"]', `timeout_ms=${PATIENT_MS}`],
  );
  expect(content[0].text).toMatch(/^s1 paused: breakpoint 1 in total, cart\.js:5$/m);
});
