import type { AgentResponse } from '../agent/protocol.js';
import { importScript, type Backend } from './backend.js';

/** The distribution's formatters for libstdc++, which a GDB from elsewhere does not look for. */
const SYSTEM_SCRIPTS = '/usr/share/gdb/auto-load';

export const gdb: Backend = {
  name: 'gdb',

  commandLine(binary) {
    const commands = [
      'set debuginfod enabled off',
      'set auto-load local-gdbinit off',
      `add-auto-load-scripts-directory ${SYSTEM_SCRIPTS}`,
      `add-auto-load-safe-path ${SYSTEM_SCRIPTS}`,
      // Reading libc's separate debug information would take longer than all the rest of the start.
      ...(binary.hasDebugInfo ? ['set debug-file-directory /nonexistent'] : []),
    ];
    return ['-q', '-nx', '-i', 'dap', ...commands.flatMap((command) => ['-iex', command])];
  },

  // Not on the command line: GDB 14 answers requests before it has run those commands.
  async loadScript(dap) {
    await dap.request('evaluate', { expression: `python ${importScript('in_gdb')}`, context: 'repl' });
  },

  send: (dap, request, timeoutMs) => dap.request<AgentResponse>('breakwater', request, timeoutMs),
};
