// One debug session of the floor's, in a forked process.
import { spawn } from 'node:child_process';
import { LAUNCHERS, type Spawner } from '../floors/launchers.js';
import type { Session } from '../sides/side.js';
import type { Order, Outcome } from './messages.js';

/** Its processes inherit the mark by which the benchmark finds and ends them. */
const spawner: Spawner = {
  spawn: (file, args, cwd, env) => spawn(file, args, { cwd, env: { ...process.env, ...env } }),
};
let session: Session | undefined;

async function perform(order: Order): Promise<unknown> {
  switch (order.task) {
    case 'ping':
      return undefined;
    case 'launch':
      session = await LAUNCHERS[order.work.language](order.work, order.place, spawner);
      return session.firstStop;
    case 'step':
      return session?.step();
    case 'approach':
      return session?.approach(order.loop);
    case 'values':
      return Object.values(session?.ways ?? {})[0]?.(order.loop);
    case 'close':
      return session?.close();
  }
}

process.on('message', (order: Order) => {
  const answer = (outcome: Outcome): unknown =>
    process.send?.(outcome, () => order.task === 'close' && process.exit(0));
  perform(order).then(
    (result) => answer({ result }),
    (error: unknown) => answer({ error: String(error) }),
  );
});
