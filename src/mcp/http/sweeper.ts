// Closes the clients and debug sessions that have been idle too long.
import type { DebugSession } from '../../session/debug-session.js';
import type { Registry, Usage } from '../../session/registry.js';
import type { Logger } from '../../support/logger.js';
import { HttpClient, type Clients } from './clients.js';

/** Chosen so that, with the time between checks and a teardown, an abandoned one is gone within two minutes. */
const ATTACHED_IDLE_MS = 105_000;
const ATTACHED_CHECK_MS = 5000;

export interface Swept {
  clients: Pick<Clients, 'all' | 'remove'>;
  registry: Pick<Registry, 'all' | 'discard'>;
  log: Logger;
  staleMs: number;
  sweepIntervalMs: number;
}

/** A sessionless client shows itself only by its calls on the debug session. */
function idleMs({ owner, callsInFlight, lastUsed }: Usage): number {
  if (owner instanceof HttpClient) return owner.idleMs;
  return callsInFlight > 0 ? 0 : Date.now() - lastUsed;
}

function seconds(ms: number): string {
  return `${Math.round(ms / 1000)} s`;
}

function reapStale({ clients, registry, log, staleMs }: Swept, expired: WeakSet<DebugSession>): void {
  for (const client of clients.all.filter((each) => each.idleMs >= staleMs)) {
    log.info(`Reaping stale HTTP session ${client.label}: idle for ${seconds(client.idleMs)}`);
    void clients.remove(client);
  }
  for (const [session, usage] of registry.all) {
    // One whose teardown is slow is still listed at the next sweep.
    if (!usage.owner.sessionless || idleMs(usage) < staleMs || expired.has(session)) continue;
    log.info(
      `Reaping stale HTTP session: the lease of ${session.id} ran out after ${seconds(idleMs(usage))}`,
    );
    expired.add(session);
    void registry.discard(session);
  }
}

/** Someone else's service must not stay frozen for the long time that a client may be idle. */
function releaseAttached({ registry, log }: Swept): void {
  for (const [session, usage] of registry.all) {
    const { target } = session.plan;
    const isFrozen =
      target.kind === 'attach' && target.core === undefined && session.phase.state === 'paused';
    if (!isFrozen || idleMs(usage) < ATTACHED_IDLE_MS) continue;
    const why = `The attached program was let go: it was paused, with no word from its client for ${seconds(idleMs(usage))}.`;
    log.info(`${session.id}: ${why}`);
    void session.close({ why: `${why} Use attach again.` });
  }
}

/** Returns a function that stops it. */
export function startSweeping(swept: Swept): () => void {
  const expired = new WeakSet<DebugSession>();
  const timers = [
    setInterval(() => reapStale(swept, expired), swept.sweepIntervalMs),
    setInterval(() => releaseAttached(swept), ATTACHED_CHECK_MS),
  ];
  return () => timers.forEach(clearInterval);
}
