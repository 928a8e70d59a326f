#!/usr/bin/env bash
# Proves that an installed samerun needs no checkout. It installs the last commit twice, from a git
# URL and from the crates that `cargo package` makes, deletes every copy of the sources, and runs
# `init` and `check` for each template with each binary.
#
# It starts from a copy of the dependencies that a release build left in target/, or in
# CARGO_TARGET_DIR, and compiles samerun itself without optimization: speed is not what it proves.
set -euo pipefail

repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
built=${CARGO_TARGET_DIR:-$repository/target}/release
unset CARGO_TARGET_DIR
mkdir -p "$scratch/target/release"
[ ! -d "$built/deps" ] || cp -a "$built"/{.fingerprint,build,deps} "$scratch/target/release"

install() {
  # Cargo takes any earlier build of a git source for fresh, even one of an older SDK.
  rm -rf "$scratch"/target/release/.fingerprint/samerun-*
  cargo install --locked --target-dir "$scratch/target" \
    --config=profile.release.package.samerun{,-{build,model,oracle,referee,report,runtime,search,verify}}.opt-level=0 "$@"
}

cd "$scratch"

mkdir sources
checkout=proof-of-samerun-$$
git clone --quiet "$repository" "sources/$checkout"

echo "== installing from a git URL"
install --git "file://$scratch/sources/$checkout" --root from-git samerun

echo "== installing from the packaged crates"
(cd "sources/$checkout" && cargo package --no-verify --workspace --exclude samerun-sim --exclude samerun-fuzz --target-dir ../packaged)
for crate in sources/packaged/package/*.crate; do tar -xzmf "$crate" -C sources; done
# Until the crates are in a registry, their own packages stand in for them. That changes their lines
# in the lock file, so `cargo metadata` brings those up to date first.
patches=()
for folder in sources/samerun-[a-z]*; do
  name=$(basename "${folder%-[0-9]*}")
  patches+=(--config "patch.crates-io.$name.path='$scratch/$folder'")
done
harness=(sources/samerun-[0-9]*)
cargo metadata "${patches[@]}" --manifest-path "${harness[0]}/Cargo.toml" --format-version 1 >/dev/null
install "${patches[@]}" --path "${harness[0]}" --root from-crates

# Cargo keeps its own clone of a git URL, under the URL's last part.
rm -rf sources target "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"$checkout"-*

for root in from-git from-crates; do
  for template in js rust c; do
    echo "== $root: $template"
    mkdir "$root-$template"
    (
      cd "$root-$template"
      "../$root/bin/samerun" init --template "$template"
      SAMERUN_TARGET_DIR=$scratch/games "../$root/bin/samerun" check --cases 5
    )
  done
done
echo "both installs pass all three templates"
