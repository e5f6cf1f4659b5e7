// Which of a side's processes a task's CPU time, or its memory, goes to.
import type { ProcessInfo } from '../../src/containment/platforms/platform.js';
import { argvOf, cpuMs, type Family } from '../family.js';
import type { Samples } from '../samples.js';

export const ROLES = ['server', 'worker', 'Delve', 'program'] as const;
type Role = (typeof ROLES)[number];

/** A spare worker has none, and neither has the guardian. */
function roleOf({ pid }: ProcessInfo, members: ProcessInfo[], programs: number[]): Role | undefined {
  const [file = '', ...args] = argvOf(pid);
  if (programs.includes(pid)) return 'program';
  if (/(^|\/)dlv$/.test(file)) return 'Delve';
  if (args.includes('stdio')) return 'server';
  const isWorker = args.some((word) => /^--(breakwater|relay)-worker/.test(word));
  return isWorker && members.some(({ parent }) => parent === pid) ? 'worker' : undefined;
}

export function byRole(
  members: ProcessInfo[],
  programs: number[],
  amount: (member: ProcessInfo) => number,
): Map<Role, number> {
  const sums = new Map<Role, number>();
  for (const member of members) {
    const role = roleOf(member, members, programs);
    if (role) sums.set(role, (sums.get(role) ?? 0) + amount(member));
  }
  return sums;
}

/** Counts CPU time from its creation. Processes that end meanwhile, such as `go build`, are not seen. */
export class CpuProfile {
  readonly #before: Map<number, number>;

  constructor(private readonly family: Family) {
    this.#before = new Map(family.members().map((member) => [member.pid, cpuMs([member])]));
  }

  note(samples: Samples, key: string, program: number, repeats = 1): void {
    const used = (member: ProcessInfo): number => cpuMs([member]) - (this.#before.get(member.pid) ?? 0);
    for (const [role, ms] of byRole(this.family.members(), [program], used))
      samples.add(`profile/${key}/${role}`, ms / repeats);
  }
}
