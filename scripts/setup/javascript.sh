# Test runners and package managers, from npm.
# `npm test` runs this, so it may need nothing but Node, and write nothing outside .tools.
mkdir -p "$TOOLS/javascript"
cp scripts/setup/javascript/package*.json "$TOOLS/javascript"
cd "$TOOLS/javascript"
npm ci --ignore-scripts --no-audit --no-fund --loglevel=error --cache "$TOOLS/npm-cache"
