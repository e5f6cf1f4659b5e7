import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { DbgpSession } from './adapter/session.js';
import { buildFailed, debuggerError, missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { ignore } from '../../support/async.js';
import { distPath, realPath } from '../../support/paths.js';
import { clip } from '../../support/text.js';
import type { Host, LaunchPlan, ToolResult } from '../language.js';
import { resolveCommand, type PhpCommand } from './command.js';
import { Declarations } from './declarations.js';
import { isLibrary, PhpDriver } from './driver.js';
import { installPhp } from './toolchain.js';

const PRINT_FACTS =
  'echo "\\nfacts|", PHP_VERSION, "|", phpversion("xdebug"), "|", ini_get("disable_functions"), "|";';

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const command = resolveCommand(plan);
  const disabled = await inspect(command, plan, host);
  const helper = realPath(distPath('runtime', 'php', 'helper.php'));
  const declarations = new Declarations([host.root, plan.cwd]);
  let stopOnEntry = plan.stopOnEntry;
  const socket = await host.listen((stream) => {
    const streams = new DbgpSession(stream, { helper, isLibrary, stopOnEntry }).channel;
    stopOnEntry = false;
    host.connect((events) => new PhpDriver({ streams, host, events }, declarations)).catch(ignore);
  });

  const settings = [
    'xdebug.mode=debug',
    'xdebug.start_with_request=yes',
    'xdebug.discover_client_host=0',
    `xdebug.client_host="unix://${socket}"`,
    // The default ends a program at a few hundred nested calls.
    'xdebug.max_nesting_level=10000',
  ];
  // The helper brings its own sleep, which a pause does not cut short. Code given with -r gets no helper.
  const helped = command.script !== undefined || command.args.includes('-S');
  const own = helped ? [`disable_functions="${disabled},sleep,usleep"`] : [];
  const flags = [...settings, ...own].flatMap((setting) => ['-d', setting]);
  await host.spawnProgram({
    file: command.starter ?? command.php,
    args: command.starter ? command.args : [...flags, ...command.args],
    cwd: plan.cwd,
    env: inheritedBy(plan.env, settings, host),
  });
}

/** Checks PHP, Xdebug and the script's syntax. Returns the functions that the user has disabled. */
async function inspect({ php, settings, script }: PhpCommand, plan: LaunchPlan, host: Host): Promise<string> {
  const env = { ...plan.env, XDEBUG_MODE: 'off' };
  const run = (...args: string[]): Promise<ToolResult> =>
    host.run({ file: php, args: [...settings, ...args], cwd: plan.cwd, env }, host.settings.startTimeoutMs);
  const [facts, lint] = await Promise.all([
    run('-r', PRINT_FACTS),
    script === undefined ? undefined : run('-d', 'display_errors=stdout', '-l', script),
  ]);
  const [, version, xdebug = '', disabled = ''] = /^facts\|(.*)\|(.*)\|(.*)\|/m.exec(facts.stdout) ?? [];
  if (version === undefined) {
    throw debuggerError(
      `${php} does not answer as PHP does. It wrote: ${clip(facts.stderr + facts.stdout, 1000)}`,
    );
  }
  if (parseInt(version) < 8 || !(parseFloat(xdebug) >= 3.1)) {
    const has = xdebug ? `Xdebug ${xdebug}` : 'no Xdebug';
    throw missingTool(
      `Debugging needs PHP 8 with Xdebug 3.1 or later, and ${php} is PHP ${version} with ${has}. Install it: ${installPhp()}`,
    );
  }
  if (lint && lint.code !== 0) {
    throw buildFailed(`PHP cannot compile the script. Fix it, then restart.\n${lint.stdout.trim()}`);
  }
  return disabled;
}

/** The settings as PHP processes further down get them. An empty entry in the list stands for PHP's own folder. */
function inheritedBy(env: Environment, settings: string[], host: Host): Environment {
  const folder = path.join(host.scratch, 'php');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'breakwater.ini'), settings.join('\n'));
  const { XDEBUG_CONFIG: _config, PHP_INI_SCAN_DIR: scanned = '', ...rest } = env;
  return { ...rest, XDEBUG_MODE: 'debug', PHP_INI_SCAN_DIR: scanned + path.delimiter + folder };
}
