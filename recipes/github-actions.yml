# The release gate on four machines. Copy this to .github/workflows/ in your game's repository.
name: samerun

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Where your repository keeps samerun's source, for instance as a submodule.
  SAMERUN_SOURCE: tools/samerun

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - id: cache
        uses: actions/cache@v6
        with:
          path: ${{ runner.temp }}/bin
          key: samerun-${{ runner.arch }}-${{ hashFiles(format('{0}/Cargo.lock', env.SAMERUN_SOURCE), format('{0}/harness/**', env.SAMERUN_SOURCE), format('{0}/sdk/**', env.SAMERUN_SOURCE)) }}
      # Inside the checkout, the game's cargo settings would apply, and a web game's default target is often wasm.
      - if: steps.cache.outputs.cache-hit != 'true'
        working-directory: ${{ runner.temp }}
        run: cargo install --locked --path "$GITHUB_WORKSPACE/$SAMERUN_SOURCE/harness" --root . --target "$(rustc --print host-tuple)"
      - uses: actions/upload-artifact@v7
        with:
          name: samerun
          path: ${{ runner.temp }}/bin/samerun

  shard:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - uses: actions/download-artifact@v8
        with:
          name: samerun
          path: ${{ runner.temp }}/bin
      # Install your game's packages and declared engines here.
      - name: Run one shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # The last job writes the summary and the annotations, once for all shards.
        run: |
          chmod +x "$RUNNER_TEMP/bin/samerun"
          env -u GITHUB_ACTIONS -u GITHUB_STEP_SUMMARY "$RUNNER_TEMP/bin/samerun" gate --cases 2000 --shard "$SHARD"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          overwrite: true
          path: |
            corpus/*/repros
            reports
            samerun.toml

  gate:
    needs: shard
    # A shard that failed or never ran must fail this job, and not skip it.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: samerun
          path: ${{ runner.temp }}/bin
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/shards
      - name: Join the shards
        run: |
          chmod +x "$RUNNER_TEMP/bin/samerun"
          "$RUNNER_TEMP/bin/samerun" corpus merge "$RUNNER_TEMP"/shards/*
          "$RUNNER_TEMP/bin/samerun" report "$RUNNER_TEMP/shards"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: report
          overwrite: true
          path: |
            corpus/*/repros
            reports
