/** False only when the system says that no process has this pid. It runs no program, and no sandbox denies it. */
export function exists(pid: number): boolean {
  if (!Number.isInteger(pid) || pid < 1 || pid >= 2 ** 31) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
