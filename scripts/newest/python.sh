folder="$TOOLS/newest/python"
"$TOOLS/python/3.13/bin/python" -m venv --clear "$folder"
"$folder/bin/python" -m pip install --quiet --disable-pip-version-check --upgrade pytest
"$folder/bin/python" -m pytest --version
