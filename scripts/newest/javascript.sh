# Under an older Node, npm picks older majors unless each package says @latest.
folder="$TOOLS/newest/javascript"
rm -rf "$folder"
mkdir -p "$folder"
cd "$folder"
echo '{ "private": true }' >package.json
export PATH="$TOOLS/node24/bin:$PATH"
npm install --ignore-scripts --no-audit --no-fund --loglevel=error jest@latest vitest@latest mocha@latest
npm ls --depth=0
