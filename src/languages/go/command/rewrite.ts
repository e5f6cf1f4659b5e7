// Changes a `go run` or `go test` so that the real go builds for a debugger, and starts each program through ours.
import type { Environment } from '../../../protocol/messages.js';
import { takeFlags, type Flag } from './parse.js';

const REPLACED = ['exec', 'gcflags', 'ldflags', 'timeout', 'trimpath'];

export interface Rewriting {
  /** The script that starts a program under Delve. */
  standIn: string;
  /** Whether `go run` of this package runs the project's own code, rather than a tool. */
  isOwn(target: string): boolean;
  /** Tests run one at a time. */
  isSerial: boolean;
}

export interface Rewritten {
  args: string[];
  /** The command's own flags that were left out. */
  ignored: string[];
}

/** `args` is what follows `go`. Undefined if it is to run as it is. */
export function rewriteGoCommand(args: string[], env: Environment, how: Rewriting): Rewritten | undefined {
  const command = takeFlags(args, REPLACED);
  if (!command || (command.verb === 'run' && !how.isOwn(command.target ?? ''))) return undefined;
  const exec = `/bin/sh "${how.standIn}"`;
  const { head, verb, taken, rest } = command;
  if (taken.some(({ value }) => value === exec)) return undefined;

  const linker = taken.findLast(({ name }) => name === 'ldflags')?.value ?? linkerFlagsIn(env.GOFLAGS ?? '');
  const flags = [
    `-exec=${exec}`,
    '-gcflags=all=-N -l',
    '-trimpath=false',
    // Go leaves the debug information out of a program that it does not keep. Later flags win.
    `-ldflags=${`${linker} -s=false -w=false`.trim()}`,
    ...(verb === 'run' ? ['-gcflags=-N -l -dwarf=true'] : ['-timeout=0']),
    ...(verb === 'test' && how.isSerial ? ['-parallel=1'] : []),
  ];
  // Go wants -C before any other flag.
  const first = rest.splice(0, folderFlagLength(rest[0] ?? ''));
  const isLeftOut = ({ name }: Flag): boolean => name !== 'ldflags' && name !== 'gcflags';
  return {
    args: [...head, ...first, ...flags, ...rest],
    ignored: taken.filter(isLeftOut).map(({ name }) => `-${name}`),
  };
}

function folderFlagLength(word: string): number {
  if (/^--?C$/.test(word)) return 2;
  return /^--?C=/.test(word) ? 1 : 0;
}

/** A flag on the command line replaces the same one in GOFLAGS, where it may be quoted as a whole. */
function linkerFlagsIn(goFlags: string): string {
  const words = goFlags.match(/'[^']*'|"[^"]*"|\S+/g) ?? [];
  const values = words.map((word) => /^--?ldflags=(.*)/.exec(word.replace(/^(['"])(.*)\1$/, '$2'))?.[1]);
  return values.findLast((value) => value !== undefined) ?? '';
}
