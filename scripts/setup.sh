#!/usr/bin/env bash
# Installs the debuggers and test runners that the e2e tests drive: one script each, in scripts/setup.
# Whatever is no system package goes to .tools.
#
#   setup.sh             everything
#   setup.sh NAME...     only those scripts
#   setup.sh --basic     the Python and JavaScript runners: needs only Node and Python, and writes only to .tools
#   setup.sh --dry-run   says what it would install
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

names=()
dry_run=false
for word in "$@"; do
  case $word in
    --basic) names+=(javascript python) ;;
    --dry-run) dry_run=true ;;
    *) names+=("$word") ;;
  esac
done
[ ${#names[@]} -gt 0 ] || read -ra names <<<"$(basename -s .sh scripts/setup/*.sh | xargs)"

# A script's pinned inputs sit beside it, in a folder of the same name.
checksum_of() {
  find "scripts/setup/$1.sh" "scripts/setup/$1" -type f 2>/dev/null | sort | xargs cat | cksum || true
}

pending=()
for name in "${names[@]}"; do
  if [ ! -f "scripts/setup/$name.sh" ]; then
    echo "There is no scripts/setup/$name.sh. Name one of: $(basename -s .sh scripts/setup/*.sh | xargs)" >&2
    exit 2
  fi
  [ "$(cat "$TOOLS/$name.done" 2>/dev/null)" = "$(checksum_of "$name")" ] || pending+=("$name")
done
[ ${#pending[@]} -gt 0 ] || exit 0

echo "To install, under .tools unless it is a Debian package:"
for name in "${pending[@]}"; do
  echo "  $name: $(sed -n '1s/^# //p' "scripts/setup/$name.sh")"
  sed -n 's/^\(.*|| \)\{0,1\}need_packages /    Debian packages, as root, where missing: /p' "scripts/setup/$name.sh"
done
if $dry_run; then exit 0; fi

for name in "${pending[@]}"; do
  echo "Setting up $name"
  bash -euo pipefail "scripts/setup/$name.sh"
  checksum_of "$name" >"$TOOLS/$name.done"
done
