# The runners and frameworks that the Python tests drive, and the oldest and a recent interpreter.
need_packages python3 python3-venv make gdb
tools=$(realpath "$TOOLS")

rm -rf "$tools/python"
/usr/bin/python3 -m venv "$tools/python/runners"
"$tools/python/runners/bin/python" -m pip install --quiet -r scripts/setup/python/requirements.txt

if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, which fetches further Python versions from conda-forge, and run this again." >&2
  exit 1
fi
for version in 3.8 3.13; do
  micromamba create --quiet --yes --prefix "$tools/python/$version" --override-channels -c conda-forge "python=$version"
done
