import type { Readable, Writable } from 'node:stream';
import { DapConnection } from '../../dap/connection.js';
import { debuggerError, fromWire, isKind, unsupported, type WireError } from '../../protocol/errors.js';
import { clip } from '../../support/text.js';
import type { Host } from '../language.js';
import type { Lookup } from '../shared/executables.js';
import { adapterArguments } from './adapter-build.js';
import { JavaDriver, type JvmEvent, type JvmSetup } from './driver.js';
import { findJdk, jdkTool, toolEnvironment } from './jdk.js';
import type { JavaOptions } from './options.js';

const LONGEST_WAIT_MS = 600_000;

/**
 * The worker's end of the adapter in `runtime`. One adapter serves all the JVMs of a debug session, so it
 * speaks DAP's framing with requests of its own: they name a JVM, and answer in the shapes of `Driver`.
 */
export class Adapter {
  readonly #dap: DapConnection;
  readonly #drivers = new Map<number, JavaDriver>();
  #stopOnEntry = false;

  private constructor(
    private readonly host: Host,
    streams: { input: Readable; output: Writable },
  ) {
    this.#dap = new DapConnection(streams, {
      event: (event, body) => this.#onEvent({ event, ...(body as object) } as JvmEvent),
      request: (command) => Promise.reject(unsupported(`Breakwater does not answer "${command}".`)),
      text: (text) => host.log.debug(`debugger printed: ${clip(text, 500)}`),
      malformed: (cause) =>
        host.fail(debuggerError(`The debugger sent a malformed DAP frame: ${cause}. Restart.`)),
      closed: () => this.#drivers.forEach((driver) => driver.events.closed()),
    });
    host.defer(() => this.#dap.close());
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
    await host.expect(
      adapter.request('initialize', { roots }, LONGEST_WAIT_MS),
      'The debugger did not answer',
    );
    return adapter;
  }

  async request<Result = undefined>(command: string, args: object, timeoutMs?: number): Promise<Result> {
    const { result, error } = await this.#dap.request<{ result: Result; error?: WireError }>(
      command,
      args,
      timeoutMs,
    );
    if (error) throw fromWire(error);
    return result;
  }

  /** Compiles a single-file program, and names its main class. */
  compile(file: string, options: string[], into: string): Promise<string> {
    return this.request('compile', { file, options, into }, LONGEST_WAIT_MS);
  }

  /** The option with which a JVM connects to this adapter and waits for its breakpoints. */
  async agentOption({ once, stopOnEntry }: { once: boolean; stopOnEntry: boolean }): Promise<string> {
    this.#stopOnEntry = stopOnEntry;
    const port = await this.request<number>('listen', { once }, LONGEST_WAIT_MS);
    return `-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address=127.0.0.1:${port}`;
  }

  connect(setup: Omit<JvmSetup, 'adapter' | 'host'>): Promise<void> {
    return this.host.connect((events) => {
      const driver = new JavaDriver({ ...setup, adapter: this, host: this.host }, events);
      this.#drivers.set(setup.vm, driver);
      return driver;
    });
  }

  #onEvent(event: JvmEvent): void {
    if (event.event !== 'connected') {
      this.#drivers.get(event.vm)?.handle(event);
      if (event.event === 'closed') this.#drivers.delete(event.vm);
      return;
    }
    this.connect({ vm: event.vm, stopOnEntry: this.#stopOnEntry }).catch((error: unknown) => {
      // A JVM or an adapter that died has its own report coming.
      if (isKind(error, 'debugger', 'timeout', 'internal')) this.host.fail(error);
    });
  }
}
