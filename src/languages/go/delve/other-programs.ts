// Delve follows one program. This notices when that starts another, or replaces itself with one.
import path from 'node:path';
import { addressesOf, type Places } from './places.js';
import type { Pass, SharedBreakpoints } from './shared-breakpoints.js';

/** Every way of the standard library's to start a program ends in one of these. Both name it `argv0`. */
const STARTERS = {
  'syscall.forkExec': 'started a child process',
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
