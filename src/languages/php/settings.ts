// What PHP has and how it is set, and how to set it for a whole command.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buildFailed, debuggerError } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { clip } from '../../support/text.js';
import type { Host, LaunchPlan, ToolResult } from '../language.js';
import type { PhpCommand } from './command.js';

const PRINT_FACTS =
  'echo "\\nfacts|", PHP_VERSION, "|", phpversion("xdebug"), "|", ini_get("xdebug.mode"), "|", ini_get("disable_functions"), "|", ini_get("auto_prepend_file"), "|";';

/** Xdebug's default ends a program at a few hundred nested calls. */
export const DEEP_NESTING = 'xdebug.max_nesting_level=10000';

export interface Facts {
  version: string;
  xdebug: string;
  /** The settings `xdebug.mode`, `disable_functions` and `auto_prepend_file`. */
  mode: string;
  disabled: string;
  prepended: string;
}

/** Also checks the script's syntax, once `check` has accepted the facts. */
export async function inspect(
  { php, settings, script }: PhpCommand,
  plan: LaunchPlan,
  host: Host,
  check: (facts: Facts) => void,
): Promise<Facts> {
  const env = { ...plan.env, XDEBUG_MODE: 'off' };
  const run = (...args: string[]): Promise<ToolResult> =>
    host.run({ file: php, args: [...settings, ...args], cwd: plan.cwd, env }, host.settings.startTimeoutMs);
  const [facts, lint] = await Promise.all([
    run('-r', PRINT_FACTS),
    script === undefined ? undefined : run('-d', 'display_errors=stdout', '-l', script),
  ]);
  const [, version, xdebug = '', mode = '', disabled = '', prepended = ''] =
    /^facts\|(.*)\|(.*)\|(.*)\|(.*)\|(.*)\|/m.exec(facts.stdout) ?? [];
  if (version === undefined) {
    throw debuggerError(
      `${php} does not answer as PHP does. It wrote: ${clip(facts.stderr + facts.stdout, 1000)}`,
    );
  }
  const found = { version, xdebug, mode, disabled, prepended };
  check(found);
  if (lint && lint.code !== 0) {
    throw buildFailed(`PHP cannot compile the script. Fix it, then restart.\n${lint.stdout.trim()}`);
  }
  return found;
}

/** The settings as PHP processes further down get them. An empty entry in the list stands for PHP's own folder. */
export function inheritedBy(env: Environment, settings: string[], host: Host): Environment {
  const folder = path.join(host.scratch, 'php');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'breakwater.ini'), settings.join('\n'));
  const { XDEBUG_CONFIG: _config, PHP_INI_SCAN_DIR: scanned = '', ...rest } = env;
  return { ...rest, PHP_INI_SCAN_DIR: scanned + path.delimiter + folder };
}
