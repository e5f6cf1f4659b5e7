// The stacks of a process whose agent cannot answer, because native code holds the interpreter lock.
// Python's faulthandler writes them from a signal handler, which needs no lock.
import { existsSync, readFileSync, truncateSync } from 'node:fs';
import { ownDescendant, signalIfSame } from '../../containment/identity.js';
import { platform } from '../../platform/index.js';
import { poll, TIMED_OUT } from '../../support/deadline.js';
import { isInside } from '../../support/paths.js';
import type { DriverFrame, DriverThread } from '../driver.js';

const DUMP_MS = 1000;
const AGENT = /[\\/]breakwater_(agent|test_events)[\\/]/;
const PACKAGES = /^<|[\\/](site|dist)-packages[\\/]/;

export type SampledThread = DriverThread & { frames: DriverFrame[] };

export interface Dump {
  threads: SampledThread[];
  /** faulthandler stops after the newest 100 threads. */
  isCut: boolean;
}

/** Undefined if the process is not the worker's descendant, or wrote nothing. */
export async function dumpStacks(pid: number, file: string, library: string): Promise<Dump | undefined> {
  if (!platform.hasSignals) return undefined;
  const self = await ownDescendant(pid);
  if (!self) return undefined;
  truncateSync(file);
  if (!(await signalIfSame(pid, self.start, 'SIGURG'))) return undefined;
  // Nothing marks the dump's end, so it is taken once it stands still.
  let previous = '';
  const settled = (): string | undefined => {
    const text = readFileSync(file, 'utf8');
    if (text !== '' && text === previous) return text;
    previous = text;
    return undefined;
  };
  const text = await poll(settled, { timeoutMs: DUMP_MS, intervalMs: 30 });
  if (text === TIMED_OUT) return undefined;
  return { threads: parseDump(text, library), isCut: /^\.\.\.$/m.test(text) };
}

/** Undefined unless the process has died of a fault in a thread that ran Python code. */
export function readCrash(
  file: string,
  library: string,
): { fault: string; frames: DriverFrame[] } | undefined {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const [, fault, stack] =
    /^Fatal Python error: (.*)$[^]*?^(Current thread 0x.*\n(?: {2}.*\n)+)/m.exec(text) ?? [];
  const frames = parseDump(stack ?? '', library)[0]?.frames;
  return fault !== undefined && frames ? { fault, frames } : undefined;
}

/** The dump lists the newest thread first, and has neither our numbers nor names. */
function parseDump(text: string, library: string): SampledThread[] {
  const stacks = text
    .split(/^(?:Current t|T)hread 0x.*$/m)
    .slice(1)
    .map((block) => [...unescape(block).matchAll(/^ {2}File "(.*)", line (\d+) in (.*)$/gm)])
    .filter((stack) => stack.length > 0 && !AGENT.test(stack.at(-1)?.[1] ?? ''));
  return stacks.toReversed().map((stack, index) => {
    // The dump ends after 100 threads, so the oldest in it need not be the main one.
    const isMain = index === 0 && !stack.at(-1)?.[1]?.endsWith('threading.py');
    const id = isMain ? 1 : -index - 1;
    const frames = stack.map(([, file = '', line, name = '']) => ({
      id: -1,
      thread: id,
      function: name,
      file,
      line: Number(line),
      library: PACKAGES.test(file) || AGENT.test(file) || isInside(library, file),
    }));
    return { id, name: isMain ? 'MainThread' : 'thread', frames };
  });
}

function unescape(text: string): string {
  return text.replace(/\\(?:x([\da-f]{2})|u([\da-f]{4}))/g, (_, short?: string, long?: string) =>
    String.fromCharCode(parseInt(short ?? long ?? '', 16)),
  );
}
