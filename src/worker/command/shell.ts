// Which shell runs a command line, and the words with which it hands a command over to the worker.
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { SpawnSpec } from '../../languages/language.js';
import type { Lookup } from '../../languages/shared/executables.js';
import { platform } from '../../platform/index.js';
import { distPath } from '../../support/paths.js';
import { shellJoin } from '../../support/text.js';
import { cmdCommand } from './cmd.js';

export function shellCommand(script: string, { cwd, env }: Lookup): SpawnSpec {
  if (!platform.hasPosixShell) return cmdCommand(script, { cwd, env });
  return { file: posixShell(), args: ['-c', script], cwd, env };
}

function posixShell(): string {
  return existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh';
}

/** The text that starts `handover.entry.ts`. A command's number and its words follow it. */
export function handoverCommand(socket: string, scratch: string): string {
  const words = [process.execPath, distPath('handover.cjs'), socket];
  if (!platform.hasPosixShell) return [...words, '', ''].map((word) => `"${word}"`).join(' ');
  const file = path.join(scratch, 'handover');
  // Node cannot tell the descriptors that it inherits from its own. NODE_OPTIONS is meant for the program.
  // Bash reads this script through descriptor 255, which on macOS `-ef` does not recognise.
  const script = `for bw_file in /dev/fd/*; do
  [ "$bw_file" != /dev/fd/255 ] && [ -e "$bw_file" ] && ! [ "$bw_file" -ef "$0" ] && bw_open="$bw_open \${bw_file##*/}"
done
bw_options=\${NODE_OPTIONS+=$NODE_OPTIONS}
unset NODE_OPTIONS
exec ${shellJoin(words)} "$bw_open" "$bw_options" "$@"
`;
  writeFileSync(file, script);
  return shellJoin([posixShell(), file]);
}
