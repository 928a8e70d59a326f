#!/usr/bin/env bash
# Holds samerun to the verdicts in examples/README.md.
#
#   scripts/check-examples.sh target/release/samerun [EXAMPLE...]
#
# It needs the tools that examples/README.md lists. The examples are checked in a copy, so that no
# stored repro can stand in for the search.
set -euo pipefail

if [ $# -eq 0 ] || [ ! -x "$1" ]; then
  echo "usage: $0 PATH-TO-SAMERUN [EXAMPLE...]" >&2
  exit 2
fi
samerun=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
shift
[ $# -gt 0 ] || set -- rand rapier2d planck matter-js chess cozy-chess rapier-js showdown crowd fma orbit ggrs catch phaser box2d
repository=$(cd "$(dirname "$0")/.." && pwd)
# The copy has a fixed place, where cargo finds its earlier builds fresh.
copy=$repository/target/examples
# The examples share their dependencies' builds, and wait for nobody else's.
export SAMERUN_TARGET_DIR=$copy/target
mkdir -p "$copy/examples"
ln -sfn "$repository/sdk" "$copy/sdk"
failures=0
# The verdicts are of the declared runtimes, whatever else this machine has.
export SAMERUN_FIND_TARGETS=0

prepare() {
  mkdir -p "$copy/examples/$1"
  cd "$copy/examples/$1"
  tar -c -C "$repository/examples/$1" --exclude={node_modules,target,corpus,reports,.samerun,build} . | tar -x
  if [ -f package.json ]; then npm ci --silent --no-audit --no-fund; fi
}

# expect CONFIG CASES STATUS CLAIM: the claim is JavaScript about the outcome.
expect() {
  local status=0 started=$SECONDS
  rm -rf corpus
  "$samerun" check --config "$1" --cases "$2" --json >outcome.json || status=$?
  if [ "$status" -eq "$3" ] && node -e '
    const { games, findings } = JSON.parse(require("fs").readFileSync("outcome.json", "utf8"));
    const ran = (...names) => names.every((name) => games[0].runtimes.some((runtime) => runtime.name === name));
    const found = (kind, path) => findings.find((finding) => finding.kind === kind && path.test(finding.path));
    const side = (finding, name) => finding?.groups.findIndex((group) => group.runtimes.includes(name)) ?? -1;
    const parts = (finding, a, b) => side(finding, a) >= 0 && side(finding, b) >= 0 && side(finding, a) !== side(finding, b);
    const names = (file) => findings.some(({ causes }) => causes.some((cause) => cause.file === file && cause.line > 0));
    process.exit(games[0].ticks > 0 && eval(process.argv[1]) ? 0 : 1);' "$4"; then
    echo "ok    $example/$1 ($((SECONDS - started)) s)"
  else
    echo "FAIL  $example/$1 gave status $status; expected $3 and $4; see $PWD/outcome.json"
    failures=$((failures + 1))
  fi
}

for example in "$@"; do
  prepare "$example"
  case $example in
    rand)
      expect samerun.toml 20 1 'parts(found("mismatch", /^gold$/), "native", "wasm") && findings[0].changes === 1 && names("src/lib.rs")'
      expect fixed.toml 20 0 'ran("native", "wasm")'
      ;;
    rapier2d)
      # Optimizing the engine takes minutes, and the verdicts do not depend on it.
      export CARGO_PROFILE_RELEASE_OPT_LEVEL=0
      expect samerun.toml 3 1 'parts(found("mismatch", /^bodies/), "native", "wasm") && names("src/scene.rs")'
      expect fixed.toml 3 0 'ran("native", "wasm")'
      unset CARGO_PROFILE_RELEASE_OPT_LEVEL
      ;;
    planck)
      expect samerun.toml 3 1 'parts(found("mismatch", /^bodies/), "node", "jsc")'
      ;;
    matter-js)
      expect samerun.toml 3 1 'parts(found("mismatch", /^bodies/), "node", "jsc") && found("leak", /\.id$/)'
      ;;
    chess)
      expect samerun.toml 3 0 'ran("quickjs", "node", "jsc")'
      ;;
    cozy-chess)
      expect samerun.toml 20 0 'ran("native", "wasm") && !games[0].warnings?.length'
      ;;
    rapier-js | box2d)
      expect samerun.toml 3 0 'ran("node", "jsc") && games[0].skipped.some(({ name }) => name === "quickjs")'
      ;;
    showdown | crowd)
      expect samerun.toml 3 0 'ran("quickjs", "node") && games[0].runtimes.every(({ ticks }) => ticks > 0) && games[0].reach.lines.reached > 0'
      ;;
    catch)
      expect samerun.toml 3 0 'ran("quickjs", "node", "chromium", "firefox") && games[0].runtimes.every(({ ticks }) => ticks > 0)'
      ;;
    phaser)
      expect samerun.toml 3 0 'ran("quickjs", "node", "jsc") && games[0].reach.lines.reached > 20'
      ;;
    fma)
      expect samerun.toml 10 1 'parts(found("mismatch", /./), "native", "aarch64-unknown-linux-gnu") && names("game.c")'
      expect fixed.toml 10 0 'ran("native", "wasm", "aarch64-unknown-linux-gnu")'
      ;;
    orbit)
      expect samerun.toml 10 1 'parts(found("mismatch", /^ships/), "native", "x86_64-pc-windows-gnu") && names("src/lib.rs")'
      expect fixed.toml 10 0 'ran("native", "wasm", "x86_64-pc-windows-gnu")'
      ;;
    ggrs)
      # Optimizing GGRS takes a minute, and the verdicts do not depend on it.
      export CARGO_PROFILE_RELEASE_OPT_LEVEL=0
      expect samerun.toml 10 1 'findings.length === 1 && found("restore", /./).condition === "rollback"'
      expect fixed.toml 10 0 'ran("native", "wasm") && games[0].conditions.some(({ name, runs }) => name === "rollback" && runs > 0)'
      synctest=(cargo test --release --locked --lib --target "$(rustc --print host-tuple)" --target-dir "$SAMERUN_TARGET_DIR")
      if { ! "${synctest[@]}" >synctest.log 2>&1; } && grep -q '^rollback: the run changes' synctest.log &&
        "${synctest[@]}" --features fixed >>synctest.log 2>&1; then
        echo "ok    ggrs/synctest"
      else
        echo "FAIL  ggrs/synctest must fail by rollback, and pass once fixed; see $PWD/synctest.log"
        failures=$((failures + 1))
      fi
      unset CARGO_PROFILE_RELEASE_OPT_LEVEL
      ;;
    *)
      echo "no verdict is known for $example" >&2
      exit 2
      ;;
  esac
done
[ "$failures" -eq 0 ]
