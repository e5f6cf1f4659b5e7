// Wrappers that are known by name, since a path to one says nothing of whose it is.
import { commandName } from './executables.js';

const SHELLS = new Set(['sh', 'bash', 'dash', 'zsh']);
const TASK_RUNNERS = new Set(['make', 'gmake', 'just', 'ctest', 'task', 'ninja', 'meson']);

export function isShell(program: string): boolean {
  return SHELLS.has(commandName(program));
}

/** It starts the project's programs, in whatever language. `others` do so for one language. */
export function isWrapper(program: string, others: string[] = []): boolean {
  const name = commandName(program);
  return SHELLS.has(name) || TASK_RUNNERS.has(name) || others.includes(name);
}
