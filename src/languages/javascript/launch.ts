import { existsSync, readFileSync, rmSync, watch, writeFileSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../platform/index.js';
import { badInput, messageOf, missingTool } from '../../protocol/errors.js';
import { deferred, ignore } from '../../support/async.js';
import { distPath } from '../../support/paths.js';
import type { Host, LaunchPlan } from '../language.js';
import { commandName, findExecutable } from '../shared/executables.js';
import { whyNotJoining } from '../shared/wrapper-scripts.js';
import { INSTALL_NODE, isNode } from './commands.js';
import { entryStopOf } from './entry.js';
import { scriptOf, withoutInspectFlags } from './node-arguments.js';
import { writeNodeShim, writeUnsupportedShim } from './node-shim.js';
import { joiningVariables, pathWithShim, sessionFile } from './preload/variables.js';

const OTHER_RUNTIMES = { deno: 'Deno', bun: 'Bun', bunx: 'Bun' };
/** Ways for a script to come to Node without the one that stands first on PATH. */
const PASSES_SHIM = /bin\/node\b|\bPATH *:?=|\b(nvm|fnm) |\benv +-|npm_node_execpath/;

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
  if (!isNode(file)) {
    const scripts = host.readScripts({ ...plan, file, args });
    const cause = whyNotJoining(scripts, ['NODE_OPTIONS']);
    const mayPassShim =
      !platform.hasPosixShell || scripts.unread !== undefined || PASSES_SHIM.test(scripts.text);
    if (cause !== undefined && mayPassShim) host.mayHaveMissed(cause);
  }
  writeFileSync(sessionFile(socket, 'output'), host.outputPipe ?? '');
  const readNotDebugged = watchNotDebugged(socket, host);
  const program = await host.spawnProgram({ file, args, cwd: plan.cwd, env });
  program.prependOnceListener('exit', readNotDebugged).once('exit', () => firstJoined.resolve());
  // The adapter loads while Node starts.
  await import('./driver.js');
  // A wrapper may work for any time before it starts Node.
  if (isNode(file) && scriptOf(args) && !args.includes('--permission')) {
    await host.expect(firstJoined.promise, 'Node did not connect to the debugger');
  }
}

/** Passes on what processes that could not join have written. The function returned looks at once. */
function watchNotDebugged(socket: string, host: Host): () => void {
  const file = sessionFile(socket, 'not-debugged');
  const told = new Set(['']);
  const read = (): void => {
    for (const line of existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []) {
      if (!told.has(line)) host.tracingLost(line);
      told.add(line);
    }
  };
  writeFileSync(file, '');
  const watcher = watch(file, read).on('error', ignore);
  host.defer(() => {
    watcher.close();
    for (const each of [file, sessionFile(socket, 'output')]) rmSync(each, { force: true });
  });
  return read;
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
