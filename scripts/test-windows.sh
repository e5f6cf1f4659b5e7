#!/usr/bin/env bash
# Runs the Python and JavaScript suites on Windows builds of Node and Python, under Wine.
#
#   test-windows.sh                           the suites that tests/windows/wine/suites.ts lists
#   test-windows.sh [-t PATTERN] [FILE...]    only these
set -euo pipefail
cd "$(dirname "$0")/.."
bash scripts/setup.sh javascript windows
npx tsx scripts/build.ts
source scripts/setup/windows/wine.sh

# One run at a time, since its end is that of every process in the prefix.
exec 9>"$WINEPREFIX.lock"
flock 9
trap 'wineserver --kill || true; wineserver --wait' EXIT

# Spaces and an accent are in the path of Breakwater, and of every project.
home="$WINEPREFIX/drive_c/Zoë's files"
rm -rf "$home"
mkdir -p "$home/breakwater" "$home/Temp"
cp -r dist docs examples src tests package.json "$home/breakwater"
ln -s "$(realpath node_modules)" "$home/breakwater/node_modules"
mkdir "$home/breakwater/.tools"
ln -s "$(realpath .tools/javascript)" "$home/breakwater/.tools/javascript"
cd "$home/breakwater"

# Node on Windows cannot use a Unix pipe or terminal, so it writes to a file.
: >"$home/log"
WINEPATH='C:\Program Files\runtimes' timeout 1200 "${WINE[@]}" node.exe tests/windows/wine/main.js "$@" \
  </dev/null >>"$home/log" 2>&1 9>&- &
tail --lines +1 --follow --sleep-interval 0.2 --pid $! "$home/log"
wait $!
