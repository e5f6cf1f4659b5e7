// The tests' own view of the process table, apart from the product's code.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

export interface Sighting {
  pid: number;
  start: string;
  parent: number;
  state: string;
  command: string;
}

// Where /proc is missing every process would look dead, and every check for leftovers would pass.
function requireProc() {
  if (!existsSync('/proc/self/stat')) throw new Error("The tests' count of processes needs Linux's /proc");
}

function read(pid: number, name: string) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    requireProc();
    return '';
  }
}

/** Undefined for a dead process or a zombie. */
export function sight(pid: number): Sighting | undefined {
  const stat = read(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields[19] || 'ZX'.includes(fields[0]!)) return undefined;
  const command = read(pid, 'cmdline').replaceAll('\0', ' ').trim();
  return { pid, start: fields[19], parent: Number(fields[1]), state: fields[0]!, command };
}

function allPids() {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1);
}

/** The processes with this variable in their environment. */
export function carrying(variable: string) {
  return allPids()
    .filter((pid) => `\0${read(pid, 'environ')}`.includes(`\0${variable}=`))
    .flatMap((pid) => sight(pid) ?? []);
}

/** The process and its descendants, parents first. */
export function treeOf(root: number) {
  const all = allPids().flatMap((pid) => sight(pid) ?? []);
  const tree = all.filter(({ pid }) => pid === root);
  for (const member of tree) tree.push(...all.filter(({ parent }) => parent === member.pid));
  return tree;
}

export function stillLives({ pid, start }: Sighting) {
  return sight(pid)?.start === start;
}

/** Signals a process that was sighted, unless its pid has gone to another since. */
export function signal(target: Sighting, name: NodeJS.Signals) {
  try {
    if (target.pid > 1 && stillLives(target)) process.kill(target.pid, name);
  } catch {
    // It ended between the check and the signal.
  }
}

/** Stops them all first, so that none can act on another's death. */
export function killTogether(victims: Sighting[]) {
  for (const name of ['SIGSTOP', 'SIGKILL'] as const) for (const victim of victims) signal(victim, name);
}

const DEADLINE_MS = 90_000;

/** Like `expect.poll(ask).toEqual(wanted)`, which serves neither concurrent tests nor scripts. */
export async function until<T>(what: string, ask: () => T | Promise<T>, wanted: T) {
  const end = Date.now() + DEADLINE_MS;
  for (let pause = 10; ; pause = Math.min(2 * pause, 250)) {
    const answer = await ask();
    if (isDeepStrictEqual(answer, wanted)) return;
    if (Date.now() > end)
      throw new Error(`${what}: wanted ${JSON.stringify(wanted)}, saw ${JSON.stringify(answer)}`);
    await sleep(pause);
  }
}
