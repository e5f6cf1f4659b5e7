// The processes and threads that a recorded command starts are recorded too.
import path from 'node:path';
import workerThreads, { type WorkerOptions } from 'node:worker_threads';
import { RECORDING_VARIABLE } from '../../../protocol/recording.js';
import { followChildren } from '../preload/children.js';
import { isPackageManager } from '../preload/front-ends.js';
import { joiningVariables } from '../preload/variables.js';

export const PRELOAD = 'node-recorder-preload.cjs';

export function recordChildren(script: string, requestFile: string): void {
  const preload = path.join(import.meta.dirname, PRELOAD);
  followChildren(preload, requestFile, isPackageManager(script), RECORDING_VARIABLE);
  // A thread with an environment of its own reads NODE_OPTIONS from that.
  workerThreads.Worker = class Worker extends workerThreads.Worker {
    constructor(file: string | URL, options?: WorkerOptions) {
      const env = typeof options?.env === 'object' ? options.env : undefined;
      const joining = env && {
        env: { ...env, ...joiningVariables(env, preload, requestFile, RECORDING_VARIABLE) },
      };
      super(file, { ...options, ...joining });
    }
  };
}
