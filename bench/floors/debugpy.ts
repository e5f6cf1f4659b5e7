import { EventEmitter } from 'node:events';
import path from 'node:path';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { DapConnection } from '../../src/dap/connection.js';
import { ignore } from '../../src/support/async.js';
import { nextEvent } from '../json-lines.js';
import type { Work } from '../programs.js';
import { byName, LOG_MESSAGE, loggedValues, type Session, type View } from '../sides/side.js';
import { callBack } from './call-back.js';
import type { Family } from '../family.js';
import type { Workbench } from '../workbench.js';

export async function launchDebugpy(
  { file, firstLine }: Work,
  bench: Workbench,
  family: Family,
): Promise<Session> {
  const boot = path.join(bench.root, 'bench/floors/debugpy_direct.py');
  // The boot script replaces the address.
  const args = ['-X', 'frozen_modules=off', boot, '--connect', '127.0.0.1:1', '--wait-for-client', file];
  const { child, socket } = await callBack(bench, (env) =>
    family.spawn('python3', args, path.dirname(file), env),
  );
  const events = new EventEmitter();
  const dap = new DapConnection(
    { input: socket, output: socket },
    {
      event: (name, body) => void events.emit(name, body),
      request: () => Promise.resolve({}),
      text: ignore,
      malformed: ignore,
      closed: ignore,
    },
  );
  let threadId = 0;
  const stopAfter = async (command: string): Promise<void> => {
    const stopped = nextEvent<{ threadId: number }>(events, 'stopped');
    dap.request(command, { threadId }).catch(ignore);
    ({ threadId } = await stopped);
  };
  const setBreakpoints = (...breakpoints: Dap.SourceBreakpoint[]): Promise<unknown> =>
    dap.request('setBreakpoints', { source: { path: file }, breakpoints });
  const view = async (): Promise<View> => {
    const { stackFrames } = await dap.request<Dap.StackTraceResponse['body']>('stackTrace', { threadId });
    const { scopes } = await dap.request<Dap.ScopesResponse['body']>('scopes', {
      frameId: stackFrames[0]?.id,
    });
    const { variables } = await dap.request<Dap.VariablesResponse['body']>('variables', {
      variablesReference: scopes[0]?.variablesReference,
    });
    const stack = stackFrames.map(({ name }) => name);
    return { line: stackFrames[0]?.line ?? 0, stack, locals: byName(variables) };
  };

  dap.request('initialize', { adapterID: 'debugpy', linesStartAt1: true, pathFormat: 'path' }).catch(ignore);
  dap.request('attach').catch(ignore);
  await setBreakpoints({ line: firstLine });
  await stopAfter('configurationDone');
  return {
    firstStop: await view(),
    step: () => stopAfter('next').then(view),
    approach: ({ before }) => setBreakpoints({ line: before }).then(() => stopAfter('continue')),
    ways: {
      async logpoint({ body, after }) {
        let output = '';
        events.on('output', (event: { output: string }) => (output += event.output));
        await setBreakpoints({ line: body, logMessage: LOG_MESSAGE }, { line: after });
        await stopAfter('continue');
        return loggedValues(output);
      },
    },
    close: async () => void child.kill('SIGKILL'),
  };
}
