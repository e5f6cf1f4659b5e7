# GoogleTest and Catch2 2 from Debian, Catch2 3 from conda-forge, and tokio from crates.io.
need_packages g++ libgtest-dev catch2

prefix="$(realpath "$TOOLS")/catch2"
# Without its dependencies, to link against Debian 12's C++ library. Later builds need a newer one.
[ -f "$prefix/lib/libCatch2.so" ] ||
  micromamba create --yes --quiet --no-deps --prefix "$prefix" --channel conda-forge 'catch2=3.6'

PATH="$PATH:$HOME/.cargo/bin" CARGO_TARGET_DIR="$TOOLS/tasks-target" \
  cargo build --quiet --locked --manifest-path tests/fixtures/native/tasks/Cargo.toml
