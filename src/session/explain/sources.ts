// Keeps the text of the files that ran, since the caller's next act is to edit one.
import { readFile } from 'node:fs/promises';
import type { Recording } from '../../history/recording.js';
import type { TestFailure } from '../../protocol/test-events.js';
import { splitLines } from '../../support/text.js';

export async function keepSources(recording: Recording, failure: TestFailure | undefined): Promise<void> {
  const places = [...recording.functions.values(), ...(failure?.stack.slice(0, 1) ?? [])];
  for (const file of new Set(places.map((place) => place.file))) {
    recording.sources.set(file, splitLines(await readFile(file, 'utf8').catch(() => '')));
  }
}
