#!/usr/bin/env bash
# Proves that an installed samerun needs no checkout. It installs the last commit twice, from a git
# URL and from the crates that `cargo package` makes, deletes every copy of the sources, and runs
# `init` and `check` for each template with each binary.
#
# Set CARGO_TARGET_DIR to reuse the dependencies that an earlier release build compiled.
set -euo pipefail

repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "${CARGO_TARGET_DIR:=$scratch/target}"
target=$(cd "$CARGO_TARGET_DIR" && pwd)
unset CARGO_TARGET_DIR
cd "$scratch"

mkdir sources
checkout=proof-of-samerun-$$
git clone --quiet "$repository" "sources/$checkout"

echo "== installing from a git URL"
cargo install --locked --git "file://$scratch/sources/$checkout" --root from-git --target-dir "$target" samerun

echo "== installing from the packaged crates"
(cd "sources/$checkout" && cargo package --no-verify -p samerun-sdk -p samerun --target-dir ../packaged)
for crate in sources/packaged/package/*.crate; do tar -xzmf "$crate" -C sources; done
# Until the SDK is in a registry, its own package stands in for it. That changes its line in the
# lock file, so `cargo metadata` brings that one line up to date first.
sdk=(sources/samerun-sdk-*)
harness=(sources/samerun-[0-9]*)
patch="patch.crates-io.samerun-sdk.path='$scratch/${sdk[0]}'"
cargo metadata --config "$patch" --manifest-path "${harness[0]}/Cargo.toml" --format-version 1 >/dev/null
cargo install --locked --config "$patch" --path "${harness[0]}" --root from-crates --target-dir "$target"

# Cargo keeps its own clone of a git URL, under the URL's last part.
rm -rf sources "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"$checkout"-*

for install in from-git from-crates; do
  for template in js rust c; do
    echo "== $install: $template"
    mkdir "$install-$template"
    (
      cd "$install-$template"
      "../$install/bin/samerun" init --template "$template"
      SAMERUN_TARGET_DIR=$scratch/games "../$install/bin/samerun" check
    )
  done
done
echo "both installs pass all three templates"
