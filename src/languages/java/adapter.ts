import type { Readable, Writable } from 'node:stream';
import { BreakwaterError, isKind } from '../../protocol/errors.js';
import { overDap, type AgentConnection, type AgentListener } from '../agent/connection.js';
import { AgentDriver } from '../agent/driver.js';
import { PREFIX, type AgentResponse } from '../agent/protocol.js';
import type { Host } from '../language.js';
import type { Lookup } from '../shared/executables.js';
import { adapterArguments } from './adapter-build.js';
import { findJdk, jdkTool, toolEnvironment } from './jdk.js';
import type { JavaOptions } from './options.js';

const LONGEST_WAIT_MS = 600_000;
/** Aborting an overdue call takes seconds, and a compilation for a lambda cannot be aborted at all. */
const INTERRUPT_MS = 30_000;

export interface ListenOptions {
  /** Only one JVM will connect. */
  once: boolean;
  /** The JVMs that a debugged one starts connect too. */
  followsChildren: boolean;
  stopOnEntry: boolean;
}

/**
 * The worker's end of the adapter in `runtime`. One adapter is the agent of all the JVMs of a debug session, so
 * the agent protocol's requests and events also name a `vm`. Those that name none are the adapter's own.
 */
export class Adapter {
  readonly #connection: AgentConnection;
  readonly #listeners = new Map<number, AgentListener>();
  #stopOnEntry = false;

  private constructor(
    private readonly host: Host,
    streams: { input: Readable; output: Writable },
  ) {
    const connect = overDap(streams, host);
    this.#connection = connect({
      event: (name, body) => this.#onEvent(name, body as { vm: number }),
      closed: () => this.#listeners.forEach((listener) => listener.closed()),
    });
  }

  static async start(
    programJava: string | undefined,
    lookup: Lookup,
    { sourcePaths, debuggerJava }: JavaOptions,
    host: Host,
  ): Promise<Adapter> {
    const jdk = await findJdk(programJava, lookup, host);
    const env = toolEnvironment(lookup.env);
    const args = await adapterArguments(jdk, env, host);
    const file = debuggerJava ?? jdkTool(jdk, 'java');
    const { stdin, stdout } = await host.spawnDebugger({ file, args, cwd: lookup.cwd, env }, 'dap');
    const adapter = new Adapter(host, { input: stdout as Readable, output: stdin as Writable });
    const roots = [...new Set([...sourcePaths, lookup.cwd, host.root])];
    await host.expect(adapter.#request('initialize', { roots }), 'The debugger did not answer');
    return adapter;
  }

  /** Compiles a single-file program, and names its main class. */
  compile(file: string, options: string[], into: string): Promise<string> {
    return this.#request('compile', { file, options, into });
  }

  /** The option with which a JVM connects to this adapter and waits for its breakpoints. */
  async agentOption({ stopOnEntry, ...options }: ListenOptions): Promise<string> {
    this.#stopOnEntry = stopOnEntry;
    const port = await this.#request<number>('listen', options);
    return `-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address=127.0.0.1:${port}`;
  }

  /** Returns the JVM's number, for `connect`. */
  attach(address: { host: string; port: number }): Promise<number> {
    return this.#request('attach', address);
  }

  connect(vm: number): Promise<void> {
    const connect = (listener: AgentListener): AgentConnection => {
      this.#listeners.set(vm, listener);
      return {
        request: (command, args, timeoutMs) => this.#connection.request(command, { ...args, vm }, timeoutMs),
        close: () => void this.#listeners.delete(vm),
      };
    };
    const setup = { connect, host: this.host, stopOnEntry: this.#stopOnEntry, interruptMs: INTERRUPT_MS };
    return this.host.connect((events) => new AgentDriver({ ...setup, events }));
  }

  async #request<Result>(method: string, args: object): Promise<Result> {
    const { result, error } = await this.#connection.request<AgentResponse>(
      PREFIX + method,
      args,
      LONGEST_WAIT_MS,
    );
    if (error) throw new BreakwaterError(error.kind, error.message);
    return result as Result;
  }

  #onEvent(name: string, { vm, ...body }: { vm: number }): void {
    if (name === `${PREFIX}connected`) {
      this.connect(vm).catch((error: unknown) => {
        // A JVM or an adapter that died has its own report coming.
        if (isKind(error, 'debugger', 'timeout', 'internal')) this.host.fail(error);
      });
    } else if (name === `${PREFIX}disconnected`) {
      this.#listeners.get(vm)?.closed();
      this.#listeners.delete(vm);
    } else {
      this.#listeners.get(vm)?.event(name, body);
    }
  }
}
