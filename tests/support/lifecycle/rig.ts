import { spawn, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import path from 'node:path';
import type { SessionRecord } from '../../../src/containment/record.js';
import { serverEnv } from '../environment.js';
import { carrying, sight, signal, stillLives, until, type Sighting } from './census.js';
import { startHost, type HostOptions } from './host.js';

export function newTag() {
  return `BW_TEST_${randomBytes(8).toString('hex')}`;
}

/**
 * Servers with a home of their own, so that no other test's server cleans up for them, and an independent count of
 * all that they start: every such process inherits the rig's tag, or is watched by pid.
 */
export class Rig {
  readonly folder = realpathSync(mkdtempSync('/tmp/bw-rig-'));
  readonly home = path.join(this.folder, 'home');
  readonly #tmp = path.join(this.folder, 'tmp');
  readonly #tag = newTag();
  readonly #watched = new Map<number, Sighting>();
  readonly #bystanders: ChildProcess[] = [];
  #servers = 0;

  constructor() {
    const cache = path.join(serverEnv().BREAKWATER_HOME!, 'cache');
    for (const folder of [this.home, this.#tmp, cache]) mkdirSync(folder, { recursive: true });
    symlinkSync(cache, path.join(this.home, 'cache'));
  }

  /** What a server needs to belong to this rig. */
  get env() {
    return { BREAKWATER_HOME: this.home, TMPDIR: this.#tmp, [this.#tag]: '1' };
  }

  startServer(options: HostOptions = {}) {
    const logFile = path.join(this.folder, `server-${++this.#servers}.log`);
    return startHost(logFile, serverEnv({ ...this.env, ...options.env }), options);
  }

  /** Counts a living process as the rig's, whatever its environment. */
  watch(pid: number) {
    const sighting = sight(pid);
    if (!sighting) throw new Error(`Process ${pid} should be alive`);
    this.#watched.set(pid, sighting);
    return sighting;
  }

  /** A stranger to the servers, younger than their workers so far. It does not survive even a SIGCONT. */
  async addBystander() {
    const child = spawn('sh', ['-c', 'trap "exit 1" CONT; echo; read x']);
    this.#bystanders.push(child);
    await once(child.stdout, 'data');
    return child;
  }

  disturbedBystanders() {
    return this.#bystanders.map(({ pid }) => pid!).filter((pid) => (sight(pid)?.state ?? 'T') === 'T');
  }

  processes() {
    const all = [...carrying(this.#tag), ...[...this.#watched.values()].filter(stillLives)];
    return [...new Map(all.map((sighting) => [sighting.pid, sighting])).values()];
  }

  guardianOf(server: Pick<Sighting, 'pid'>) {
    return this.processes().find(({ command }) => guards(command, server));
  }

  openRecords() {
    const folder = path.join(this.home, 'records');
    return this.#namesIn(folder)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => {
        try {
          return [JSON.parse(readFileSync(path.join(folder, name), 'utf8')) as SessionRecord];
        } catch (error) {
          // Closed since the listing.
          if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
          throw error;
        }
      });
  }

  /** The processes, records and scratch folders besides these servers, each with its guardian and one spare worker. */
  leftBeside(...servers: Pick<Sighting, 'pid'>[]) {
    const records = this.openRecords();
    const isUnused = ({ session, processes }: SessionRecord) =>
      !session && processes.length === 1 && !this.#watched.has(processes[0]!.pid);
    const spares = servers.flatMap(
      ({ pid }) => records.find((record) => record.server?.pid === pid && isUnused(record)) ?? [],
    );
    const allowed = [...servers, ...spares.flatMap(({ processes }) => processes)].map(({ pid }) => pid);
    const strays = this.processes().filter(
      ({ pid, command }) => !allowed.includes(pid) && !servers.some((server) => guards(command, server)),
    );
    return [
      ...strays.map(({ pid, command }) => `${pid} ${command}`),
      ...records.filter((record) => !spares.includes(record)).map((record) => JSON.stringify(record)),
      ...this.#namesIn(this.#tmp).filter(
        (name) => name.startsWith('bw-') && !spares.some(({ scratch }) => scratch?.endsWith(name)),
      ),
    ];
  }

  /** The check that ends every fault. */
  async expectNothingBeside(...servers: Pick<Sighting, 'pid'>[]) {
    await until('Left behind', () => this.leftBeside(...servers), []);
    const disturbed = this.disturbedBystanders();
    if (disturbed.length > 0) throw new Error(`Bystanders were signalled: ${disturbed}`);
  }

  async dispose() {
    for (const bystander of this.#bystanders) bystander.kill('SIGKILL');
    const killAll = () => this.processes().map((process) => signal(process, 'SIGKILL')).length;
    await until('Processes that outlast the test', killAll, 0);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  #namesIn(folder: string) {
    return existsSync(folder) ? readdirSync(folder) : [];
  }
}

function guards(command: string, server: Pick<Sighting, 'pid'>) {
  return command.includes(' breakwater-guardian ') && command.split(' ').at(-2) === String(server.pid);
}
