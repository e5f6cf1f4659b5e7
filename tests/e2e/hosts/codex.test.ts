import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';
import { PATIENT_MS, project } from '../../support/server.js';
import { startModel, type Api } from './model.js';
import {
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

/** The update check, analytics and metrics are on by default, and apps and plugins are fetched. */
const SETTINGS = `check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
features = { apps = false, plugins = false }
model = "mock"
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "${MODEL_URL}/v1" }
`;

/** Unless told so, `codex exec` cancels the calls that it would ask about, and does not wait for a slow server. */
const UNATTENDED = `default_tools_approval_mode = "approve"
required = true
startup_timeout_sec = ${PATIENT_MS / 1000}
`;

interface Request {
  input: { type: string; output?: string | { text: string }[] }[];
}

const API: Api<Request> = {
  path: /\/responses$/,
  resultsIn: ({ input }) =>
    input
      .filter(({ type }) => type === 'function_call_output')
      .map(({ output }) =>
        typeof output === 'string' ? output : output!.map(({ text }) => text).join('\n'),
      ),
  turn(call, id) {
    const item = call
      ? {
          type: 'function_call',
          call_id: id,
          namespace: 'mcp__breakwater',
          name: call[0],
          arguments: JSON.stringify(call[1]),
        }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    return [
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
};

test("with the printed configuration, Codex debugs in the user's environment, and its exit leaves no process", async () => {
  const home = project({ '.codex/config.toml': '' });
  const env = shellOf(home);
  writeFileSync(path.join(home, '.codex/config.toml'), SETTINGS + printedConfig('codex', env) + UNATTENDED);
  const model = await startModel(API, [
    ['launch', LAUNCH],
    ['evaluate', { expressions: ['total + 1'] }],
    ['evaluate', { expressions: ['total'], fram: 1 }],
  ]);
  await runOffline(
    '.bin/codex',
    ['exec', '--skip-git-repo-check', 'go'],
    project(PROGRAM),
    env,
    model.socket,
  );

  const [stopped, evaluated, misspelt] = model.results();
  expect(stopped).toMatch(STOPPED);
  expect(evaluated).toContain('total + 1 = 43');
  expect(misspelt).toMatch(/no argument \\?"fram/);
  await expectAllToDie([pidIn(stopped!)]);
});
