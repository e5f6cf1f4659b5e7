import { ignore } from '../../support/async.js';
import type { Host } from '../language.js';
import { findExecutable, type Lookup } from '../shared/executables.js';

/**
 * Delve hands every ptrace call from one of its threads to another, and a pass of a breakpoint takes dozens.
 * On a single processor that wakes no other, which halves the cost of a pass. The program keeps its own affinity.
 */
export async function confineToOneProcessor(pid: number, lookup: Lookup, host: Host): Promise<void> {
  const file = process.platform === 'linux' ? findExecutable('taskset', lookup) : undefined;
  if (!file) return;
  const taskset = async (...args: string[]): Promise<string | undefined> =>
    (await host.run({ ...lookup, file, args: [...args, String(pid)] }).catch(ignore))?.stdout;
  const mask = /([\da-f]+)\s*$/.exec((await taskset('-p')) ?? '')?.[1];
  if (mask === undefined) return;
  const allowed = [...BigInt(`0x${mask}`).toString(2).split('').reverse().entries()].filter(
    ([, bit]) => bit === '1',
  );
  // By pid, so that several debug sessions spread out.
  const [processor] = allowed[pid % allowed.length] ?? [];
  if (allowed.length > 1) await taskset('-a', '-p', '-c', String(processor));
}
