// The worker's side of one stand-in: it debugs that one's program, and tells it how the program ended.
import { mkdtempSync } from 'node:fs';
import { Socket } from 'node:net';
import path from 'node:path';
import { signaller, type Signaller } from '../../../containment/identity.js';
import { debuggerError, isKind } from '../../../protocol/errors.js';
import { describeExit } from '../../../protocol/exit.js';
import type { Exit } from '../../../protocol/results.js';
import { deferred } from '../../../support/async.js';
import { onLines } from '../../../support/lines.js';
import type { Host } from '../../language.js';
import { debuggerDied } from '../../shared/wrapper.js';
import { CpuAffinity } from '../affinity.js';
import { connect, delveCommand, dialDelve } from '../delve/start.js';
import type { GoOptions } from '../options.js';
import type { FromStandIn, Hello, ToStandIn } from './messages.js';

export interface DelveChoice {
  dlv: string;
  options: GoOptions;
  stopOnEntry: boolean;
}

export class StandIn {
  readonly #hello = deferred<Hello>();
  readonly hello = this.#hello.promise;
  readonly #program = deferred<Signaller>();
  readonly #delveExit = deferred<Exit>();
  #delve: { pid: number; signal: Signaller } | undefined;
  #hasStarted = false;
  #hasEnded = false;

  constructor(
    private readonly socket: Socket,
    private readonly host: Host,
  ) {
    onLines(socket, (line) => this.#receive(JSON.parse(line) as FromStandIn));
    // Only SIGKILL ends a stand-in before its program, and it was meant for the program.
    socket.on('close', () => {
      if (!this.#delve) this.#delveExit.resolve({});
      void this.#signal('SIGKILL');
    });
  }

  send(message: ToStandIn): void {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }

  async debug(
    { argv: [file, ...args], cwd, env }: Hello,
    { dlv, options, stopOnEntry }: DelveChoice,
  ): Promise<void> {
    const { host } = this;
    const folder = mkdtempSync(path.join(host.scratch, 'd'));
    // Otherwise Delve 1.27 kills the program's whole process group when its client leaves.
    const command = ['exec', '--accept-multiclient', file, '--', ...args];
    const spec = delveCommand({ dlv, options, args: command, cwd, env }, folder);
    this.send({ kind: 'startDelve', spec });
    const listening = dialDelve(folder, host.signal);
    const socket = await host.expect(
      Promise.race([listening, this.#delveExit.promise]),
      'Delve did not start',
    );
    if (!(socket instanceof Socket)) return this.#onDelveExit(file, socket);
    const exited = (exit: Exit): void => {
      this.#end(exit);
      // The stand-in ends Delve, unless it was killed itself.
      if (this.socket.destroyed) void this.#delve?.signal('SIGKILL');
    };
    const started = (pid: number): void => {
      this.#hasStarted = true;
      this.#program.resolve(signaller(pid));
    };
    const onBusy = (): void => {
      if (this.#delve) void CpuAffinity.find({ cwd, env }, host)?.pin(this.#delve.pid);
    };
    const owner = { started, exited, foundDead: exited };
    const opened = connect(
      socket,
      { kind: 'launched', cwd: host.root, stopOnEntry, onBusy, owner },
      host,
    ).catch((error: unknown) => {
      // The command may kill its own program at any time.
      if (!isKind(error, 'died') && !this.socket.destroyed) throw error;
    });
    await Promise.all([opened, this.#delveExit.promise.then((exit) => this.#onDelveExit(file, exit))]);
  }

  async #onDelveExit(file: string, exit: Exit): Promise<void> {
    if (this.#hasEnded || this.socket.destroyed || this.host.signal.aborted) return;
    if (!this.#hasStarted) {
      throw debuggerError(
        `Delve ${describeExit(exit)} as it started ${path.basename(file)}. The output says why.`,
      );
    }
    debuggerDied(file, this.host);
    await this.#signal('SIGKILL');
    this.#end({});
  }

  #receive(message: FromStandIn): void {
    if (message.kind === 'hello') this.#hello.resolve(message.hello);
    else if (message.kind === 'delveStarted')
      this.#delve = { pid: message.pid, signal: signaller(message.pid) };
    else if (message.kind === 'delveExited') this.#delveExit.resolve(message.exit);
    else void this.#signal(message.signal);
  }

  async #signal(signal: NodeJS.Signals): Promise<void> {
    const signalProgram = await this.#program.promise;
    if (!this.#hasEnded) await signalProgram(signal);
  }

  #end(exit: Exit): void {
    if (!this.#hasEnded) this.send({ kind: 'exit', exit });
    this.#hasEnded = true;
  }
}
