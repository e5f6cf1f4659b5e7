// For `module.register`, on a Node without `module.registerHooks`. It runs in Node's own thread for module hooks.
import type { LoadHook } from 'node:module';
import type { RecordingRequest } from '../../../protocol/recording.js';
import { Instrumenting } from './instrumenting.js';
import { instrumentLoaded } from './loaders/loaded-module.js';
import { EventFile } from './runtime/event-file.js';

export interface HooksData {
  request: RecordingRequest;
  runnerInCharge: Int32Array;
}

let instrumenting: Instrumenting;
const loading = new Set<string>();

export function initialize({ request, runnerInCharge }: HooksData): void {
  const events = new EventFile(request);
  instrumenting = new Instrumenting(request, runnerInCharge, (text) => events.tell(['note', text]));
}

/** It is registered again after each other hook. Only the outermost sees the final code, so only that one acts. */
export const load: LoadHook = async (url, context, nextLoad) => {
  if (loading.has(url) || !instrumenting.fileOf(url)) return nextLoad(url, context);
  loading.add(url);
  try {
    return instrumentLoaded(instrumenting, url, await nextLoad(url, context));
  } finally {
    loading.delete(url);
  }
};
