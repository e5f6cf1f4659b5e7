// The background server, which keeps a project's debug sessions from one shell command to the next.
import { statSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { callTool } from '../../mcp/call.js';
import { messageOf } from '../../protocol/errors.js';
import { ignore } from '../../support/async.js';
import type { App } from '../app.js';
import { readSettings } from '../settings.js';
import { Address, enterSocketFolder } from './address.js';
import { Endpoint } from './endpoint.js';
import {
  Channel,
  ownVariables,
  thisBuild,
  type Greeting,
  type Request,
  type Response,
  type ShellCall,
} from './wire.js';

const SOCKET_CHECK_MS = 2000;

export async function serveShell(app: App, project: string, number: number): Promise<void> {
  const { registry, settings, log } = app;
  const owner = { sessionless: false };
  const greeting: Greeting = { build: thisBuild(), variables: ownVariables() };
  const address = new Address(project);
  const endpoint = new Endpoint();
  const connections = new Set<Socket>();
  let idle: NodeJS.Timeout | undefined;

  const allClosed = (): boolean => registry.list(owner).every(({ phase }) => phase.state === 'closed');

  const leaveIdle = (): void => {
    if (!allClosed()) {
      address.leaveNote(
        `No command came for ${settings.shellIdleMs / 1000} s (BREAKWATER_SHELL_IDLE_MS), so the background server closed its debug sessions and exited.`,
      );
    }
    void app.exit(0, 'idle');
  };

  const startIdling = (): void => {
    if (connections.size === 0) idle = setTimeout(leaveIdle, settings.shellIdleMs);
  };

  const answer = ({ tool, arguments: args, cwd, env }: ShellCall, signal: AbortSignal): Promise<Response> =>
    callTool(
      { name: tool, arguments: args, signal, base: () => Promise.resolve(cwd), environment: env },
      { ...app.mcp, owner, maxWaitMs: readSettings(env, ignore).maxWaitMs },
    );

  const serve = async (socket: Socket, signal: AbortSignal): Promise<void> => {
    const channel = new Channel<Request, Greeting | Response>(socket);
    if (!(await endpoint.admit(channel))) return;
    channel.send(greeting);
    const request = await channel.receive();
    if (!request) return;
    if ('stop' in request) return app.exit(0, 'another version takes over');
    const response = await answer(request, signal);
    const last = request.tool === 'close' && allClosed() && connections.size === 1;
    channel.send({ ...response, last });
    if (last) return app.exit(0, 'every debug session is closed');
    app.mcp.expectLaunch?.();
  };

  const server = createServer((socket) => {
    const abandoned = new AbortController();
    clearTimeout(idle);
    connections.add(socket);
    socket.on('close', () => {
      abandoned.abort();
      connections.delete(socket);
      startIdling();
    });
    serve(socket, abandoned.signal).catch((error: unknown) => {
      log.warn(`shell call: ${messageOf(error)}`);
      socket.destroy();
    });
  });

  enterSocketFolder(settings.stateDir);
  const listening = `./new-${process.pid}`;
  await endpoint.listen(server, listening);
  const { ino } = statSync(listening);
  if (!address.claim(listening, number)) return app.exit(0, 'another server was first');

  const isReachable = (): boolean => statSync(address.socket(number), { throwIfNoEntry: false })?.ino === ino;
  app.onExit(() => {
    if (isReachable()) address.release(number);
    server.close();
    return Promise.resolve();
  });
  setInterval(() => {
    if (!isReachable()) void app.exit(0, 'its socket was removed');
  }, SOCKET_CHECK_MS);
  startIdling();
  process.stdout.on('error', ignore).write('listening\n');
}
