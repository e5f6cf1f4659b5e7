import type { Exit } from './results.js';

export function exitFrom(code: number | null, signal: string | null): Exit {
  return signal === null ? { code: code ?? undefined } : { signal };
}

/** Reads after "it": `was killed by SIGKILL`, `exited with code 3`. */
export function describeExit({ code, signal }: Exit): string {
  if (signal !== undefined) return `was killed by ${signal}`;
  return code === undefined ? 'ended' : `exited with code ${code}`;
}
