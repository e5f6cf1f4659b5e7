import path from 'node:path';
import { isAlive, lineage, programOf } from '../containment/identity.js';

const CHECK_MS = 1000;
/** What stands between a host and the server that it starts. */
const LAUNCHER = /^-?(npx|npm|pnpm|pnpx|yarn|bunx|tsx|env|cmd|(ba|da|z)?sh)\b/;

/** Calls back when the host, or a launcher between it and us, has died. That does not always close stdin. */
export function watchHost(onGone: () => void): void {
  const watched = new Set(process.ppid > 1 ? [process.ppid] : []);
  // Later, since reading other processes costs a command on some platforms, and the first reply should not wait.
  setTimeout(() => {
    for (const { pid } of lineage(process.ppid)) {
      if (pid > 1) watched.add(pid);
      const names = programOf(pid)?.argv.slice(0, 2) ?? [];
      if (!names.some((name) => LAUNCHER.test(path.basename(name)))) break;
    }
  }, 0).unref();
  const timer = setInterval(() => {
    if ([...watched].every(isAlive)) return;
    clearInterval(timer);
    onGone();
  }, CHECK_MS).unref();
}
