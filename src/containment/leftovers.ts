// What servers left behind: found through their records, by a guardian, a later start or `doctor`.
import { silentLogger, type Logger } from '../support/logger.js';
import type { Known } from './claim.js';
import { livenessOf } from './identity.js';
import { processTable } from './platforms/current.js';
import { Reaper } from './reaper.js';
import { RecordStore } from './record-store.js';
import {
  claimOf,
  RECORD_VERSION,
  thisServer,
  type Closer,
  type Owner,
  type SessionRecord,
} from './record.js';
import { removeScratch } from './scratch.js';
import { chooseVictims } from './victims.js';

/** `foreign` records are of another machine, container or version, and are never acted on. */
export type Standing = 'live' | 'orphaned' | 'rebooted' | 'foreign';

export async function standingOf({ server, version }: SessionRecord, here: Owner): Promise<Standing> {
  if (!server || version > RECORD_VERSION || !isSameMachine(server, here)) return 'foreign';
  // A boot id that could not be read says nothing either way.
  if (server.boot !== here.boot) return server.boot && here.boot ? 'rebooted' : 'foreign';
  if (server.namespace !== here.namespace) return 'foreign';
  return (await livenessOf(server.pid, server.start)) === 'dead' ? 'orphaned' : 'live';
}

/** A laptop's host name changes with the network. */
function isSameMachine(one: Owner, other: Owner): boolean {
  if (one.host === other.host) return true;
  return (['boot', 'bootSession'] as const).some((id) => Boolean(one[id]) && one[id] === other[id]);
}

/** Finishes the teardown of a record whose server is gone, and says whether nothing is left. Never rejects. */
export async function finish(
  record: SessionRecord,
  by: Closer,
  store: RecordStore,
  log: Logger,
): Promise<boolean> {
  const whose = `${record.session ?? record.id} of the dead server ${record.server?.pid ?? '?'}`;
  try {
    const { survivors, unverified } = await new Reaper(() => claimOf(record)).sweep();
    if (unverified !== undefined) log.warn(`After ${whose}: ${unverified}`);
    if (survivors.length > 0) {
      log.warn(`Processes survive from ${whose}: ${survivors.join(', ')}`);
      record.teardown = {
        pendingSince: record.teardown?.pendingSince ?? new Date().toISOString(),
        survivors,
      };
      store.save(record);
      return false;
    }
  } catch (error) {
    log.warn(`Cannot look for the processes of ${whose}: ${String(error)}`);
    return false;
  }
  log.info(`Cleaned up after ${whose}`);
  removeScratch(record, log);
  store.close(record, by);
  return true;
}

/** Cleans up after the servers that died together with their guardians. */
export async function recover(store: RecordStore, here: Owner, log: Logger): Promise<void> {
  const current = new Set<string>();
  for (const record of store.read()) {
    const standing = await standingOf(record, here);
    if (standing === 'rebooted') {
      removeScratch(record, log);
      store.close(record, 'next start');
    }
    if (standing === 'orphaned') await finish(record, 'next start', store, log);
    if (standing !== 'foreign') current.add(record.id);
  }
  store.expire(current);
}

export interface RecordStatus {
  record: SessionRecord;
  standing: Standing;
  /** For an orphaned record: the processes that the next start will end. */
  leftovers: Known[];
}

async function victimsOf(record: SessionRecord): Promise<Known[]> {
  const claim = claimOf(record);
  // Without a listing the next start ends nothing either.
  return chooseVictims(claim, await processTable.list(claim.marks, Number(claim.since)).catch(() => []));
}

/** Every server's open records, for `doctor`. It sends no signal. Pending teardowns have `record.teardown`. */
export async function readRecords(stateDir: string, log: Logger = silentLogger): Promise<RecordStatus[]> {
  const here = await thisServer();
  return Promise.all(
    new RecordStore(stateDir, log).read().map(async (record) => {
      const standing = await standingOf(record, here);
      return { record, standing, leftovers: standing === 'orphaned' ? await victimsOf(record) : [] };
    }),
  );
}
