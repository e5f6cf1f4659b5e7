# The newest majors of Jest, Vitest, mocha and ava, from npm. Other scripts install the major before each.
tools=$(realpath "$TOOLS")
mkdir -p "$tools/javascript-newest"
cp scripts/setup/javascript-newest/package*.json "$tools/javascript-newest"
(cd "$tools/javascript-newest" && npm ci --ignore-scripts --no-audit --no-fund)
