# ava, Express, Fastify, Koa, jsdom and happy-dom, from npm.
tools=$(realpath "$TOOLS")
mkdir -p "$tools/javascript-libraries"
cp scripts/setup/javascript-libraries/package*.json "$tools/javascript-libraries"
(cd "$tools/javascript-libraries" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
