import path from 'node:path';
import { isAlive, lineage, programOf } from '../containment/identity.js';

const CHECK_MS = 1000;
/** What stands between a host and the server that it starts. */
const LAUNCHER = /^-?(npx|npm|pnpm|pnpx|yarn|bunx|tsx|env|cmd|(ba|da|z)?sh)\b/;

/** Calls back when the host, or a launcher between it and us, has died. That does not always close stdin. */
export function watchHost(onGone: () => void): void {
  const parent = process.ppid;
  const watched = new Set(parent > 1 ? [parent] : []);
  // Later, since reading other processes costs a command on some platforms, and the first reply should not wait.
  setTimeout(() => void addLaunchers(parent, watched), 0).unref();
  const timer = setInterval(() => {
    // An orphan has a new parent at once, even while the old one is a zombie, which macOS calls alive.
    if (process.ppid === parent && [...watched].every(isAlive)) return;
    clearInterval(timer);
    onGone();
  }, CHECK_MS).unref();
}

/** Adds each launcher from `first` upwards, and then the host. */
async function addLaunchers(first: number, watched: Set<number>): Promise<void> {
  for await (const { pid } of lineage(first)) {
    if (pid > 1) watched.add(pid);
    const names = (await programOf(pid))?.argv.slice(0, 2) ?? [];
    if (!names.some((name) => LAUNCHER.test(path.basename(name)))) return;
  }
}
