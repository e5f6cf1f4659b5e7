import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { shellJoin } from '../../support/text.js';
import { VALUED_OPTIONS } from './node-arguments.js';
import { unsupportedRuntime } from './preload/not-debugged.js';
import { requireOption, sessionFile, SHIM_FOLDER, SOCKET_VARIABLE } from './preload/variables.js';

/**
 * Scripts and makefiles set NODE_OPTIONS afresh, which drops our preload, and pass `--inspect-brk`, which waits for
 * another debugger before any preload runs. A `node` that stands first on PATH undoes both, and becomes the real one.
 */
export function writeNodeShim(preload: string, socket: string, variable = SOCKET_VARIABLE): void {
  const script = `#!/bin/sh
set -f
option=${shellJoin([requireOption(preload)])}
case $NODE_OPTIONS in *--inspect*)
  kept=
  for word in $NODE_OPTIONS; do
    case $word in ${INSPECT}) ;; *) kept="$kept $word" ;; esac
  done
  NODE_OPTIONS=$kept
esac
case $NODE_OPTIONS in *"$option"*) ;; *) NODE_OPTIONS="$option $NODE_OPTIONS" ;; esac
export NODE_OPTIONS ${variable}=${shellJoin([socket])}

at=option
for word do
  shift
  case $at:$word in
    option:--inspect*) case $word in ${INSPECT}) continue ;; esac ;;
    ${VALUED_OPTIONS.map((name) => `option:${name}`).join('|')}) at=value ;;
    option:-*|value:*) at=option ;;
    *) at=script ;;
  esac
  set -- "$@" "$word"
done

${runNextOnPath('node')}`;
  writeShim(socket, 'node', script);
}

/** Another JavaScript runtime runs as it is, and the debug session hears that it did. */
export function writeUnsupportedShim(socket: string, command: string, runtime: string): void {
  const script = `#!/bin/sh
set -f
echo ${shellJoin([unsupportedRuntime(runtime)])} 2>/dev/null >>${shellJoin([sessionFile(socket, 'not-debugged')])}
${runNextOnPath(command)}`;
  writeShim(socket, command, script);
}

function runNextOnPath(command: string): string {
  return `IFS=:
for folder in $PATH; do
  case $folder in */${SHIM_FOLDER}) continue ;; esac
  [ -f "$folder/${command}" ] && [ -x "$folder/${command}" ] && exec "$folder/${command}" "$@"
done
echo '${command}: not found' >&2
exit 127
`;
}

function writeShim(socket: string, command: string, script: string): void {
  const folder = path.join(path.dirname(socket), SHIM_FOLDER);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, command), script, { mode: 0o700 });
}

const INSPECT = ['--inspect', '--inspect-brk', '--inspect-wait'].map((flag) => `${flag}|${flag}=*`).join('|');
