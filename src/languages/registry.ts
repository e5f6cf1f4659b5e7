// The built-in languages. Each part loads when asked for, so that the server can read launch.json without a debugger's code.
import type { EntryType } from '../launch-json/entry-type.js';
import type { Language } from './language.js';

interface BuiltIn {
  /** Its one export is the language. */
  index: () => Promise<Record<string, Language>>;
  launchJson?: () => Promise<{ entryType: EntryType }>;
}

/** In the order in which they are asked whether they know a command. */
export const BUILT_IN: readonly BuiltIn[] = [
  { index: () => import('./python/index.js'), launchJson: () => import('./python/launch-json.js') },
  { index: () => import('./javascript/index.js'), launchJson: () => import('./javascript/launch-json.js') },
  { index: () => import('./go/index.js'), launchJson: () => import('./go/launch-json.js') },
  { index: () => import('./java/index.js'), launchJson: () => import('./java/launch-json.js') },
  { index: () => import('./ruby/index.js'), launchJson: () => import('./ruby/launch-json.js') },
  { index: () => import('./php/index.js'), launchJson: () => import('./php/launch-json.js') },
  { index: () => import('./native/index.js'), launchJson: () => import('./native/launch-json.js') },
];

const declared = new WeakSet<Language>();

/** The user's own come first. A fault in their file costs only those. */
export async function allLanguages(
  adaptersFile: string | undefined,
  onFault: (error: unknown) => void,
): Promise<Language[]> {
  const modules = await Promise.all(BUILT_IN.map(({ index }) => index()));
  const builtIn = modules.flatMap((module) => Object.values(module));
  const { configuredLanguages } = await import('./configured/index.js');
  try {
    const own = configuredLanguages(adaptersFile);
    for (const language of own) declared.add(language);
    return [...own, ...builtIn];
  } catch (error) {
    onFault(error);
    return builtIn;
  }
}

/** Whether it comes from the user's adapters file. */
export function isDeclared(language: Language): boolean {
  return declared.has(language);
}
