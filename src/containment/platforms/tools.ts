import { execFile } from 'node:child_process';
import path from 'node:path';

export const TOOL_MS = 20_000;

/** Runs one of the system's programs, and gives its output. Rejects with the cause, in a few words. */
export type RunTool = (file: string, args: string[]) => Promise<string>;

export const runTool: RunTool = (file, args) =>
  new Promise<string>((resolve, reject) => {
    // Dates must come out the same for every server that reads a record.
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    const options = { env, timeout: TOOL_MS, maxBuffer: 256 * 1024 * 1024, windowsHide: true };
    execFile(file, args, options, (error, stdout, stderr) => {
      // `ps` and `lsof` exit with 1, and say nothing, when a process or a socket is not found.
      if (!error || (error.code === 1 && stderr === '')) resolve(stdout);
      else reject(new Error(stderr.trim().split('\n')[0] || String(error.code ?? error.signal)));
    });
  }).catch((error: unknown) => {
    throw new Error(`${path.basename(file)} failed: ${(error as Error).message}`, { cause: error });
  });
