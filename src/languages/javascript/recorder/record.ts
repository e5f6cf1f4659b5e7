import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../../platform/index.js';
import { RECORDING_VARIABLE } from '../../../protocol/recording.js';
import { distPath } from '../../../support/paths.js';
import type { Host, LaunchPlan } from '../../language.js';
import { resolveCommand } from '../launch.js';
import { writeNodeShim } from '../node-shim.js';
import { joiningVariables, pathWithShim, sessionFile } from '../preload/variables.js';
import { watchUnfollowed } from '../unfollowed.js';
import { PRELOAD } from './commands.js';

/** Starts the command with the recorder's preload in every Node process. */
export async function record(plan: LaunchPlan, host: Host, requestFile: string): Promise<void> {
  const { file, args } = resolveCommand(plan);
  const preload = distPath(PRELOAD);
  const env = { ...plan.env, ...joiningVariables(plan.env, preload, requestFile, RECORDING_VARIABLE) };
  // Probes would falsify its figures.
  delete env.NODE_V8_COVERAGE;
  // A project's own tool may start another by name, as it can under npx.
  const folder = path.dirname(file);
  if (folder.endsWith(path.join('node_modules', '.bin')))
    env.PATH = [folder, plan.env.PATH].filter(Boolean).join(path.delimiter);
  if (platform.hasPosixShell) {
    writeNodeShim(preload, requestFile, RECORDING_VARIABLE);
    env.PATH = pathWithShim(env.PATH ?? '', requestFile);
  }
  writeFileSync(sessionFile(requestFile, 'output'), host.outputPipe ?? '');
  const readUnfollowed = watchUnfollowed(requestFile, plan, host, (doubt) =>
    host.note(`Part of the run may not be recorded: ${doubt}.`),
  );
  const program = await host.spawnProgram({ file, args, cwd: plan.cwd, env });
  program.prependOnceListener('exit', readUnfollowed);
}
