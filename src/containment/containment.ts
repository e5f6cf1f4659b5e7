import path from 'node:path';
import { delay, within } from '../support/deadline.js';
import type { Logger } from '../support/logger.js';
import type { Containment } from './enclosure.js';
import { Guardian } from './guardian.js';
import { recover } from './leftovers.js';
import { RecordStore } from './record-store.js';
import { thisServer, type Owner } from './record.js';
import { RecordedEnclosure } from './recorded-enclosure.js';

/** How long a server's exit waits for its clean-up after other servers. */
const RECOVERY_MS = 5000;

export interface ContainmentOptions {
  /** Holds the records. Any number of servers may share it. */
  stateDir: string;
  log: Logger;
}

/** One for each server. In the background, it first cleans up after dead servers. */
export function createContainment({ stateDir, log }: ContainmentOptions): Containment {
  const folder = path.resolve(stateDir);
  const store = new RecordStore(folder, log);
  const guardian = new Guardian(folder, log);
  let owner: Owner | undefined;
  const identified = thisServer().then((server) => (owner = server));
  const recovery = Promise.all([identified, delay(0)]).then(([server]) => recover(store, server, log));
  let open: RecordedEnclosure[] = [];

  return {
    enclose() {
      if (owner) guardian.ensure(owner);
      else void identified.then((server) => guardian.ensure(server));
      const enclosure = new RecordedEnclosure(owner ?? identified, store, log);
      open = [...open.filter(({ released }) => !released), enclosure];
      return enclosure;
    },

    async close() {
      await within(recovery, RECOVERY_MS);
      // An unfinished teardown is left to the guardian, which takes over when this process exits.
      if (open.every(({ released }) => released)) await guardian.dismiss();
    },
  };
}
