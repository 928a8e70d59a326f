#!/usr/bin/env bash
# Type-checks every crate for macOS, on a machine that has no SDK for it. Nothing is linked or run.
set -euo pipefail
cd "$(dirname "$0")/.."
rustup target add aarch64-apple-darwin
# The C in QuickJS, SQLite and wasmtime needs Apple's headers, and a type check needs none of it.
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
printf '#!/bin/sh\ncase $1 in c*) : >"$2" ;; esac\n' >"$tools/ar"
chmod +x "$tools/ar"
CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=$tools/ar \
  cargo clippy --release --locked --package samerun --target aarch64-apple-darwin -- -D warnings
