#!/usr/bin/env bash
# What is too slow for CI: libFuzzer on its own instrumented build, the tests on Firefox, every planted fault,
# three examples, `cargo install`, the builds for Windows and macOS, and the benchmarks.
#
#   scripts/long-checks.sh [SECONDS-FOR-EACH-FUZZ-TARGET]
#
# Run .ci/run first, which installs the tools. The Windows script also needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
fuzz/run.sh "${1:-60}"
SAMERUN_TEST_ENGINES=firefox cargo test --release --test suite -- runtimes:: engines:: verdicts::
node bench/faults.js --shallow --time 180s
scripts/check-examples.sh "${CARGO_TARGET_DIR:-target}/release/samerun" rapier2d cozy-chess showdown
scripts/prove-crates.sh
scripts/check-windows.sh
scripts/check-macos.sh
bench/all.sh
