import { configuredLanguages } from './configured/index.js';
import { go } from './go/index.js';
import { java } from './java/index.js';
import { javascript } from './javascript/index.js';
import type { Language } from './language.js';
import { python } from './python/index.js';
import { php } from './php/index.js';
import { ruby } from './ruby/index.js';
import { native } from './native/index.js';

const BUILT_IN: Language[] = [python, javascript, go, java, ruby, php, native];

/** In the order in which they are asked: the user's own come first. A fault in their file costs only those. */
export function allLanguages(
  adaptersFile: string | undefined,
  onFault: (error: unknown) => void,
): Language[] {
  try {
    return [...configuredLanguages(adaptersFile), ...BUILT_IN];
  } catch (error) {
    onFault(error);
    return BUILT_IN;
  }
}

/** Whether it comes from the user's adapters file. */
export function isDeclared(language: Language): boolean {
  return !BUILT_IN.includes(language);
}
