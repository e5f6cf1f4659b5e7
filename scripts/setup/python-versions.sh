# Further Python versions from conda-forge, and GDB, which attaching by pid uses.
need_packages make gdb
tools=$(realpath "$TOOLS")

if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, which fetches further Python versions from conda-forge, and run this again." >&2
  exit 1
fi
for version in 3.8 3.13; do
  [ -x "$tools/python/$version/bin/python" ] && continue
  micromamba create --quiet --yes --prefix "$tools/python/$version" --override-channels -c conda-forge "python=$version"
done
