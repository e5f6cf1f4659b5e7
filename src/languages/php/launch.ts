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
import { SourceLines } from './lines.js';
import { installPhp } from './toolchain.js';

const PRINT_FACTS =
  'echo "\\nfacts|", PHP_VERSION, "|", phpversion("xdebug"), "|", ini_get("xdebug.mode"), "|", ini_get("disable_functions"), "|";';
/** The newest Xdebug whose protocol the adapter was written for. */
const KNOWN_XDEBUG = '3.4';

interface Facts {
  xdebug: string;
  /** The settings `xdebug.mode` and `disable_functions`. */
  mode: string;
  disabled: string;
}

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const command = resolveCommand(plan);
  const { xdebug, mode: usualMode, disabled } = await inspect(command, plan, host);
  const lines = new SourceLines();
  const onRefused = (loss: string): void => host.note(`Xdebug ${xdebug} refused a request, so ${loss}.`);
  const helper = realPath(distPath('runtime', 'php', 'helper.php'));
  const declarations = new Declarations([host.root, plan.cwd]);
  let stopOnEntry = plan.stopOnEntry;
  const socket = await host.listen((stream) => {
    const streams = new DbgpSession(stream, { helper, isLibrary, lines, stopOnEntry, onRefused }).channel;
    stopOnEntry = false;
    host.connect((events) => new PhpDriver({ streams, host, events }, declarations)).catch(ignore);
  });

  // The other modes stay on: `develop` changes what var_dump and warnings print, and PHPUnit may need `coverage`.
  const usual = (plan.env.XDEBUG_MODE ?? usualMode).match(/develop|coverage/g) ?? [];
  const mode = [...usual, 'debug'].join(',');
  const settings = [
    `xdebug.mode="${mode}"`,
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
    env: inheritedBy({ ...plan.env, XDEBUG_MODE: mode }, settings, host),
  });
}

/** Checks PHP, Xdebug and the script's syntax. */
async function inspect({ php, settings, script }: PhpCommand, plan: LaunchPlan, host: Host): Promise<Facts> {
  const env = { ...plan.env, XDEBUG_MODE: 'off' };
  const run = (...args: string[]): Promise<ToolResult> =>
    host.run({ file: php, args: [...settings, ...args], cwd: plan.cwd, env }, host.settings.startTimeoutMs);
  const [facts, lint] = await Promise.all([
    run('-r', PRINT_FACTS),
    script === undefined ? undefined : run('-d', 'display_errors=stdout', '-l', script),
  ]);
  const [, version, xdebug = '', mode = '', disabled = ''] =
    /^facts\|(.*)\|(.*)\|(.*)\|(.*)\|/m.exec(facts.stdout) ?? [];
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
  if (xdebug.localeCompare(`${KNOWN_XDEBUG}.999`, 'en', { numeric: true }) > 0) {
    host.note(`Xdebug ${xdebug} is newer than Breakwater knows (${KNOWN_XDEBUG}), so a stop may be missed.`);
  }
  return { xdebug, mode, disabled };
}

/** The settings as PHP processes further down get them. An empty entry in the list stands for PHP's own folder. */
function inheritedBy(env: Environment, settings: string[], host: Host): Environment {
  const folder = path.join(host.scratch, 'php');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'breakwater.ini'), settings.join('\n'));
  const { XDEBUG_CONFIG: _config, PHP_INI_SCAN_DIR: scanned = '', ...rest } = env;
  return { ...rest, PHP_INI_SCAN_DIR: scanned + path.delimiter + folder };
}
