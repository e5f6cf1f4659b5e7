import type { DapConnection } from '../../dap/connection.js';
import { distPath } from '../../support/paths.js';
import type { AgentResponse } from '../agent/protocol.js';
import type { Binary } from './binary.js';
import type { DebuggerName } from './options.js';

export interface ScriptRequest {
  name: string;
  arguments: object;
}

/** How one debugger is started, and how a request reaches the script that runs inside it. */
export interface Backend {
  name: DebuggerName;
  commandLine(binary: Binary): string[];
  /** After `initialize`. */
  loadScript(dap: DapConnection, binary: Binary): Promise<void>;
  send(dap: DapConnection, request: ScriptRequest, timeoutMs?: number): Promise<AgentResponse>;
  /** Makes the DAP server follow the process that the script has started or attached to. */
  adopt?(dap: DapConnection): Promise<void>;
}

/** One line of Python that imports the script, leaving no compiled files beside it. */
export function importScript(module: string): string {
  const folder = JSON.stringify(distPath('runtime', 'native'));
  return `import sys; sys.dont_write_bytecode = True; sys.path.insert(0, ${folder}); import breakwater.${module}`;
}
