// Variables, and the letter case of their names, which Windows ignores: its `Path` is our `PATH`.
import { platform } from '../platform/index.js';

type Variables = Record<string, string | null | undefined>;

/** Those that Breakwater reads or extends, and so must find under one spelling. */
const READ_BY_US = /^(PATH|PYTHON\w+|NODE_OPTIONS|VIRTUAL_ENV|CONDA_PREFIX|COMSPEC)$/;

/** Equal for two names that the system takes for the same variable, or the same file. */
export function foldCase(name: string): string {
  return platform.ignoresCase ? name.toUpperCase() : name;
}

/** Each variable once, with its last value. One without a value is left out. */
export function mergeVariables(...layers: Variables[]): Record<string, string> {
  const merged = new Map<string, [name: string, value: string]>();
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer))) {
    const key = foldCase(name);
    if (typeof value === 'string') merged.set(key, [READ_BY_US.test(key) ? key : name, value]);
    else merged.delete(key);
  }
  return Object.fromEntries(merged.values());
}

export function variableIn(variables: Variables, name: string): string | undefined {
  return Object.entries(variables).find(([each]) => foldCase(each) === foldCase(name))?.[1] ?? undefined;
}
