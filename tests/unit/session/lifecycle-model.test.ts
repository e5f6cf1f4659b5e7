// Any order of calls, events, signals and deaths must end in one teardown, one exit and a free slot.
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import type { Snapshot } from '../../../src/protocol/messages.js';
import { holdsProcesses } from '../../../src/session/phase.js';
import { fakeMachine, PLAN, type FakeProcess } from '../../support/fake-pair.js';

afterEach(() => void vi.useRealTimers());

const failure = (kind: 'died' | 'debugger') => ({ cause: 'failed', error: { kind, message: kind } }) as const;

const faults: Record<string, (worker: FakeProcess) => unknown> = {
  stops: (worker) => worker.outbox?.event({ event: 'stopped', snapshot: {} as Snapshot }),
  prints: (worker) => worker.outbox?.output('text'),
  programExits: (worker) => worker.end?.({ cause: 'exited', exit: { code: 0 } }),
  debuggerDies: (worker) => worker.end?.(failure('died')),
  startFails: (worker) => worker.end?.(failure('debugger')),
  sigterm: (worker) => worker.alive && !worker.frozen && worker.worker.shutdown(failure('died')),
  sigkill: (worker) => worker.die(null, 'SIGKILL'),
  sigstop: (worker) => (worker.frozen = true),
  sigcont: (worker) => (worker.frozen = false),
};
const calls = ['close', 'restart', 'survivor', 'survivorGoes'];

const scenario = fc.record({
  behaviour: fc.record({
    teardownMs: fc.constantFrom(0, 3, 200, 4500, 1e8),
    teardownFails: fc.boolean(),
    latencyMs: fc.constantFrom(0, 1, 5),
  }),
  restartOnFailure: fc.nat(2),
  steps: fc.array(
    fc.tuple(
      fc.constantFrom(...Object.keys(faults), ...calls),
      fc.constantFrom(0, 0, 1, 2, 4, 150, 5000, 45_000),
    ),
    { maxLength: 12 },
  ),
});

test('every history ends with all workers dead, each torn down once, and the slot free', async () => {
  const property = fc.asyncProperty(scenario, async ({ behaviour, restartOnFailure, steps }) => {
    vi.useFakeTimers();
    const machine = fakeMachine(behaviour);
    const registry = machine.createRegistry(1);
    const owner = { sessionless: false };
    const session = await registry.open(owner, { ...PLAN, restartOnFailure });
    // The model: all that the caller's own calls allow.
    const model = { closed: false, starts: 1 };

    for (const [step, waitMs] of steps) {
      if (step === 'close') {
        model.closed = true;
        void session.close();
      } else if (step === 'restart') {
        const accepted = await registry.restart(owner, session).then(
          () => true,
          () => false,
        );
        expect(accepted).toBe(!model.closed);
        if (accepted) model.starts++;
      } else if (step.startsWith('survivor')) {
        machine.survivors = step === 'survivor' ? [77] : [];
      } else {
        faults[step]!(machine.workers.at(-1)!);
      }
      await vi.advanceTimersByTimeAsync(waitMs);

      const held =
        machine.workers.some((worker) => worker.alive) ||
        machine.enclosures.some((each) => each.releases === 0);
      if (held) expect(holdsProcesses(session.phase)).toBe(true);
      if (model.closed) expect(['closing', 'closed']).toContain(session.phase.state);
    }

    machine.survivors = [];
    const closed = session.close();
    await vi.advanceTimersByTimeAsync(20_000);
    expect(await closed).toMatchObject({ verified: true });
    expect([session.phase.state, registry.capacity.used, machine.overlaps]).toEqual(['closed', 0, 0]);
    expect(machine.workers.length).toBeLessThanOrEqual(model.starts + restartOnFailure);
    expect(machine.enclosures.map((each) => each.releases)).toEqual(machine.workers.map(() => 1));
    expect(machine.linesWith('leaked worker')).toEqual([]);
    for (const worker of machine.workers) {
      const finals = worker.sent.filter((message) => 'ending' in message).length;
      expect(worker.alive).toBe(false);
      expect(Math.max(worker.teardowns, worker.exitCalls, finals, worker.signals.length)).toBeLessThanOrEqual(
        1,
      );
    }
    vi.clearAllTimers();
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 400),
  });
});
