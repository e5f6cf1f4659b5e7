#!/usr/bin/env bash
# Runs the runner tests on the newest Jest, Vitest, mocha and pytest, in place of the pinned ones.
# Each script in scripts/newest installs them afresh, under .tools/newest.
set -euo pipefail
cd "$(dirname "$0")/.."
bash scripts/setup.sh node javascript python python-versions
TOOLS="$(realpath .tools)"
export TOOLS BREAKWATER_TEST_NEWEST=1
for script in scripts/newest/*.sh; do bash -euo pipefail "$script"; done
npx vitest run --project e2e versions.test.ts "$@"
