import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { shellJoin } from '../../support/text.js';
import { VALUED_OPTIONS } from './node-arguments.js';
import { requireOption, SHIM_FOLDER, SOCKET_VARIABLE } from './preload/variables.js';

/**
 * Scripts and makefiles set NODE_OPTIONS afresh, which drops our preload, and pass `--inspect-brk`, which waits for
 * another debugger before any preload runs. A `node` that stands first on PATH undoes both, and becomes the real one.
 */
export function writeNodeShim(preload: string, socket: string): void {
  const folder = path.join(path.dirname(socket), SHIM_FOLDER);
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
export NODE_OPTIONS ${SOCKET_VARIABLE}=${shellJoin([socket])}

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

IFS=:
for folder in $PATH; do
  case $folder in */${SHIM_FOLDER}) continue ;; esac
  [ -f "$folder/node" ] && [ -x "$folder/node" ] && exec "$folder/node" "$@"
done
echo 'node: not found' >&2
exit 127
`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'node'), script, { mode: 0o700 });
}

const INSPECT = ['--inspect', '--inspect-brk', '--inspect-wait'].map((flag) => `${flag}|${flag}=*`).join('|');
