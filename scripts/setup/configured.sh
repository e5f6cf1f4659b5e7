# The stock debugpy adapter, which the tests declare in an adapters file.
tools=$(realpath "$TOOLS")
python3 -m venv "$tools/stock-debugpy"
"$tools/stock-debugpy/bin/pip" install --quiet --disable-pip-version-check debugpy==1.8.22
ln -sf "$tools/stock-debugpy/bin/debugpy-adapter" "$tools/bin/debugpy-adapter"
