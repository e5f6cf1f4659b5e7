import type { PastFrame } from '../../languages/driver.js';
import type { Frame } from '../../protocol/results.js';
import { clip } from '../../support/text.js';

export function toFrames(frames: readonly PastFrame[], start = 0): Frame[] {
  return frames.map((frame, offset) => ({
    index: start + offset,
    function: clip(frame.function, 120),
    file: frame.file,
    line: frame.line,
    ...(frame.library && { library: true }),
  }));
}
