#!/usr/bin/env bash
# Takes every figure of docs/performance.md, into reports/performance.md. It needs an idle machine.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release
npm ci --no-audit --no-fund
for script in finding faults overhead pace scaling archive referee fairness evidence recorders; do
  printf '\n<!-- bench/%s.js -->\n\n' "$script"
  # Status 1 is a missed target, which the figures show.
  node "bench/$script.js" || [ $? -eq 1 ]
done | tee reports/performance.md
taskset -c 0 node bench/yardstick.js | tee -a reports/performance.md
