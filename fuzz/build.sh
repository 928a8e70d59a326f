#!/bin/sh
# Builds the libFuzzer targets into target/release. `cargo fuzz` would compile every dependency again;
# this instruments only our own crates, and shares the rest with the release build.
cd "$(dirname "$0")/.." || exit
RUSTC_WORKSPACE_WRAPPER=$PWD/fuzz/instrument.sh exec cargo build --release --locked -p samerun-fuzz
