# LLDB, CMake and strace from Debian, and GDB from conda-forge: Debian 12's GDB 13 does not speak DAP.
need_packages gcc g++ make cmake strace lldb-19

if ! command -v cargo >/dev/null && [ ! -x "$HOME/.cargo/bin/cargo" ]; then
  echo "The Rust tests need cargo and rustc. Install them with rustup, then run this again." >&2
  exit 1
fi
if ! command -v micromamba >/dev/null; then
  echo "GDB 17 comes from conda-forge. Install micromamba, then run this again." >&2
  exit 1
fi

prefix="$(realpath "$TOOLS")/gdb"
[ -x "$prefix/bin/gdb" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'gdb=17'
ln -sf "$prefix/bin/gdb" "$TOOLS/bin/gdb"
