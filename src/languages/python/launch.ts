// The start-up hook brings each Python process to the worker.
import { once } from 'node:events';
import type { Host, LaunchPlan } from '../language.js';
import { PythonProcesses } from './processes.js';
import { runtimeFolder } from './runtime-files.js';
import { commandOf, spawnWithHook } from './start.js';

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const command = commandOf(plan, host);
  const processes = new PythonProcesses(host, plan.stopOnEntry);
  const [runtime, socket] = await Promise.all([runtimeFolder(host.settings.cacheDir), processes.listen()]);

  const program = await spawnWithHook(command, host, runtime, { BREAKWATER_PYTHON_SOCKET: socket });
  // A wrapper may take any time to reach Python.
  if (!command.direct) return;
  const exited = once(program, 'exit');
  await host.expect(Promise.race([processes.arrived, exited]), 'Python did not start');
  await Promise.race([processes.ready, exited]);
}
