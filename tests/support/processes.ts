import { readFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';

/** The kernel's letter for a process's state, or '' when there is no such process. */
function stateOf(pid: number) {
  if (process.platform === 'linux') {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      return stat.charAt(stat.lastIndexOf(')') + 2);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT' || code === 'ESRCH') return '';
      throw error;
    }
  }
  if (process.platform === 'win32') {
    try {
      return process.kill(pid, 0) && 'R';
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ESRCH') return '';
      throw error;
    }
  }
  const { stdout, stderr, error } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  if (error || stderr) throw new Error(`ps cannot say whether process ${pid} lives: ${error ?? stderr}`);
  return stdout.trim().charAt(0);
}

// A process table that cannot be read would make every "it is gone" pass.
if (stateOf(process.pid) === '') throw new Error('The tests cannot read the process table on this machine');

/** Asks the system, apart from the product's own code. A zombie counts as dead. */
export function isAlive(pid: number) {
  if (!Number.isInteger(pid) || pid <= 0) throw new Error(`${pid} is no process id`);
  return !['', 'Z', 'X'].includes(stateOf(pid));
}

export async function expectAllToDie(pids: number[]) {
  expect(pids.length).toBeGreaterThan(0);
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
}
