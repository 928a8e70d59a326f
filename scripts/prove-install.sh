#!/usr/bin/env bash
# Installs the packages that scripts/package.js made into an empty folder, and runs the main job with
# no Rust on PATH. The release workflow also starts it on macOS and, in Git's bash, on Windows.
#
#   scripts/prove-install.sh [DIST]
#
# Without DIST it makes the packages first. It takes esbuild and tsc from the repository's `npm ci`.
set -euo pipefail

repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
[ $# -gt 0 ] || node "$repository/scripts/package.js" --out "$scratch/dist" >/dev/null
dist=$(cd "${1:-$scratch/dist}" && pwd)

fail() { echo "error: $1" >&2 && exit 1; }

# A folder with cargo in it may hold node too, so stand-ins that fail hide the toolchain.
mkdir "$scratch/no-rust"
for tool in cargo rustc rustup; do
  printf '#!/bin/sh\nexit 127\n' >"$scratch/no-rust/$tool"
  chmod +x "$scratch/no-rust/$tool"
done
PATH=$scratch/no-rust:$PATH:$repository/node_modules/.bin

echo "== the npm packages"
mkdir "$scratch/my game" && cd "$scratch/my game"
platform=$(node --print 'process.platform + "-" + process.arch')
echo '{ "private": true, "type": "module" }' >package.json
npm install --offline --no-audit --no-fund --save-dev "$dist"/samerun-{,sdk-,"$platform"-}[0-9]*.tgz
npx --no samerun init --template js
npx --no samerun check

echo "== a planted fault"
cp game.js sound.js
sed 's/game.score += 1;/game.score += Math.random();/' sound.js >game.js
status=0
npx --no samerun check >printed || status=$?
cat printed
[ "$status" -eq 1 ] || fail "a game that calls Math.random gave status $status"
grep -q 'game.js:37' printed || fail "the finding does not name the line"
replay=$(grep -o -m 1 'npx samerun replay .*' printed)
cp sound.js game.js
eval "$replay"

echo "== the SDK"
cat >game.js <<'JS'
import { sin } from "@samerun/sdk/math";

/** @typedef {import("@samerun/sdk").Adapter<{ score: number }, { seed: number }, { dx: number }>} Adapter */

/** @type {Adapter["init"]} */
export const init = ({ seed }) => ({ score: seed % 7 });
/** @type {Adapter["step"]} */
export const step = (game, { dx }) => void (game.score = sin(game.score + dx));
JS
cat >record.js <<'JS'
import { Recorder } from "@samerun/sdk";

const recorder = new Recorder({ name: "coins", input: { dx: { min: -1, max: 1 } } }, { seed: 1 });
recorder.tick({ dx: 1 });
console.log(JSON.stringify(recorder.receipt()));
JS
check_types() { tsc --noEmit --allowJs --checkJs --strict --target es2022 --module nodenext "$@"; }
check_types game.js record.js
sed 's/game.score + dx/game.lives + dx/' game.js >mistyped.js
! check_types mistyped.js >/dev/null || fail "the adapter's types let a wrong field pass"
node record.js >run.json
npx --no samerun replay run.json

echo "== the archive"
mkdir "$scratch/unpacked" && cd "$scratch/unpacked"
cpu=${platform#*-} && cpu=${cpu/x64/x86_64} && cpu=${cpu/arm64/aarch64}
case $platform in
  win32-*) unzip -q "$dist"/samerun-*-"$cpu"-pc-windows-gnu.zip ;;
  *) tar -xzf "$dist"/samerun-*-"$cpu"-*-"${platform%-*}"*.tar.gz ;;
esac
samerun=$(echo "$PWD"/samerun-*)/samerun
"$samerun" init game --template c
"$samerun" check --config game --runtime native --cases 20

echo "the packages for $platform work"
