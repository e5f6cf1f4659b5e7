import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';
import { PATIENT_MS, project } from '../../support/server.js';
import { startModel, type Api, type Call } from './model.js';
import {
  checkout,
  HOST_NEEDS,
  LAUNCH,
  MODEL_URL,
  pidIn,
  printedConfig,
  PROGRAM,
  runOffline,
  shellOf,
  STOPPED,
} from './support.js';

needs(...HOST_NEEDS);

/** Usage statistics and update checks are on by default. */
const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
};

interface Request {
  contents: { parts: { functionResponse?: { response: { output?: string; error?: string } } }[] }[];
}

const API: Api<Request> = {
  path: /:streamGenerateContent/,
  resultsIn: ({ contents }) =>
    contents
      .flatMap(({ parts }) => parts.flatMap((part) => part.functionResponse?.response ?? []))
      .map(({ output, error }) => output ?? `error: ${error}`),
  turn(call) {
    const part = call
      ? { functionCall: { name: `mcp_breakwater_${call[0]}`, args: call[1] } }
      : { text: 'Done.' };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },
};

function openGemini(trusted: string[] = []) {
  const cwd = project(PROGRAM);
  const trust = Object.fromEntries([cwd, ...trusted].map((folder) => [folder, 'TRUST_FOLDER']));
  const home = project({ '.gemini/trustedFolders.json': JSON.stringify(trust) });
  const env = shellOf(home, {
    GEMINI_API_KEY: 'none',
    GOOGLE_GEMINI_BASE_URL: MODEL_URL,
    GEMINI_CLI_NO_RELAUNCH: 'true',
  });
  const configure = (settings = {}) =>
    writeFileSync(path.join(home, '.gemini/settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
  const gemini = (args: string[], model?: string) => runOffline('.bin/gemini', args, cwd, env, model);

  async function play(...calls: Call[]) {
    const model = await startModel(API, calls);
    await gemini(['--approval-mode', 'yolo', '-m', 'gemini-2.5-flash', '-p', 'go'], model.socket);
    return model;
  }

  configure();
  return { env, configure, gemini, play };
}

test('with the printed configuration, Gemini CLI debugs and explains, and its exit leaves no process', async () => {
  const { env, configure, play } = openGemini();
  const config = JSON.parse(printedConfig('gemini', env));
  Object.assign(env, { LISTED_TOKEN: 'a', OTHER_TOKEN: 'b' });
  config.mcpServers.breakwater.env = { LISTED_TOKEN: '$LISTED_TOKEN' };
  configure(config);
  const model = await play(
    ['explain', { command: 'python3 a.py', env: { APP_MODE: 'own' }, timeout_ms: PATIENT_MS }],
    ['launch', { ...LAUNCH, wait_for_previous: true }],
    [
      'evaluate',
      { expressions: ['total + 1', "[n for n in os.environ if 'TOKEN' in n]"], wait_for_previous: true },
    ],
    ['evaluate', { expressions: ['total'], fram: 1 }],
  );
  const [explained, stopped, evaluated, misspelt] = model.results();
  expect(explained).toMatch(/exited 0[^]*own/);
  expect(stopped).toMatch(STOPPED);
  expect(evaluated).toContain('total + 1 = 43');
  expect(evaluated).toContain("['LISTED_TOKEN']");
  expect(misspelt).toMatch(/^error: [^]*no argument \\?"fram/);
  await expectAllToDie([pidIn(stopped!)]);
});

test('the extension installs, gives the model the skill, and its server debugs', async () => {
  const source = checkout();
  const { gemini, play } = openGemini([source]);
  await gemini(['extensions', 'install', source, '--consent']);
  const model = await play(['launch', LAUNCH]);
  const [stopped] = model.results();
  expect(JSON.stringify(model.requests[0])).toContain('# Debugging with Breakwater');
  expect(stopped).toMatch(STOPPED);
  await expectAllToDie([pidIn(stopped!)]);
});
