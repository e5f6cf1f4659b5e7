import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import { platform } from '../platform/index.js';
import { deferred, ignore } from '../support/async.js';
import { within } from '../support/deadline.js';
import type { Logger } from '../support/logger.js';
import { distPath } from '../support/paths.js';
import type { Identity } from './platforms/process-table.js';
import { orUndefined } from './platforms/procfs.js';

// The outer shell exits at once, which takes the inner one out of the server's process tree. A line on the
// pipe dismisses it; the pipe's end without a line means that the server has died. If the installation has been
// removed by then, Node reads the reaper from descriptor 4, which keeps that file open.
const SCRIPT = `(read -r line <&3 && exit
[ -e "$2" ] && exec "$@" 3<&- 4<&-
exec "$1" - "$3" "$4" "$5" 3<&- <&4) &`.replaceAll('\n', '; ');
const DISMISS_MS = 1000;
/** A guardian that dies younger than this is replaced only after as long again, so that nothing spins. */
const SETTLED_MS = 1000;

interface Post {
  pipe: Socket;
  gone: Promise<void>;
}

/** A shell that waits for this server's death, and then runs the reaper on its records. */
export class Guardian {
  #post: Post | undefined;
  #replacement: NodeJS.Timeout | undefined;
  #diedYoung = false;
  /** Held open for a guardian that is replaced after the installation has gone. */
  #reaperFile: number | undefined;

  constructor(
    private readonly stateDir: string,
    private readonly log: Logger,
  ) {}

  /** Starts it, unless it is there. */
  ensure(server: Identity): void {
    if (this.#post) return;
    clearTimeout(this.#replacement);
    const born = Date.now();
    const post = this.#start(server);
    this.#post = post;
    if (!post) {
      this.#replace(server, born);
      return;
    }
    void post.gone.then(() => {
      if (this.#post === post) this.#replace(server, born);
    });
  }

  /** For a server that has nothing left to guard. Bounded. */
  async dismiss(): Promise<void> {
    clearTimeout(this.#replacement);
    const post = this.#post;
    this.#post = undefined;
    if (this.#reaperFile !== undefined) closeSync(this.#reaperFile);
    this.#reaperFile = undefined;
    if (!post) return;
    post.pipe.end('done\n');
    await within(post.gone, DISMISS_MS);
  }

  #replace(server: Identity, born: number): void {
    this.#post = undefined;
    const young = Date.now() - born < SETTLED_MS;
    const again = young && this.#diedYoung;
    this.#diedYoung = young;
    this.log[again ? 'debug' : 'warn']('The guardian is gone; starting another');
    this.#replacement = setTimeout(() => this.ensure(server), again ? SETTLED_MS : 0).unref();
  }

  #start(server: Identity): Post | undefined {
    let child: ChildProcess;
    try {
      child = this.#spawn(server);
    } catch (error) {
      this.log.debug(`Cannot start the guardian: ${String(error)}`);
      return undefined;
    }
    child.on('error', (error) => this.log.debug(`Cannot start the guardian: ${error.message}`));
    if (child.pid === undefined) return undefined;
    child.unref();
    const pipe = (child.stdin ?? child.stdio[3]) as Socket;
    const gone = deferred();
    pipe.on('error', ignore).on('close', () => gone.resolve());
    pipe.unref();
    return { pipe, gone: gone.promise };
  }

  #spawn({ pid, start }: Identity): ChildProcess {
    const reaper = [distPath('reaper.cjs'), this.stateDir, String(pid), start];
    const { NODE_OPTIONS, NODE_EXTRA_CA_CERTS, ...env } = process.env;
    const options = { detached: true, windowsHide: true, cwd: path.parse(process.execPath).root, env };
    if (!platform.hasPosixShell) {
      return spawn(process.execPath, [...reaper, '--wait'], {
        ...options,
        stdio: ['pipe', 'ignore', 'ignore'],
      });
    }
    this.#reaperFile ??= orUndefined(() => openSync(distPath('reaper.cjs'), 'r'));
    return spawn('/bin/sh', ['-c', SCRIPT, 'breakwater-guardian', process.execPath, ...reaper], {
      ...options,
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', this.#reaperFile ?? 'ignore'],
    });
  }
}
