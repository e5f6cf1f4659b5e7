// Which script `stop_on_entry` stops in.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { realPath } from '../../support/paths.js';
import type { LaunchPlan } from '../language.js';
import { isDependency } from './adapter/agent/contract.js';
import { isInRunner, isNode } from './commands.js';
import { scriptOf } from './node-arguments.js';

/** Shared by all of a launch's processes, since the first may be a runner that loads none of the user's code. */
export interface EntryStop {
  /** A dependency's script that counts too. */
  dependency?: string;
  /** Asked as a script that counts loads: whether to stop at its first statement. */
  claim: () => boolean;
}

export function entryStopOf(plan: LaunchPlan): EntryStop {
  if (!plan.stopOnEntry) return { claim: () => false };
  let entries = 0;
  return { dependency: namedDependency(plan), claim: () => entries++ === 0 };
}

/** A program in node_modules that the command gives by its path is what the caller wants to debug. */
function namedDependency({ argv: [command, ...args], cwd }: LaunchPlan): string | undefined {
  const script = isNode(command) ? scriptOf(args) : command;
  if (script === undefined) return undefined;
  const given = path.resolve(cwd, script);
  const file = realPath(existsSync(given) ? given : `${given}.js`);
  return isDependency(file) && !isInRunner(file) ? file : undefined;
}
