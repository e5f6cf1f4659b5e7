import { RECORDING_VARIABLE } from '../../protocol/recording.js';
import type { Host, LaunchPlan } from '../language.js';
import { preloading, resolveCommand } from './command.js';

export async function record(plan: LaunchPlan, host: Host, request: string): Promise<void> {
  const env = { ...preloading('record.rb', plan.env, host), [RECORDING_VARIABLE]: request };
  await host.spawnProgram({ ...resolveCommand(plan), cwd: plan.cwd, env });
}
