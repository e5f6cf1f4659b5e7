#!/usr/bin/env bash
# Installs the debuggers and test runners that the e2e tests drive: one script each, in scripts/setup.
# Whatever is no system package goes to .tools. Name scripts to run only those: setup.sh python
set -euo pipefail
cd "$(dirname "$0")/.."
export TOOLS="$PWD/.tools"
mkdir -p "$TOOLS/bin"

# Installs those of the named Debian packages that are missing.
need_packages() {
  local missing=() name sudo=()
  for name in "$@"; do
    dpkg-query -W -f '${Status}' "$name" 2>/dev/null | grep -q 'ok installed' || missing+=("$name")
  done
  [ ${#missing[@]} -eq 0 ] && return
  if ! command -v apt-get >/dev/null; then
    echo "Install this platform's equivalent of these Debian packages: ${missing[*]}" >&2
    return 1
  fi
  [ "$(id -u)" -eq 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get -o DPkg::Lock::Timeout=600 update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "${missing[@]}"
}
export -f need_packages

names=("$@")
[ $# -gt 0 ] || read -ra names <<<"$(basename -s .sh scripts/setup/*.sh | xargs)"
for name in "${names[@]}"; do
  script="scripts/setup/$name.sh"
  stamp="$TOOLS/$name.done"
  # A script's pinned inputs sit beside it, in a folder of the same name.
  sum=$(find "$script" "scripts/setup/$name" -type f 2>/dev/null | sort | xargs cat | cksum || true)
  [ "$(cat "$stamp" 2>/dev/null)" = "$sum" ] && continue
  echo "Setting up $name"
  bash -euo pipefail "$script"
  echo "$sum" >"$stamp"
done
