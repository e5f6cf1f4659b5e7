import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { breakpoints } from '../../../src/mcp/tools/breakpoints.js';
import { summarise } from '../../../src/session/summary.js';
import { fakeMachine, GRACE_MS, PLAN } from '../../support/fake-pair.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());
const advance = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const owner = { sessionless: false };

async function opened(plan = {}, limit = 1) {
  const machine = fakeMachine();
  const registry = machine.createRegistry(limit);
  const session = await registry.open(owner, { ...PLAN, ...plan });
  await advance(10);
  return { machine, registry, session };
}

test('close awaits the stop that the end of the program began', async () => {
  const { machine, session } = await opened();
  const worker = machine.workers[0]!;
  worker.frozen = true;
  worker.emit('message', { kind: 'event', event: 'ended', ending: { cause: 'exited', exit: { code: 0 } } });
  const aliveAtReturn = session.close().then(({ verified }) => ({ verified, alive: worker.alive }));
  await advance(GRACE_MS + 100);
  expect(await aliveAtReturn).toEqual({ verified: true, alive: false });
});

test('with a survivor, close returns in time, keeps the slot, and keeps trying', async () => {
  const { machine, registry, session } = await opened();
  machine.survivors = [77];
  const closed = vi.fn();
  void session.close().then(closed);
  await advance(GRACE_MS + 2000);
  expect(closed).toHaveBeenCalledWith({ session: 's1', verified: false, survivors: [77], reaped: [] });
  expect(summarise(session)).toMatchObject({
    state: 'closing',
    teardown: { pending_since: expect.any(String), survivors: [77] },
  });
  expect(registry.capacity.used).toBe(1);
  machine.survivors = [];
  await advance(1000);
  expect(summarise(session)).toMatchObject({ state: 'closed', teardown: undefined });
  expect(registry.capacity.used).toBe(0);
});

test('a restart waits for the teardown and keeps the slot meanwhile', async () => {
  const { machine, registry, session } = await opened();
  machine.survivors = [77];
  await registry.restart(owner, session);
  await advance(20_000);
  expect([machine.workers.length, registry.capacity.used]).toEqual([1, 1]);
  machine.survivors = [];
  await advance(1100);
  expect([machine.workers.length, machine.overlaps, session.phase.state]).toEqual([2, 0, 'running']);
});

test("at the limit, a launch waits for a teardown, and else lists the caller's own and counts the rest", async () => {
  const { registry, session } = await opened({}, 2);
  await registry.open({ sessionless: false }, { ...PLAN, target: { kind: 'launch', command: 'private' } });
  const refusal = await registry.open(owner, PLAN).catch((error) => error.message);
  expect(refusal).toMatch(/s1 \(running, program\).*Other clients hold 1/);
  expect(refusal).not.toContain('private');
  void session.close();
  const next = registry.open(owner, PLAN);
  await advance(100);
  expect((await next).id).toBe('s3');
});

test('recovery backs off, is bounded, and frees the slot when exhausted', async () => {
  const { machine, registry, session } = await opened({ restartOnFailure: 2 });
  for (const backoffMs of [100, 200]) {
    const count = machine.workers.length;
    machine.workers.at(-1)!.die(null, 'SIGKILL');
    await advance(backoffMs - 1);
    expect([session.phase.state, machine.workers.length]).toEqual(['starting', count]);
    await advance(20);
    expect(session.phase.state).toBe('running');
  }
  machine.workers.at(-1)!.die(null, 'SIGKILL');
  await advance(60_000);
  expect(summarise(session)).toMatchObject({
    state: 'failed',
    restarts: 2,
    reason: expect.stringContaining('exhausted'),
  });
  expect(registry.capacity.used).toBe(0);
});

test("a program's own crash is never recovered", async () => {
  const { machine, session } = await opened({ restartOnFailure: 2 });
  machine.workers[0]!.end!({ cause: 'exited', exit: { signal: 'SIGSEGV' } });
  await advance(60_000);
  expect([session.phase.state, machine.workers.length]).toEqual(['exited', 1]);
});

test('no session means the only live one, else the latest ended', async () => {
  const { registry, session } = await opened({}, 3);
  const second = await registry.open(owner, PLAN);
  expect(() => registry.find(owner, undefined)).toThrow(/s1 .*s2 /);
  void second.close();
  await advance(100);
  expect(registry.find(owner, undefined)).toBe(session);
  void session.close();
  await advance(100);
  expect(registry.find(owner, undefined)).toBe(session);
  expect(() => registry.find({ sessionless: false }, 's1')).toThrow('no debug session "s1"');
});

test('ended debug sessions share one budget, in which the latest and the small ones stay', async () => {
  const machine = fakeMachine();
  const registry = machine.createRegistry(1, 5);
  const run = async (rows: number, by = owner) => {
    const session = await registry.open(by, { ...PLAN, breakpoints: [{ function: 'f', record: ['s'] }] });
    const values = { s: 'x'.repeat(1000) };
    session.breakpoints.addRows(
      Array.from({ length: rows }, (_, at) => ({ breakpoint: 1, hit: at + 1, values })),
    );
    void session.close();
    await advance(100);
    return [...registry.all.keys()].map(({ id }) => id).join(' ');
  };
  await run(1);
  await run(2000);
  expect(await run(2000)).toBe('s1 s2 s3');
  expect(await run(2000, { sessionless: false })).toBe('s1 s3 s4');
  expect(() => registry.find(owner, 's2')).toThrow('The last 20 that ended are kept, within 5 MB');
  expect(await run(6000)).toBe('s5');
  for (let count = 0; count < 25; count++) await run(0);
  expect(registry.all.size).toBe(20);
});

test('a change of breakpoints that the debugger refuses halfway changes nothing, here or in the worker', async () => {
  const { session } = await opened({ breakpoints: [{ function: 'kept' }] });
  const before = { ...session.settings, breakpoints: session.breakpoints.placed };
  const request = vi.spyOn(session.proxy!, 'request');
  request.mockRejectedValueOnce(new Error('refused')).mockResolvedValue(null);
  const change = { remove: [1], add: [{ function: 'f' }], exceptions: 'all' };
  const context = {
    registry: { find: () => session, use: (_, run) => run() },
    signal: new AbortController().signal,
  };
  await expect(breakpoints.handle(change, { ...context, watch() {} } as never)).rejects.toThrow('refused');
  expect({ ...session.settings, breakpoints: session.breakpoints.placed }).toEqual(before);
  expect(request).toHaveBeenLastCalledWith('configure', before);
});
