# Node 22 and 24, from conda-forge.
tools=$(realpath "$TOOLS")
if ! command -v micromamba >/dev/null; then
  echo "Install micromamba (https://mamba.readthedocs.io): the tests need Node 22 and 24 from conda-forge." >&2
  exit 1
fi
for version in 22.22.3 24.16.0; do
  prefix="$tools/node${version%%.*}"
  [ "$("$prefix/bin/node" --version 2>/dev/null)" = "v$version" ] && continue
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" -c conda-forge "nodejs=$version"
done
