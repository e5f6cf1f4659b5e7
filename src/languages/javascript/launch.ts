import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../platform/index.js';
import { badInput, messageOf, missingTool } from '../../protocol/errors.js';
import { deferred, ignore } from '../../support/async.js';
import { distPath } from '../../support/paths.js';
import type { Host, LaunchPlan } from '../language.js';
import { commandName, findExecutable } from '../shared/executables.js';
import { INSTALL_NODE, isNode } from './commands.js';
import { entryStopOf } from './entry.js';
import { scriptOf, withoutInspectFlags } from './node-arguments.js';
import { writeNodeShim, writeUnsupportedShim } from './node-shim.js';
import { joiningVariables, pathWithShim, sessionFile } from './preload/variables.js';
import { watchUnfollowed, whyUnfollowed } from './unfollowed.js';

const OTHER_RUNTIMES = { deno: 'Deno', bun: 'Bun', bunx: 'Bun' };

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const { file, args } = resolveCommand(plan);
  const preload = distPath('node-preload.cjs');
  const entry = entryStopOf(plan);
  const firstJoined = deferred();
  const socket = await host.listen((connection) => {
    connection.on('error', ignore);
    import('./driver.js')
      .then(({ joinRelayed }) => joinRelayed(host, connection, entry, plan.options))
      .then(firstJoined.resolve, (error: unknown) => {
        // A process that has ended meanwhile needs no note.
        if (connection.readable)
          host.tracingLost(`a Node process could not be debugged (${messageOf(error)})`);
        connection.destroySoon();
      });
  });
  const env = { ...plan.env, ...joiningVariables(plan.env, preload, socket) };
  // A project's own tool may start another by name, as it can under npx.
  const folder = path.dirname(file);
  if (folder.endsWith(path.join('node_modules', '.bin')))
    env.PATH = [folder, plan.env.PATH].filter(Boolean).join(path.delimiter);
  if (platform.hasPosixShell) {
    writeNodeShim(preload, socket);
    for (const [command, runtime] of Object.entries(OTHER_RUNTIMES)) {
      if (findExecutable(command, plan)) writeUnsupportedShim(socket, command, runtime);
    }
    env.PATH = pathWithShim(env.PATH ?? '', socket);
  }
  const cause = isNode(file) ? undefined : whyUnfollowed(host.readScripts({ ...plan, file, args }));
  if (cause !== undefined) host.mayHaveMissed(cause);
  writeFileSync(sessionFile(socket, 'output'), host.outputPipe ?? '');
  const readUnfollowed = watchUnfollowed(socket, plan, host, (doubt) => host.mayHaveMissed(doubt));
  const program = await host.spawnProgram({ file, args, cwd: plan.cwd, env });
  program.prependOnceListener('exit', readUnfollowed).once('exit', () => firstJoined.resolve());
  // The adapter loads while Node starts.
  await import('./driver.js');
  // A wrapper may work for any time before it starts Node.
  if (isNode(file) && scriptOf(args) && !args.includes('--permission')) {
    await host.expect(firstJoined.promise, 'Node did not connect to the debugger');
  }
}

export function resolveCommand(plan: LaunchPlan): { file: string; args: string[] } {
  const [command, ...args] = plan.argv;
  const file = findExecutable(command, plan);
  if (file && !isNode(file)) return { file, args };
  if (file) {
    const script = scriptOf(args);
    if (script) requireScript(path.resolve(plan.cwd, script));
    return { file, args: withoutInspectFlags(args) };
  }
  if (/\.[cm]?[jt]sx?$/.test(command)) {
    requireScript(path.resolve(plan.cwd, command));
    const runner = /\.[cm]?js$/.test(command) || !findExecutable('tsx', plan) ? 'node' : 'tsx';
    return resolveCommand({ ...plan, argv: [runner, ...plan.argv] });
  }
  const name = commandName(command);
  if (name !== command)
    throw badInput(`${command} is no executable file in ${plan.cwd}. Check the path and cwd.`);
  if (['node', 'npm', 'npx'].includes(name))
    throw missingTool(`${name} is not on PATH. Install it with: ${INSTALL_NODE}`);
  const install = ['pnpm', 'yarn'].includes(name)
    ? `npm install -g ${name}`
    : `npm install (or npm install -D ${name})`;
  throw missingTool(
    `${name} is neither on PATH nor in node_modules/.bin of ${plan.cwd}. Check cwd, or run: ${install}`,
  );
}

function requireScript(file: string): void {
  if (['', '.js', '.json', '.ts'].some((suffix) => existsSync(file + suffix))) return;
  throw badInput(`${file} does not exist. Check the path and cwd, or build the project first.`);
}
