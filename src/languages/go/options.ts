import { badInput } from '../../protocol/errors.js';

/** The `adapter_options` of Go. */
export interface GoOptions {
  /** The Delve to use. */
  dlv?: string;
  dlvFlags: string[];
}

export function parseOptions({ dlv, dlvFlags = [], ...rest }: Record<string, unknown>): GoOptions {
  const isWords = (value: unknown): value is string[] =>
    Array.isArray(value) && value.every((word) => typeof word === 'string');
  const [unknown] = Object.keys(rest);
  if (unknown === undefined && (dlv === undefined || typeof dlv === 'string') && isWords(dlvFlags)) {
    return { dlv, dlvFlags };
  }
  throw badInput(
    `${unknown ? `Go has no adapter option "${unknown}". Its` : "Go's"} adapter_options are dlv (a path) and dlvFlags (a list of strings). Build flags go in the command.`,
  );
}
