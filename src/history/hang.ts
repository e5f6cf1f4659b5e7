// Where a run stands that has not ended.
import { Kind } from './log.js';
import type { Recording } from './recording.js';

/** The lines that repeat are looked for among these last steps. */
const RECENT_STEPS = 2000;
const REPEATS = 5;

export interface Standstill {
  /** The current step of each call that has not returned, the latest first. */
  open: number[];
  /** Lines that ran over and over up to the end of the recording. */
  repeating: { file: string; line: number }[];
}

export function findStandstill(recording: Recording): Standstill {
  const { log } = recording;
  const open = recording.calls
    .filter(({ result, lastStep }) => result === 0 && lastStep !== 0)
    .map(({ lastStep }) => lastStep)
    .sort((a, b) => b - a);

  const counts = new Map<
    string,
    { file: string; line: number; count: number; newest: number; oldest: number }
  >();
  for (let at = log.end - 1, age = 0; at > 0 && age < RECENT_STEPS; at--) {
    if (log.kind(at) !== Kind.line) continue;
    const place = { file: recording.callAt(at).fn.file, line: log.line(at) };
    const key = `${place.line}:${place.file}`;
    const seen = counts.get(key) ?? { ...place, count: 0, newest: age, oldest: age };
    counts.set(key, { ...seen, count: seen.count + 1, oldest: age++ });
  }
  const [last] = counts.values();
  if (!last || last.count < REPEATS) return { open, repeating: [] };
  // A loop that ended before the last one began does not repeat now.
  const turn = (last.oldest - last.newest) / (last.count - 1);
  const repeating = [...counts.values()]
    .filter(({ count, newest }) => count >= REPEATS && newest <= REPEATS * turn)
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  return { open, repeating: repeating.map(({ file, line }) => ({ file, line })) };
}
