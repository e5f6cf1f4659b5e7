#!/usr/bin/env bash
# Runs the fault matrix again and again with every core kept busy, and stops at the first failure.
# Usage: scripts/repeat-matrix.sh [ROUNDS [VITEST_ARGUMENTS...]]
set -euo pipefail
cd "$(dirname "$0")/.."
rounds=${1:-20}
shift || true
cores=$(getconf _NPROCESSORS_ONLN)

# The rows run at once, and so load each other. Spinners take what is left, at the lowest priority, which Linux
# also keeps for each OS session. They watch this script, so none outlives it, however it ends.
for _ in $(seq "$cores"); do
  setsid nice -n 19 sh -c "echo 19 >/proc/self/autogroup; while kill -0 $$; do :; done" 2>/dev/null &
done

for round in $(seq "$rounds"); do
  npx vitest run --project e2e tests/e2e/lifecycle/{matrix,wrapped}.test.ts --reporter dot \
    --sequence.concurrent --maxConcurrency $((5 * cores)) "$@"
  echo "Round $round of $rounds passed, $SECONDS s after the start, at a load of $(cut -d' ' -f2 /proc/loadavg)."
done
