# Test runners and package managers, from npm.
# This is part of --basic, so it may need nothing but Node, and write nothing outside .tools.
mkdir -p "$TOOLS/javascript"
cp scripts/setup/javascript/package*.json "$TOOLS/javascript"
cd "$TOOLS/javascript"
npm ci --ignore-scripts --no-audit --no-fund --loglevel=error --cache "$TOOLS/npm-cache"
