// Run by a guardian whose server has gone: `reaper.cjs STATE_DIR SERVER_PID SERVER_START [--wait]`.
import { text } from 'node:stream/consumers';
import { delay } from '../support/deadline.js';
import { silentLogger } from '../support/logger.js';
import { finish, standingOf } from './leftovers.js';
import { RecordStore } from './record-store.js';
import { thisServer, type SessionRecord } from './record.js';

/** What survives them all is left to the next start. */
const PAUSES_MS = [0, 100, 1000, 5000, 15_000];

async function persist(record: SessionRecord, store: RecordStore): Promise<void> {
  for (const pause of PAUSES_MS) {
    await delay(pause);
    if (await finish(record, 'guardian', store, silentLogger)) return;
  }
}

async function main([stateDir, pid, start, wait]: string[]): Promise<void> {
  if (stateDir === undefined) return;
  // Where there is no `sh`, this process is the guardian itself.
  if (wait === '--wait' && (await text(process.stdin).catch(() => '')) !== '') return;
  const store = new RecordStore(stateDir, silentLogger);
  const here = await thisServer();
  const own = store.read().filter(({ server }) => server?.pid === Number(pid) && server.start === start);
  await Promise.all(
    own.map(async (record) => {
      const standing = await standingOf(record, here);
      // The pipe closes a moment before the server counts as dead, so its records may still stand as live.
      if (standing === 'live' || standing === 'orphaned') await persist(record, store);
    }),
  );
}

void main(process.argv.slice(2));
