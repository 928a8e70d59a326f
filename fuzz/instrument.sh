#!/bin/sh
# Stands in for rustc on this workspace's crates, and adds the coverage that libFuzzer reads.
exec "$@" -C passes=sancov-module \
  -C llvm-args=-sanitizer-coverage-level=4 \
  -C llvm-args=-sanitizer-coverage-inline-8bit-counters \
  -C llvm-args=-sanitizer-coverage-pc-table \
  -C llvm-args=-sanitizer-coverage-trace-compares \
  -C overflow-checks=on -C debug-assertions=on -C opt-level=1
