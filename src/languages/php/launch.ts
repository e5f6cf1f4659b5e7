import { DbgpSession } from './adapter/session.js';
import { missingTool } from '../../protocol/errors.js';
import { ignore } from '../../support/async.js';
import { distPath, realPath } from '../../support/paths.js';
import type { Host, LaunchPlan } from '../language.js';
import { whyNotJoining } from '../shared/wrapper-scripts.js';
import { resolveCommand } from './command.js';
import { Declarations } from './declarations.js';
import { isLibrary, PhpDriver } from './driver.js';
import { SourceLines } from './lines.js';
import { DEEP_NESTING, inheritedBy, inspect, type Facts } from './settings.js';
import { installPhp } from './toolchain.js';

/** The newest Xdebug whose protocol the adapter was written for. */
const KNOWN_XDEBUG = '3.4';

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const command = resolveCommand(plan);
  const {
    xdebug,
    mode: usualMode,
    disabled,
  } = await inspect(command, plan, host, (facts) => checkXdebug(facts, command.php, host));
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
    DEEP_NESTING,
  ];
  // The helper brings its own sleep, which a pause does not cut short. Code given with -r gets no helper.
  const helped = command.script !== undefined || command.args.includes('-S');
  const own = helped ? [`disable_functions="${disabled},sleep,usleep"`] : [];
  const flags = [...settings, ...own].flatMap((setting) => ['-d', setting]);
  if (command.starter) {
    const scripts = host.readScripts({ ...plan, file: command.starter, args: command.args });
    const cause = whyNotJoining(scripts, ['XDEBUG_MODE', 'PHP_INI_SCAN_DIR']);
    if (cause !== undefined) host.mayHaveMissed(cause);
  }
  await host.spawnProgram({
    file: command.starter ?? command.php,
    args: command.starter ? command.args : [...flags, ...command.args],
    cwd: plan.cwd,
    env: inheritedBy({ ...plan.env, XDEBUG_MODE: mode }, settings, host),
  });
}

function checkXdebug({ version, xdebug }: Facts, php: string, host: Host): void {
  if (parseInt(version) < 8 || !(parseFloat(xdebug) >= 3.1)) {
    const has = xdebug ? `Xdebug ${xdebug}` : 'no Xdebug';
    throw missingTool(
      `Debugging needs PHP 8 with Xdebug 3.1 or later, and ${php} is PHP ${version} with ${has}. Install it: ${installPhp()}`,
    );
  }
  if (xdebug.localeCompare(`${KNOWN_XDEBUG}.999`, 'en', { numeric: true }) > 0) {
    host.note(`Xdebug ${xdebug} is newer than Breakwater knows (${KNOWN_XDEBUG}), so a stop may be missed.`);
  }
}
