#!/usr/bin/env bash
# Runs the lifecycle suite again and again with every core kept busy, and stops at the first failure.
# Usage: scripts/repeat-matrix.sh [ROUNDS [VITEST_ARGUMENTS...]]
set -euo pipefail
cd "$(dirname "$0")/.."
rounds=${1:-20}
shift || true

# Each spinner watches this script, so none outlives it, however it ends.
for _ in $(seq "$(getconf _NPROCESSORS_ONLN)"); do
  (while kill -0 $$ 2>/dev/null; do :; done) &
done

for round in $(seq "$rounds"); do
  npx vitest run --project e2e tests/e2e/lifecycle --reporter dot "$@"
  echo "Round $round of $rounds passed, $SECONDS s after the start."
done
