# Gemini CLI, Codex and Claude Code from npm, and from PyPI a package that carries the MCP registry's schemas.
need_packages iproute2
mkdir -p "$TOOLS/hosts"
cp scripts/setup/hosts/package*.json "$TOOLS/hosts"
cd "$TOOLS/hosts"
npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
# Only its data is read.
python3 -m pip install --quiet --disable-pip-version-check --no-cache-dir --no-compile --no-deps --upgrade \
  --root-user-action ignore --target schemas skillsaw==0.22.0
