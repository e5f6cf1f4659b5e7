import os from 'node:os';

/** The status that a shell gives a process which this signal has ended. */
export function codeForSignal(signal: string): number {
  return 128 + ((os.constants.signals as Record<string, number | undefined>)[signal] ?? 0);
}
