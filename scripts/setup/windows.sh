# Wine, with Windows builds of Python and Node from conda-forge, and pytest from PyPI.
need_packages wine wine64
if ! command -v micromamba >/dev/null; then
  echo "Install micromamba (https://mamba.readthedocs.io): it fetches the Windows builds of Python and Node." >&2
  exit 1
fi
windows="$(realpath "$TOOLS")/windows"
rm -rf "$windows"
mkdir -p "$windows"

source scripts/setup/windows/wine.sh
trap 'wineserver --kill || true' EXIT
"${WINE[@]}" wineboot --init
"${WINE[@]}" winecfg -v win10

runtimes="$WINEPREFIX/drive_c/Program Files/runtimes"
micromamba create --quiet --yes --platform win-64 --prefix "$windows/runtimes" --override-channels -c conda-forge \
  python=3.11 nodejs=20.20.0
# micromamba 2 on Linux puts pip and its like in lib, which Windows cannot tell from Lib.
rm -r "${windows:?}/runtimes/lib" "${windows:?}/runtimes/bin"
mv "$windows/runtimes" "$runtimes"

# A project with pytest in its virtual environment. Python cannot use the streams that Unix gives it.
python3 -m pip download --quiet --disable-pip-version-check --no-cache-dir --no-deps --only-binary :all: \
  --dest "$WINEPREFIX/drive_c/wheels" -r scripts/setup/windows/requirements.txt
mkdir "$WINEPREFIX/drive_c/Zoë's shop"
cd "$WINEPREFIX/drive_c/Zoë's shop"
touch pyproject.toml
run() {
  WINEPATH='C:\Program Files\runtimes' "${WINE[@]}" cmd /c "$1 <nul >C:\\setup.log 2>&1" ||
    { cat ../setup.log >&2 && exit 1; }
}
run 'python -m venv .venv'
run '.venv\Scripts\python -m pip --isolated install --no-index --disable-pip-version-check -f C:\wheels pytest'
# Wine writes its registry to disk as it ends.
wineserver --wait
