name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # The setup scripts install Debian 12's packages, and the tests attach to processes that they start.
    container:
      image: node:20-bookworm
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: '1.26'
          cache: false
      - uses: dtolnay/rust-toolchain@stable
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: apt-get update && apt-get install -y python3-venv python3-pip default-jdk-headless maven procps
      - run: git config --global --add safe.directory "$PWD"
      - run: bash .ci/run

  # The tests that need a tool which the runner lacks are listed as not run.
  other-platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: '3.11'
      - if: runner.os == 'macOS'
        run: sudo DevToolsSecurity -enable
      - run: npm ci
      - run: npm test
