import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HttpClient } from '../../../../src/mcp/http/clients.js';
import { statusResponse } from '../../../../src/mcp/http/status.js';
import { startSweeping } from '../../../../src/mcp/http/sweeper.js';
import type { DebugSession } from '../../../../src/session/debug-session.js';
import type { Phase } from '../../../../src/session/phase.js';
import type { Owner, Usage } from '../../../../src/session/registry.js';
import { silentLogger } from '../../../../src/support/logger.js';

const MINUTE = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A server with the default times. `add` gives it a debug session that was last used now. */
function sweeping() {
  const all = new Map<DebugSession, Usage>();
  const discard = vi.fn();
  startSweeping({
    clients: { all: [], remove: vi.fn() },
    registry: { all, discard },
    log: silentLogger,
    staleMs: 30 * MINUTE,
    sweepIntervalMs: MINUTE,
  });
  function add(
    target: object,
    phase: Partial<Phase>,
    owner: Owner = { sessionless: true },
    callsInFlight = 0,
  ) {
    const session = { id: 's', plan: { target }, phase, close: vi.fn(() => (phase.state = 'closed')) };
    all.set(session as unknown as DebugSession, { owner, lastUsed: Date.now(), callsInFlight });
    return session;
  }
  return { all, add, discard };
}

test('only a paused attached program is let go early, within two minutes', () => {
  const { add } = sweeping();
  const attach = { kind: 'attach', pid: 12 };
  const frozen = [
    add(attach, { state: 'paused' }),
    add(attach, { state: 'paused' }, new HttpClient(vi.fn())),
  ];
  const running = add(attach, { state: 'running' });
  const spared = [
    add({ kind: 'launch' }, { state: 'paused' }),
    add({ kind: 'attach', core: 'core' }, { state: 'paused' }),
    add(attach, { state: 'paused' }, undefined, 1),
  ];
  const states = (sessions: typeof frozen) => sessions.map(({ phase }) => phase.state);

  vi.advanceTimersByTime(1.5 * MINUTE);
  expect(states(frozen)).toEqual(['paused', 'paused']);
  vi.advanceTimersByTime(20_000);
  expect(states([...frozen, running])).toEqual(['closed', 'closed', 'running']);
  expect(frozen[0]!.close).toHaveBeenCalledWith({ why: expect.stringContaining('was let go') });

  running.phase.state = 'paused';
  vi.advanceTimersByTime(10_000);
  expect(states([running, ...spared])).toEqual(['closed', 'paused', 'paused', 'paused']);
});

test('a lease runs out once, counted from the last call', () => {
  const { all, add, discard } = sweeping();
  const session = add({ kind: 'launch' }, { state: 'running' });
  vi.advanceTimersByTime(20 * MINUTE);
  [...all.values()][0]!.lastUsed = Date.now();
  vi.advanceTimersByTime(29 * MINUTE);
  expect(discard).not.toHaveBeenCalled();
  vi.advanceTimersByTime(5 * MINUTE);
  expect(discard.mock.calls).toEqual([[session]]);
});

test('a teardown with survivors makes the status degraded', async () => {
  const { all, add } = sweeping();
  add({ kind: 'launch' }, { state: 'closing', stuck: true });
  const capacity = { used: 1, limit: 2 };
  expect(await statusResponse({ all, capacity }, false).json()).toEqual({
    status: 'degraded',
    capacity,
    pending_teardowns: 1,
  });
  expect(statusResponse({ all, capacity }, true).status).toBe(503);
});
