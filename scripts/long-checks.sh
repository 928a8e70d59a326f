#!/usr/bin/env bash
# What is too slow for CI: libFuzzer on its own instrumented build, every planted fault, and the benchmarks.
#
#   scripts/long-checks.sh [SECONDS-FOR-EACH-FUZZ-TARGET]
#
# Run .ci/run first, which installs the tools.
set -euo pipefail
cd "$(dirname "$0")/.."
fuzz/run.sh "${1:-60}"
node bench/faults.js --shallow --time 180s
bench/all.sh
