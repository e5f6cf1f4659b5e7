# The MCP conformance suite and the MCP Inspector. They run on the Node 22 that javascript.sh installs.
need_packages git
mkdir -p "$TOOLS/shipping"
cp scripts/setup/shipping/package*.json "$TOOLS/shipping"
cd "$TOOLS/shipping"
npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
