#!/usr/bin/env bash
# Builds the libFuzzer targets and runs each for a while.
#
#   fuzz/run.sh SECONDS [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:?usage: fuzz/run.sh SECONDS [TARGET...]}
shift
[ $# -gt 0 ] || set -- arena blocks rogue snake stars config case encoding protocol receipt

fuzz/build.sh
for target in "$@"; do
  mkdir -p "fuzz/corpus/$target" "fuzz/artifacts/$target"
  seeds=()
  [ ! -d "fuzz/seeds/$target" ] || seeds=("fuzz/seeds/$target")
  log=fuzz/artifacts/$target/last.log
  if ! "${CARGO_TARGET_DIR:-target}/release/$target" "fuzz/corpus/$target" "${seeds[@]}" \
    -max_total_time="$seconds" -timeout=60 -artifact_prefix="fuzz/artifacts/$target/" 2>"$log"; then
    tail -n 60 "$log"
    exit 1
  fi
  echo "$target: $(grep '^Done' "$log")"
done
