#!/usr/bin/env bash
# Lints what runs inside programs and debuggers, each in its own language, and the shell scripts.
set -euo pipefail
cd "$(dirname "$0")/.."
bash scripts/setup.sh lint java php ruby
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
shopt -s globstar

.tools/lint/bin/ruff check --quiet --no-cache --target-version py38 --select E9,F,B --ignore B009,B010 src/languages
.tools/lint/bin/mypy --strict --ignore-missing-imports --no-error-summary --cache-dir "$scratch" \
  src/languages/python/runtime/breakwater_{agent,recorder,test_events}
javac --add-exports=java.base/jdk.internal.org.objectweb.asm{,.tree,.tree.analysis}=ALL-UNNAMED \
  -Xlint:all,-serial -Werror -d "$scratch" src/languages/java/runtime/**/*.java
for file in src/languages/php/runtime/**/*.php; do php -l "$file" >/dev/null; done
for file in src/languages/ruby/runtime/**/*.rb; do
  # Ruby's warnings do not change its exit code.
  said=$(ruby -wc "$file" 2>&1)
  [ "$said" = 'Syntax OK' ] || { echo "$said" >&2 && exit 1; }
done
# The setup scripts run under -e, so a failed cd ends them.
shellcheck --shell bash --severity warning --exclude SC2164 .ci/run scripts/**/*.sh src/**/*.sh
