import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WorkerPool } from '../../../src/parent/worker-pool.js';
import { fakeMachine, GRACE_MS, HEARTBEAT_MS, START } from '../../support/fake-pair.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function warmed() {
  const machine = fakeMachine();
  const pool = new WorkerPool(machine.createProxy);
  pool.warm();
  pool.warm();
  await vi.advanceTimersByTimeAsync(10);
  const launch = () => {
    const proxy = pool.take();
    proxy.start(START);
    return proxy.getProxyPid();
  };
  return { machine, pool, launch, spare: machine.workers[0]! };
}

test('there is one spare, and it serves one launch', async () => {
  const { machine, launch, spare } = await warmed();
  expect(machine.workers).toHaveLength(1);
  expect([launch(), launch()]).toEqual([spare.pid, spare.pid + 1]);
});

test.for(['dies', 'stops answering', 'is not wanted for ten minutes'])(
  'a spare that %s is reaped, not handed out',
  async (fate) => {
    const { machine, launch, spare } = await warmed();
    if (fate === 'dies') spare.die(null, 'SIGKILL');
    spare.frozen = fate === 'stops answering';
    await vi.advanceTimersByTimeAsync(fate.includes('minutes') ? 601_000 : 5 * HEARTBEAT_MS + GRACE_MS);
    expect([spare.alive, machine.enclosures[0]!.releases]).toEqual([false, 1]);
    expect(launch()).not.toBe(spare.pid);
  },
);

test("the server's exit waits for the spare's, and no other follows", async () => {
  const { machine, pool, spare } = await warmed();
  const aliveAtClose = pool.close().then(() => spare.alive);
  pool.warm();
  await vi.advanceTimersByTimeAsync(100);
  expect([await aliveAtClose, machine.workers.length]).toEqual([false, 1]);
});
