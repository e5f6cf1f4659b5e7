// Runs first in every Node process and thread of a command that is being recorded.
import { RECORDING_VARIABLE } from '../../../protocol/recording.js';
import { loadPrivately } from './private-realm.js';

const requestFile = process.env[RECORDING_VARIABLE];
if (requestFile && !process.versions.deno && !process.versions.bun) {
  const { start } = loadPrivately('node-recorder.cjs') as typeof import('./node-recorder.entry.js');
  start(requestFile, globalThis);
}
