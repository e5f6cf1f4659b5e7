// The debugger on macOS, and what the system asks for before it lets that run.
import { debuggerError } from '../../protocol/errors.js';
import type { Host } from '../language.js';
import type { Lookup } from '../shared/executables.js';

const XCRUN_MS = 60_000;
const DEVELOPER_MODE = 'Turn on developer mode, once: sudo DevToolsSecurity -enable';

export const INSTALL_XCODE_TOOLS = `xcode-select --install (version 16 or later). ${DEVELOPER_MODE}`;

/** The lldb-dap of Xcode or its command line tools, which is not on PATH. */
export async function xcodeLldbDap({ env }: Lookup, host: Host): Promise<string | undefined> {
  const spec = { file: '/usr/bin/xcrun', args: ['-f', 'lldb-dap'], cwd: host.scratch, env };
  const found = await host.run(spec, XCRUN_MS).catch(() => undefined);
  return found?.code === 0 ? found.stdout.trim() : undefined;
}

export function refusedByMacos(cause: string): Error {
  return debuggerError(
    `macOS refused to let the program be debugged (${cause.replace(/\.$/, '')}). ${DEVELOPER_MODE}. ` +
      'A system program, or one signed with the hardened runtime, cannot be debugged: use your own debug build.',
  );
}
