import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';

/** How a platform without /proc asks its system's programs. */
export interface Tools {
  /** The output, which is empty on failure. */
  ask(file: string, args: string[]): string;
  /** The output, or a rejection. */
  survey(file: string, args: string[]): Promise<string>;
  /** Whether any process has this pid. Far cheaper than running a program. */
  exists(pid: number): boolean;
}

const options = {
  encoding: 'utf8',
  timeout: 20_000,
  maxBuffer: 256 * 1024 * 1024,
  windowsHide: true,
  // Dates must come out the same for every server that reads a record.
  env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' },
} as const;

export const systemTools: Tools = {
  ask(file, args) {
    const result = spawnSync(file, args, options);
    return result.error ? '' : result.stdout;
  },
  survey: async (file, args) => (await promisify(execFile)(file, args, options)).stdout,
  exists(pid) {
    if (!Number.isInteger(pid) || pid < 1) return false;
    try {
      return process.kill(pid, 0);
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'EPERM';
    }
  },
};
