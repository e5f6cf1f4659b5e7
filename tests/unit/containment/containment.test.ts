// Real processes, with a shell in the worker's place.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createContainment } from '../../../src/containment/containment.js';
import type { Enclosure } from '../../../src/containment/enclosure.js';
import { startTimeOf } from '../../../src/containment/identity.js';
import { readRecords } from '../../../src/containment/leftovers.js';
import { loggerFrom } from '../../../src/support/logger.js';
import { firstLine, startChild } from '../../support/children.js';
import { needs } from '../../support/needs.js';
import { expectAllToDie, isAlive } from '../../support/processes.js';
import { tempDir } from '../../support/server.js';

needs('linux', 'setsid', 'prlimit');

function setUp(stateDir = tempDir()) {
  const lines: string[] = [];
  const containment = createContainment({
    stateDir,
    log: loggerFrom((level, text) => lines.push(`${level} ${text}`)),
  });
  onTestFinished(() => containment.close());
  function enclose() {
    const enclosure = containment.enclose();
    onTestFinished(async () => {
      enclosure.describe({ keepChildren: false });
      await enclosure.reap();
      enclosure.release();
    });
    return enclosure;
  }
  return { stateDir, lines, enclose };
}

/** Runs the script as the enclosure's worker, and returns the pids on its first line of output. */
async function run(enclosure: Enclosure, script: string) {
  const { file, args, env } = enclosure.wrap({
    file: 'sh',
    args: ['-c', script],
    env: { PATH: process.env.PATH! },
  });
  const worker = startChild(file, args, { env, detached: true });
  enclosure.track('worker', worker.pid);
  return { worker, pids: (await firstLine(worker)).split(' ').map(Number) };
}

/** A shell fragment that gives the pid of an orphan, once that has closed its stdout (at `@`) and so is set up. */
const orphan = (prefix: string, body: string) =>
  `$(${prefix} sh -c '${body.replace('@', () => 'echo $$; exec >&-')}' &)`;
const sleeper = (prefix: string) => orphan(prefix, '@; exec sleep 600');

describe('reap', () => {
  it('ends orphans, daemons and children without an environment, and says so, but no bystander', async () => {
    const { enclose } = setUp();
    const [enclosure, neighbour] = [enclose(), enclose()];
    const kinds = ['', 'setsid', 'env -i', 'setsid env -i'];
    const { worker, pids } = await run(enclosure, `echo ${kinds.map(sleeper).join(' ')}; read x`);
    const others = [
      startChild('sleep', ['600']).pid,
      ...(await run(neighbour, `echo $$ ${sleeper('setsid')}; read x`)).pids,
    ];
    worker.kill('SIGKILL');

    const { reaped, survivors } = await enclosure.reap();

    expect(survivors).toEqual([]);
    expect(pids.filter(isAlive)).toEqual([]);
    expect(reaped.map(({ pid }) => pid).sort()).toEqual(pids.sort());
    expect(reaped[0]!.command).toContain('sleep 600');
    expect(others.filter(isAlive)).toEqual(others);
    expect(await enclosure.reap()).toEqual({ reaped: [], survivors: [] });
  });

  it('asks before it kills, even a stopped process', async () => {
    const enclosure = setUp().enclose();
    const farewell = path.join(tempDir(), 'farewell');
    const { worker } = await run(enclosure, `trap 'echo > ${farewell}; exit' TERM; echo $$; read x`);
    worker.kill('SIGSTOP');
    await enclosure.reap();
    expect(existsSync(farewell)).toBe(true);
  });

  it('ends a daemon that ignores SIGTERM and keeps forking', async () => {
    const enclosure = setUp().enclose();
    const born = path.join(tempDir(), 'born');
    const breeder = `trap "" TERM; @; while :; do setsid sleep 600 & echo $! >> ${born}; sleep 0.01; done`;
    const { pids } = await run(enclosure, `echo ${orphan('setsid', breeder)}`);
    expect((await enclosure.reap()).survivors).toEqual([]);
    const children = readFileSync(born, 'utf8').trim().split('\n').map(Number);
    expect([...pids, ...children].filter(isAlive)).toEqual([]);
  });

  it('finds the family of a nested server, which overwrites the second mark', async () => {
    const enclosure = setUp().enclose();
    const { pids } = await run(enclosure, `echo ${sleeper('setsid prlimit --locks=1099511627777:')}`);
    await enclosure.reap();
    expect(pids.filter(isAlive)).toEqual([]);
  });

  it('spares the children with keepChildren, but not the program', async () => {
    const enclosure = setUp().enclose();
    enclosure.describe({ keepChildren: true });
    const { worker, pids } = await run(enclosure, `sh -c 'sleep 600 & echo $$ $!; wait'; read x`);
    const [program, child] = pids as [number, number];
    enclosure.track('program', program);
    expect(await enclosure.reap()).toEqual({ reaped: [], survivors: [] });
    expect([worker.pid, program, child].filter(isAlive)).toEqual([child]);
  });

  it("does not take a stranger's pid on a debugger's word", async () => {
    const enclosure = setUp().enclose();
    const { worker } = await run(enclosure, 'echo $$; read x');
    const stranger = startChild('sleep', ['600']);
    enclosure.track('program', stranger.pid);
    await enclosure.reap();
    expect([worker.pid, stranger.pid].filter(isAlive)).toEqual([stranger.pid]);
  });

  it('leaves an attached program until it is told to end it', async () => {
    const enclosure = setUp().enclose();
    await run(enclosure, 'echo $$; read x');
    const attached = startChild('sh', ['-c', 'trap "" TERM; echo; read x']);
    await firstLine(attached);
    enclosure.track('attached', attached.pid);
    await enclosure.reap();
    expect(isAlive(attached.pid)).toBe(true);
    expect((await enclosure.endAttached()).survivors).toEqual([]);
    await expectAllToDie([attached.pid]);
  });
});

describe('the record', () => {
  it('exists before the worker, takes late pids and facts, and is closed with the scratch folder', async () => {
    const { enclose, stateDir } = setUp();
    const enclosure = enclose();
    const only = async () => (await readRecords(stateDir))[0]!;
    expect(readdirSync(path.join(stateDir, 'records'))).toHaveLength(1);
    await expect.poll(only).toMatchObject({
      standing: 'live',
      record: { version: 1, server: { pid: process.pid }, processes: [] },
    });
    expect(statSync(enclosure.scratch).mode & 0o777).toBe(0o700);

    const { worker } = await run(enclosure, 'echo $$; read x');
    for (const pid of [0, -1, NaN]) enclosure.track('program', pid);
    enclosure.describe({ session: 's1', state: 'paused' });
    await expect.poll(async () => (await only()).record.state, { timeout: 30_000 }).toBe('paused');
    expect((await only()).record.processes).toEqual([
      { role: 'worker', pid: worker.pid, start: await startTimeOf(worker.pid), session: worker.pid },
    ]);

    await enclosure.reap();
    enclosure.release();
    enclosure.track('attached', process.pid);
    expect(await readRecords(stateDir)).toEqual([]);
    expect(readdirSync(path.join(stateDir, 'history'))).toHaveLength(1);
    expect(existsSync(enclosure.scratch)).toBe(false);
  });

  it('is not needed to reap: a home that cannot be written costs one warning', async () => {
    const file = path.join(tempDir(), 'file');
    writeFileSync(file, '');
    const { enclose, lines } = setUp(file);
    const enclosure = enclose();
    const { pids } = await run(enclosure, `echo ${sleeper('setsid')}`);
    await enclosure.reap();
    expect(pids.filter(isAlive)).toEqual([]);
    expect(lines).toEqual([expect.stringMatching(/^warn Cannot keep records.*BREAKWATER_HOME/)]);
  });
});
