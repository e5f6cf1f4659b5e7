import { importScript, type Flavour, type ScriptReply } from './flavour.js';

/** The distribution's formatters for libstdc++, which a GDB from elsewhere does not look for. */
const SYSTEM_SCRIPTS = '/usr/share/gdb/auto-load';

export const gdb: Flavour = {
  name: 'gdb',

  commandLine(binary) {
    const commands = [
      'set debuginfod enabled off',
      'set auto-load local-gdbinit off',
      `add-auto-load-scripts-directory ${SYSTEM_SCRIPTS}`,
      `add-auto-load-safe-path ${SYSTEM_SCRIPTS}`,
      // Reading libc's separate debug information would take longer than all the rest of the start.
      ...(binary.hasDebugInfo ? ['set debug-file-directory /nonexistent'] : []),
      `python ${importScript('in_gdb')}`,
    ];
    return ['-q', '-nx', '-i', 'dap', ...commands.flatMap((command) => ['-iex', command])];
  },

  send: (dap, request, timeoutMs) => dap.request<ScriptReply>('breakwater', request, timeoutMs),
};
