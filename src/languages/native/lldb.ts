import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DapConnection } from '../../dap/connection.js';
import { debuggerError, missingTool } from '../../protocol/errors.js';
import { clip } from '../../support/text.js';
import type { AgentResponse } from '../agent/protocol.js';
import { importScript, type Backend } from './backend.js';

/** What an LLDB command printed, without the echo of the command itself. */
async function command(dap: DapConnection, text: string, timeoutMs?: number): Promise<string> {
  const args = { expression: `\`${text}`, context: 'repl' };
  const { result } = await dap.request<Dap.EvaluateResponse['body']>('evaluate', args, timeoutMs);
  return result.replace(/^\(lldb\) .*\n/, '').trim();
}

export const lldb: Backend = {
  name: 'lldb',

  commandLine: () => [],

  async loadScript(dap, binary) {
    // Reading libc's separate debug information would take longer than all the rest of the start.
    if (binary.hasDebugInfo) await command(dap, 'settings set symbols.enable-external-lookup false');
    const printed = await command(
      dap,
      `script ${importScript('in_lldb')}; breakwater.in_lldb.install(lldb.debugger); print("loaded")`,
    );
    if (!printed.endsWith('loaded')) {
      throw missingTool(
        `LLDB could not run Python: ${clip(printed, 600)}\nInstall its Python support (python3-lldb), or GDB 14 or later.`,
      );
    }
  },

  async send(dap, request, timeoutMs) {
    // Encoded, since LLDB acts on the quotes and backticks in a command.
    const encoded = Buffer.from(JSON.stringify(request)).toString('base64');
    const printed = await command(dap, `breakwater ${encoded}`, timeoutMs);
    const reply = /^\{"(?:result|error)".*/m.exec(printed)?.[0];
    if (reply === undefined) throw debuggerError(`LLDB could not answer: ${clip(printed, 600)}`);
    return JSON.parse(reply) as AgentResponse;
  },

  async adopt(dap) {
    // Later versions answer the attach only after configurationDone.
    await Promise.all([
      dap.request('attach', { attachCommands: ['target select 0'], stopOnEntry: true }),
      dap.request('configurationDone'),
    ]);
  },
};
