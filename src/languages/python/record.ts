import { RECORDING_VARIABLE } from '../../protocol/recording.js';
import type { Host, LaunchPlan } from '../language.js';
import { runtimeFolder } from './runtime-files.js';
import { commandOf, spawnWithHook } from './start.js';

export async function record(plan: LaunchPlan, host: Host, request: string): Promise<void> {
  const command = commandOf(plan, host);
  const runtime = await runtimeFolder(host.settings.cacheDir);
  await spawnWithHook(command, host, runtime, { [RECORDING_VARIABLE]: request });
}
