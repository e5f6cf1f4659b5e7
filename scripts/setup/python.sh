# The runners and frameworks that the Python tests drive, from PyPI.
# This is part of --basic, so it may need nothing but Python, and write nothing outside .tools.
runners="$(realpath "$TOOLS")/python/runners"
# The tests take the folder as a sign that all of it is there.
trap 'rm -rf "$runners"' ERR
python3 -m venv --clear "$runners"
"$runners/bin/python" -m pip install --quiet --disable-pip-version-check --no-cache-dir --no-compile \
  -r scripts/setup/python/requirements.txt
