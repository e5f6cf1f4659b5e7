import { processTable } from './platforms/current.js';
import type { Listener } from './platforms/platform.js';

/** The TCP listeners that this pid owns, each with the address it is bound to (`127.0.0.1`, `0.0.0.0`, `::`). */
export function listeningPorts(pid: number): Listener[] {
  return processTable.listeningPorts(pid);
}
