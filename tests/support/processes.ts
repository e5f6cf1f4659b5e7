import { readFileSync } from 'node:fs';
import { expect } from 'vitest';

/** Read from /proc, apart from the product's own code. A zombie counts as dead. */
export function isAlive(pid: number) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return !'ZX'.includes(stat[stat.lastIndexOf(')') + 2]!);
  } catch {
    return false;
  }
}

export async function expectAllToDie(pids: number[]) {
  expect(pids.length).toBeGreaterThan(0);
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
}
