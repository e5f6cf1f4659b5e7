import { readFileSync } from 'node:fs';
import type { DriverFrame } from '../driver.js';

/** Whether the stack is that of a `#[should_panic]` test, for which a panic is success. */
export function expectsPanic(frames: readonly DriverFrame[]): boolean {
  const outermost = frames.filter((frame) => !frame.library && !frame.function.includes('{')).slice(-2);
  return outermost.some(({ file, function: path }) => {
    const name = /\w+$/.exec(path)?.[0];
    if (file === undefined || name === undefined) return false;
    const marked = new RegExp(String.raw`#\[should_panic\b.*\s*(#\[.*\s*)*((pub|async)\s+)*fn\s+${name}\b`);
    return marked.test(readFileSync(file, 'utf8'));
  });
}
