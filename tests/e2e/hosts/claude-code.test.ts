import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';
import { PATIENT_MS, project, tempDir } from '../../support/server.js';
import { startModel, type Api } from './model.js';
import {
  checkout,
  HOST_NEEDS,
  LAUNCH,
  MODEL_URL,
  pidIn,
  PROGRAM,
  runOffline,
  shellOf,
  STOPPED,
} from './support.js';

needs(...HOST_NEEDS);

/** Telemetry, error reports and updates are on by default. */
const SETTINGS = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_ERROR_REPORTING: '1',
  DISABLE_TELEMETRY: '1',
  ANTHROPIC_BASE_URL: MODEL_URL,
  ANTHROPIC_API_KEY: 'none',
  // Otherwise, on a busy machine, the first turn may come before the tools.
  CLAUDE_CODE_MCP_STARTUP_WAIT_MS: String(PATIENT_MS),
  MCP_TIMEOUT: String(PATIENT_MS),
};
const SERVER = 'mcp__plugin_breakwater_breakwater';

interface Block {
  type: string;
  text?: string;
  content?: string | Block[];
}

const blocksOf = (content: Block['content'] = []): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

const API: Api<{ messages: Pick<Block, 'content'>[] }> = {
  path: /\/messages(\?|$)/,
  resultsIn: ({ messages }) =>
    messages
      .flatMap(({ content }) => blocksOf(content))
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) =>
        blocksOf(content)
          .map(({ text }) => text)
          .join('\n'),
      ),
  turn(call, id) {
    const block = call
      ? { type: 'tool_use', id, name: `${SERVER}__${call[0]}`, input: {} }
      : { type: 'text', text: '' };
    const delta = call
      ? { type: 'input_json_delta', partial_json: JSON.stringify(call[1]) }
      : { type: 'text_delta', text: 'Done.' };
    const usage = { input_tokens: 1, output_tokens: 1 };
    return [
      {
        type: 'message_start',
        message: { id, type: 'message', role: 'assistant', model: 'mock', content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

test('the plugin is valid and installs, and Claude Code then has the skill and the subagent, and debugs', async () => {
  const [cwd, source] = [project(PROGRAM), checkout()];
  const env = shellOf(tempDir(), SETTINGS);
  const claude = (args: string[], model?: string) =>
    runOffline('@anthropic-ai/claude-code/cli-wrapper.cjs', args, cwd, env, model);
  await claude(['plugin', 'validate', '--strict', path.join(source, '.claude-plugin/plugin.json')]);
  await claude(['plugin', 'marketplace', 'add', source]);
  await claude(['plugin', 'install', 'breakwater@breakwater']);

  const model = await startModel(API, [['launch', LAUNCH]]);
  const flags = ['--allowedTools', SERVER, '--output-format', 'stream-json', '--verbose'];
  const lines = (await claude(['-p', 'go', ...flags], model.socket)).trim().split('\n');
  const subagent = readFileSync(path.join(ROOT, 'agents/subagents/debugger.md'), 'utf8');
  expect(lines.map((line) => JSON.parse(line)).find(({ subtype }) => subtype === 'init')).toMatchObject({
    skills: expect.arrayContaining(['breakwater:breakwater']),
    agents: expect.arrayContaining(['breakwater:debugger']),
    tools: expect.arrayContaining(subagent.match(/mcp__plugin_\w+/g)!),
  });
  const [stopped] = model.results();
  expect(stopped).toMatch(STOPPED);
  await expectAllToDie([pidIn(stopped!)]);
});
