# Further Python versions from conda-forge, two majors of pytest for them, and GDB, which attaching by pid uses.
need_packages make gdb
tools=$(realpath "$TOOLS")

if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, which fetches further Python versions from conda-forge, and run this again." >&2
  exit 1
fi
# Python 3.11 is the system's own.
for version in 3.8 3.9 3.10 3.12 3.13 3.14; do
  [ -x "$tools/python/$version/bin/python" ] && continue
  micromamba create --quiet --yes --prefix "$tools/python/$version" --override-channels -c conda-forge "python=$version"
done

# The oldest Python that a pytest supports installs it, so that it has the backports and serves every later one.
install_pytest() {
  local folder="$tools/python/pytest-$1"
  rm -rf "$folder"
  "$tools/python/$2/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
    --no-compile --target "$folder/site-packages" -r "scripts/setup/python-versions/pytest-$1.txt"
}
install_pytest 8 3.8
install_pytest 9 3.10
