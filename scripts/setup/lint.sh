# Linters for the code that is not TypeScript.
need_packages shellcheck python3-venv
tools=$(realpath "$TOOLS")
/usr/bin/python3 -m venv "$tools/lint"
"$tools/lint/bin/pip" install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0
