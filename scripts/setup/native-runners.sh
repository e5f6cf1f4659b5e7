# GoogleTest and Catch2 2 from Debian, and Catch2 3 from conda-forge.
need_packages g++ libgtest-dev catch2

prefix="$(realpath "$TOOLS")/catch2"
# Without its dependencies, to link against Debian 12's C++ library. Later builds need a newer one.
[ -f "$prefix/lib/libCatch2.so" ] ||
  micromamba create --yes --quiet --no-deps --prefix "$prefix" --channel conda-forge 'catch2=3.6'
