// Notices when the program does what Delve does not follow: it starts another, or sends a signal that Delve keeps.
import os from 'node:os';
import path from 'node:path';
import { platform } from '../../../platform/index.js';
import { addressesOf, type Places } from './places.js';
import type { Pass, SharedBreakpoints } from './shared-breakpoints.js';

/** Every way of the standard library's to start a program ends in one of these. Both name it `argv0`. */
const STARTERS = {
  [platform.name === 'win32' ? 'syscall.StartProcess' : 'syscall.forkExec']: 'started a child process',
  'syscall.Exec': 'replaced itself by exec',
};

export async function watchOtherPrograms(
  places: Places,
  breakpoints: SharedBreakpoints,
  lost: (what: string) => void,
): Promise<void> {
  for (const [name, action] of Object.entries(STARTERS)) {
    const onPass = async ({ values }: Pass): Promise<undefined> => {
      const program = path.basename(values.get('argv0')?.value ?? '');
      lost(
        `the program ${action}${program && ` (${program})`}, which is not debugged; launch that itself, or attach to it by pid`,
      );
      // Each further pass would stop every thread, to say the same.
      await breakpoints.replace(name, []);
    };
    const addresses = addressesOf(await places.exactly(name));
    await breakpoints.replace(name, [{ addresses, expressions: ['argv0'], onPass }]);
  }
}

/** Delve 1.27 takes every SIGTRAP and SIGSTOP for its own. */
export async function watchKeptSignals(
  places: Places,
  breakpoints: SharedBreakpoints,
  note: (text: string) => void,
): Promise<void> {
  const onPass = ({ values }: Pass): undefined => {
    const number = values.get('int(sig)')?.value;
    const name = (['SIGTRAP', 'SIGSTOP'] as const).find(
      (each) => String(os.constants.signals[each]) === number,
    );
    if (name)
      note(`The program sent a ${name}. If that was to itself, it never arrives: Delve keeps this signal.`);
  };
  const addresses = addressesOf(await places.exactly('syscall.Kill'));
  await breakpoints.replace('signals', [{ addresses, expressions: ['int(sig)'], onPass }]);
}
