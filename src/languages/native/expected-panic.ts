import { readFileSync } from 'node:fs';
import type { DriverFrame } from '../driver.js';
import type { ExpectedPanic } from '../project-code.js';

/** What crashes.py gives for a message that it could not read. */
const UNREAD = 'see the output';

/** What a `#[should_panic]` among these asks for. An expected text with escapes is not checked. */
export function panicIn(attributes: string): ExpectedPanic | undefined {
  const found = /^\s*(?:#\[.*\]\s*)?#\[should_panic\b(?:\s*(?:\(\s*expected\s*)?=\s*"([^"\\]*)")?/m.exec(
    attributes,
  );
  if (!found) return undefined;
  const part = found[1] ?? '';
  return {
    part,
    isMetBy: ({ type, message }) => type === 'panic' && (message === UNREAD || message.includes(part)),
  };
}

/** The same for the test whose stack this is. For a `#[should_panic]` test, such a panic is success. */
export function expectedPanic(frames: readonly DriverFrame[]): ExpectedPanic | undefined {
  const outermost = frames.filter((frame) => !frame.library && !frame.function.includes('{')).slice(-2);
  const panics = outermost.map(({ file, function: path }) => {
    const name = /\w+$/.exec(path)?.[0];
    if (file === undefined || name === undefined) return undefined;
    const marked = new RegExp(String.raw`#\[should_panic\b.*\s*(#\[.*\s*)*((pub|async)\s+)*fn\s+${name}\b`);
    return panicIn(marked.exec(readFileSync(file, 'utf8'))?.[0] ?? '');
  });
  return panics.find(Boolean);
}
