# Compares a Rust game's digests on machines that samerun cannot imitate. Copy it to .github/workflows/.
#
# The first job needs samerun. The others need only the game's own program: a binary of its crate that has
#
#     samerun_sdk::program!("my-game" => my_game::Game);
#
# For a C game, compile it there with -DSAMERUN_PROGRAM and samerun_record.h, and start it in the same way.
name: machines

on: [push, pull_request]

permissions:
  contents: read

env:
  # Where your repository keeps samerun's source, for instance as a submodule.
  SAMERUN_SOURCE: tools/samerun

jobs:
  reference:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      # Inside the checkout, the game's cargo settings would apply, and a web game's default target is often wasm.
      - working-directory: ${{ runner.temp }}
        run: cargo install --locked --path "$GITHUB_WORKSPACE/$SAMERUN_SOURCE/harness" --root . --target "$(rustc --print host-tuple)"
      - run: $RUNNER_TEMP/bin/samerun trace --output reference.jsonl
      - uses: actions/upload-artifact@v7
        with:
          name: samerun
          path: ${{ runner.temp }}/bin/samerun
      - uses: actions/upload-artifact@v7
        with:
          name: trace-reference
          path: reference.jsonl

  machine:
    needs: reference
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - uses: actions/download-artifact@v8
        with:
          name: trace-reference
      - run: cargo run --release --bin program -- trace reference.jsonl ${{ matrix.os }}.jsonl
      - uses: actions/upload-artifact@v7
        with:
          name: trace-${{ matrix.os }}
          path: ${{ matrix.os }}.jsonl

  compare:
    needs: machine
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: chmod +x samerun
      - run: ./samerun compare reference.jsonl windows-latest.jsonl macos-latest.jsonl ubuntu-24.04-arm.jsonl
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: cases-that-differ
          path: reports/compared/
