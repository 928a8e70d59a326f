#!/bin/bash
# Runs `gate`, `check` or `fuzz` as a Slurm array, joins the shards, and exits as samerun would.
#
#   slurm.sh 8 gate --cases 20000
#
# Start it beside samerun.toml, in a folder that every node sees. samerun must be on PATH, or named
# by SAMERUN. Slurm's own variables, such as SBATCH_PARTITION and SBATCH_TIMELIMIT, apply.
#SBATCH --job-name=samerun
#SBATCH --ntasks=1
set -euo pipefail
samerun=${SAMERUN:-samerun}

submit() {
  local count=$1 results array status=0
  shift
  mkdir -p .samerun/shards
  # A new folder, so that no earlier run's shard can stand in for a missing one.
  results=$(mktemp -d "$PWD/.samerun/shards/XXXXXX")
  array=$(sbatch --parsable --array="1-$count" --output="$results/%a.log" \
    "$0" --shard "$results" "$count" "$@") || exit 2
  sbatch --quiet --wait --dependency="afterany:${array%%;*}" --output="$results/join.log" \
    "$0" --join "$results" || status=$?
  cat "$results/join.log" || status=2
  echo "the shards' logs are in $results"
  exit "$status"
}

# Each shard works in a copy, so no lock has to hold across nodes.
run_shard() {
  local results=$1 count=$2 status=0
  shift 2
  copy=$(mktemp -d)
  trap 'rm -rf "$copy"' EXIT
  tar -c --exclude=./{.git,.samerun,reports,target} . | tar -x -C "$copy"
  cd "$copy"
  "$samerun" "$@" --shard "$SLURM_ARRAY_TASK_ID/$count" --jobs "$SLURM_CPUS_ON_NODE" || status=$?
  mkdir -p corpus reports "$results/$SLURM_ARRAY_TASK_ID"
  # The outcome goes last, so a shard that is cut off counts as missing.
  cp -R corpus reports "$results/$SLURM_ARRAY_TASK_ID"
  exit "$status"
}

join_shards() {
  local merged=0 reported=0
  "$samerun" corpus merge "$1"/*/ || merged=$?
  "$samerun" report "$1" || reported=$?
  exit $((merged > reported ? merged : reported))
}

if [[ ${1-} == --shard ]]; then
  run_shard "${@:2}"
elif [[ ${1-} == --join ]]; then
  join_shards "$2"
elif [[ ${1-} =~ ^[1-9][0-9]*$ && ${2-} =~ ^(gate|check|fuzz)$ && -f samerun.toml ]]; then
  submit "$@"
else
  echo "usage, beside samerun.toml: $0 SHARDS gate|check|fuzz [FLAG...]" >&2
  exit 2
fi
