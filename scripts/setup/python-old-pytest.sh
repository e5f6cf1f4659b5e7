# pytest 7 from PyPI, with the plug-in that gave it subtests before pytest 9 had its own.
folder="$(realpath "$TOOLS")/python/old-pytest"
# The tests take the folder as a sign that all of it is there.
trap 'rm -rf "$folder"' ERR
python3 -m venv --clear --without-pip "$folder"
python3 -m pip --python "$folder/bin/python" install --quiet --disable-pip-version-check --no-cache-dir \
  --no-compile pytest==7.4.4 pytest-subtests==0.11.0
