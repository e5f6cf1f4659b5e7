# Debian's Ruby has an early debug gem and conda-forge's a recent one. The tests drive both.
need_packages ruby ruby-bundler ruby-rspec ruby-minitest rake
if [ ! -x "$TOOLS/ruby/bin/ruby" ]; then
  command -v micromamba >/dev/null || {
    echo 'Install micromamba, which provides the second Ruby that the tests need.' >&2
    exit 1
  }
  micromamba create -q -y -p "$(realpath "$TOOLS")/ruby" -c conda-forge ruby=3.4.8
fi
