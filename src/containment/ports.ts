import { badInput, messageOf } from '../protocol/errors.js';
import { processTable } from './platforms/current.js';
import type { Listener } from './platforms/process-table.js';

/** The TCP listeners that this pid owns, each with the address it is bound to (`127.0.0.1`, `0.0.0.0`, `::`). */
export function listeningPorts(pid: number): Promise<Listener[]> {
  return processTable.listeningPorts(pid).catch((error: unknown) => {
    throw badInput(`The ports of process ${pid} cannot be listed (${messageOf(error)}). Attach by port.`);
  });
}
