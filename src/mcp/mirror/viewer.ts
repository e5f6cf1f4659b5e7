import type { Socket } from 'node:net';
import { DapConnection } from '../../dap/connection.js';
import { badInput, unsupported } from '../../protocol/errors.js';
import type { DebugSession } from '../../session/debug-session.js';
import { ignore } from '../../support/async.js';
import { sameSecret } from '../../support/secret.js';
import { StopView, type Sanitiser } from './stop-view.js';

/** What a connection gets before it has given the token. */
const STRANGER_MS = 10_000;
const STRANGER_BYTES = 64 * 1024;

export interface Watched {
  session: DebugSession;
  token: string;
  safe: Sanitiser;
}

/** One editor's DAP connection to a mirror. It is read-only. */
export class Viewer {
  readonly #dap: DapConnection;
  /** `admitted` once it has given the token; `watching` once it is configured and takes events. */
  #standing: 'stranger' | 'admitted' | 'watching' = 'stranger';
  #view: StopView;

  constructor(
    private readonly socket: Socket,
    private readonly watched: Watched,
  ) {
    this.#view = new StopView(watched.session, watched.safe);
    const turnAway = (): void => {
      if (this.#standing === 'stranger') socket.destroy();
    };
    setTimeout(turnAway, STRANGER_MS).unref();
    socket.on('data', () => {
      if (socket.bytesRead > STRANGER_BYTES) turnAway();
    });
    this.#dap = new DapConnection(
      { input: socket, output: socket },
      {
        request: (command, args) =>
          Promise.resolve().then(() => this.#answer(command, (args ?? {}) as Record<string, unknown>)),
        event: ignore,
        text: turnAway,
        malformed: turnAway,
        closed: ignore,
      },
    );
  }

  /** The debug session's state has changed. */
  follow(): void {
    const { session, safe } = this.watched;
    this.#view = new StopView(session, safe);
    if (this.#standing !== 'watching') return;
    if (session.phase.state !== 'paused')
      return this.#dap.sendEvent('continued', { threadId: 1, allThreadsContinued: true });
    const { reason, thread, exception } = safe(session.phase.snapshot.stop);
    const text = exception && `${exception.type}: ${exception.message}`;
    this.#dap.sendEvent('stopped', { reason, threadId: thread, allThreadsStopped: true, text });
  }

  dismiss(): void {
    if (this.#standing !== 'stranger') this.#dap.sendEvent('terminated');
    this.socket.destroySoon();
  }

  #answer(command: string, args: Record<string, unknown>): unknown {
    if (command === 'initialize') return { supportsConfigurationDoneRequest: true };
    if (command === 'attach' || command === 'launch') return this.#admit(args.token);
    if (this.#standing === 'stranger')
      throw badInput('Attach first, with the "token" that the sessions tool gave.');
    switch (command) {
      case 'configurationDone':
        this.#standing = 'watching';
        return this.#afterResponse(() => this.follow());
      case 'disconnect':
        return this.#afterResponse(() => this.socket.destroySoon());
      case 'threads':
        return this.#view.threads();
      case 'stackTrace':
        return this.#view.stack(
          Number(args.threadId),
          Number(args.startFrame ?? 0),
          Number(args.levels ?? 0),
        );
      case 'scopes':
        return this.#view.scopes(Number(args.frameId));
      case 'variables':
        return this.#view.variables(Number(args.variablesReference));
      // Editors send these unasked, and show a refusal as an error.
      case 'setExceptionBreakpoints':
        return {};
      case 'setBreakpoints': {
        const asked = Array.isArray(args.breakpoints) ? args.breakpoints : [];
        return { breakpoints: asked.map(() => ({ verified: false, message: 'This mirror is read-only.' })) };
      }
      default:
        throw unsupported(
          `This mirror is read-only, so "${command}" is refused. The agent controls the program.`,
        );
    }
  }

  #admit(token: unknown): object {
    if (typeof token !== 'string' || !sameSecret(token, this.watched.token)) {
      this.#afterResponse(() => this.socket.destroySoon());
      throw badInput('The "token" is missing or wrong. Use the one that the sessions tool gave.');
    }
    this.#standing = 'admitted';
    return this.#afterResponse(() => this.#dap.sendEvent('initialized'));
  }

  #afterResponse(action: () => void): object {
    setImmediate(action);
    return {};
  }
}
