#!/usr/bin/env bash
# Builds samerun for Windows, and runs its main jobs under wine with Windows's own node, esbuild and GCC.
#
#   scripts/check-windows.sh [FLAG OF node --test]...
#
# It needs what .ci/run installs, and micromamba. It keeps wine's files and the tools in target/windows.
set -euo pipefail
cd "$(dirname "$0")/.."

target=${CARGO_TARGET_DIR:-$PWD/target}
tools=$target/windows
cargo build --release --locked --package samerun
cargo build --release --locked --package samerun --target x86_64-pc-windows-gnu

[ -f "$tools/conda/node.exe" ] ||
  micromamba create --quiet --yes --prefix "$tools/conda" --platform win-64 --channel conda-forge nodejs=22 m2w64-gcc
[ -d "$tools/node_modules/@esbuild/win32-x64" ] ||
  npm install --silent --prefix "$tools" --os win32 --cpu x64 --ignore-scripts "esbuild@$(npx --no -- esbuild --version)"

export WINEPREFIX=$tools/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= LC_ALL=C.UTF-8
mkdir -p "$WINEPREFIX"
# Started by a test, the server would hold that test's pipes open.
wineserver --persistent || true
trap 'wineserver --kill' EXIT
wine winecfg -v win10 </dev/null >/dev/null 2>&1
entropy=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[ -f "$entropy" ] || x86_64-w64-mingw32-gcc -shared -o "$entropy" scripts/windows/process-prng.c -ladvapi32

export WINEPATH="Z:$tools/conda;Z:$tools/conda/Library/mingw-w64/bin"
LINUX_SAMERUN=$target/release/samerun WINDOWS_SAMERUN=$target/x86_64-pc-windows-gnu/release/samerun.exe \
  WINDOWS_TOOLS=$tools node --test --test-reporter=spec "$@" scripts/windows/jobs.test.js
