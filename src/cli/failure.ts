import { messageOf } from '../protocol/errors.js';

/** The exit code that `env` and `timeout` use for the same: the tool failed, not the program. */
export const OWN_FAILURE = 125;

/** Says why a command failed, and resolves with its exit code. */
export function reportFailure(error: unknown): Promise<number> {
  return new Promise((resolve) =>
    process.stderr.write(`breakwater: ${messageOf(error)}\n`, () => resolve(OWN_FAILURE)),
  );
}
