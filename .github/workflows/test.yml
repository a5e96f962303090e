name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Let bubblewrap make user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Test on Ubuntu
        if: runner.os == 'Linux'
        run: .ci/run

      - name: Install what the tests run on macOS
        if: runner.os == 'macOS'
        run: brew install flock git-crypt git-lfs socat tmux
      - name: Show what holds in the sandbox on macOS
        if: runner.os == 'macOS'
        run: bin/setup dev && bin/launch doctor
        continue-on-error: true # it also fails for want of the commit hook
      - name: Test on macOS
        if: runner.os == 'macOS'
        run: bin/test
