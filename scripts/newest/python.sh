folder="$TOOLS/newest/python"
rm -rf "$folder"
"$TOOLS/python/3.14/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
  --target "$folder/site-packages" pytest
PYTHONPATH="$folder/site-packages" "$TOOLS/python/3.14/bin/python" -m pytest --version
