import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import type { Ending } from '../../../src/protocol/messages.js';
import { fakeMachine, GRACE_MS, HEARTBEAT_MS, START } from '../../support/fake-pair.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());
const advance = (ms: number) => vi.advanceTimersByTimeAsync(ms);

async function started() {
  const machine = fakeMachine();
  const proxy = machine.createProxy();
  const endings: Ending[] = [];
  proxy.on('event', (event) => event.event === 'ended' && endings.push(event.ending));
  proxy.start(START);
  await advance(10);
  return { machine, proxy, endings, worker: machine.workers[0]!, enclosure: machine.enclosures[0]! };
}

describe('stop', () => {
  test('is latched, asks once over IPC, and resolves only after the exit', async () => {
    const { machine, proxy, worker } = await started();
    const done = vi.fn();
    expect(proxy.stop()).toBe(proxy.stop());
    void proxy.stop().then(done);
    await advance(5);
    expect(done).not.toHaveBeenCalled();
    await advance(2 * GRACE_MS);
    expect(done).toHaveBeenCalledOnce();
    expect(worker.received.filter(({ kind }) => kind === 'terminate')).toHaveLength(1);
    expect(worker.signals).toEqual([]);
    expect(machine.lines).toEqual([]);
  });

  test('forces a worker that was already sent a signal, since `killed` is no evidence', async () => {
    const { machine, proxy, worker } = await started();
    worker.frozen = true;
    worker.kill('SIGTERM');
    expect(proxy.isRunning()).toBe(true);
    void proxy.stop();
    await advance(GRACE_MS - 1);
    expect(worker.alive).toBe(true);
    await advance(10);
    expect(worker.signalCode).toBe('SIGKILL');
    expect(machine.linesWith('Force killing')).toHaveLength(1);
  });

  test('survives cleanup: the pid stays, and so does the escalation', async () => {
    const { proxy, worker } = await started();
    worker.frozen = true;
    void proxy.stop();
    proxy.cleanup();
    await advance(GRACE_MS + 10);
    expect(proxy.getProxyPid()).toBe(worker.pid);
    expect(worker.alive).toBe(false);
  });

  test('keeps reaping while something survives, and warns now and then', async () => {
    const { machine, proxy, enclosure } = await started();
    machine.survivors = [77];
    void proxy.stop();
    await advance(61_000);
    expect(proxy.teardown!.survivors).toEqual([77]);
    expect(machine.linesWith('teardown pending')).toHaveLength(3);
    expect(enclosure.releases).toBe(0);
    machine.survivors = [];
    await advance(1000);
    expect(enclosure.releases).toBe(1);
  });
});

describe('the end of a worker', () => {
  test('one that only says it has ended is stopped all the same', async () => {
    const { proxy, worker, endings } = await started();
    worker.frozen = true;
    worker.emit('message', { kind: 'event', event: 'ended', ending: { cause: 'exited', exit: { code: 0 } } });
    expect(proxy.isRunning()).toBe(false);
    await advance(GRACE_MS + 600);
    expect(worker.signalCode).toBe('SIGKILL');
    expect(endings).toEqual([{ cause: 'exited', exit: { code: 0 } }]);
  });

  test('one that has exited is sent nothing, but its descendants are reaped', async () => {
    const { machine, proxy, worker, enclosure, endings } = await started();
    worker.stderr.write('out of memory\n');
    const inFlight = proxy.request('flush', {}).catch((error) => error.kind);
    const before = worker.received.length;
    worker.die(null, 'SIGABRT');
    expect(proxy.isRunning()).toBe(false);
    await advance(2 * GRACE_MS);
    expect([worker.received.length, worker.signals]).toEqual([before, []]);
    expect(enclosure).toEqual({ reaps: 1, releases: 1 });
    expect(await inFlight).toBe('died');
    expect(endings).toMatchObject([
      { error: { message: expect.stringMatching(/killed by SIGABRT[^]*out of memory/) } },
    ]);
    expect(machine.lines).toEqual(['debug w1: worker stderr: out of memory']);
  });
});

test('the leak check names a worker that outlives its close', async () => {
  const { machine, proxy, worker } = await started();
  Object.assign(worker, { frozen: true, unkillable: true });
  void proxy.stop();
  await advance(GRACE_MS + 500 + 1499);
  expect(machine.linesWith('leaked worker')).toEqual([]);
  await advance(1);
  expect(machine.linesWith('leaked worker')).toEqual([expect.stringMatching(/^error .*pid 1000/)]);
});

describe('heartbeats', () => {
  test('three misses in a row stop the worker', async () => {
    const { proxy, worker, endings } = await started();
    worker.frozen = true;
    await advance(3 * HEARTBEAT_MS);
    expect(proxy.isRunning()).toBe(true);
    await advance(HEARTBEAT_MS);
    expect(proxy.isRunning()).toBe(false);
    expect(endings).toMatchObject([
      { error: { kind: 'died', message: expect.stringContaining('3 heartbeats') } },
    ]);
  });

  test('one answer resets the count', async () => {
    const { proxy, worker } = await started();
    for (let round = 0; round < 3; round++) {
      worker.frozen = true;
      await advance(2 * HEARTBEAT_MS);
      worker.frozen = false;
      await advance(HEARTBEAT_MS);
    }
    expect(proxy.isRunning()).toBe(true);
  });

  test("a machine's sleep kills nothing", async () => {
    const { proxy } = await started();
    vi.setSystemTime(Date.now() + 8 * 3_600_000);
    await advance(2 * HEARTBEAT_MS);
    expect(proxy.isRunning()).toBe(true);
  });
});
