# numpy, pandas, SQLAlchemy, Django, FastAPI and Celery from PyPI, whose values and errors the Python tests read.
libraries="$(realpath "$TOOLS")/python/libraries"
# The tests take the folder as a sign that all of it is there.
trap 'rm -rf "$libraries"' ERR
python3 -m venv --clear --without-pip "$libraries"
python3 -m pip --python "$libraries/bin/python" install --quiet --disable-pip-version-check --no-cache-dir \
  --no-compile -r scripts/setup/python-libraries/requirements.txt
