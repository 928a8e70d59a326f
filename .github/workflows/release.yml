# A tag such as v0.1.0 builds the packages, proves them on each system, and publishes them.
# Started by hand, it stops before publishing. It needs the secret NPM_TOKEN.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # A binary needs a glibc as new as the one that it was built on.
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-latest }
          - { target: x86_64-apple-darwin, runner: macos-latest }
          # The same build that scripts/check-windows.js runs under wine.
          - { target: x86_64-pc-windows-gnu, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - if: contains(matrix.target, 'windows')
        run: sudo apt-get update && sudo apt-get install --yes gcc-mingw-w64-x86-64-posix
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - run: cargo +1.95 build --release --locked --package samerun --target "$TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: binary-${{ matrix.target }}
          if-no-files-found: error
          path: |
            target/${{ matrix.target }}/release/samerun
            target/${{ matrix.target }}/release/samerun.exe

  package:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: ${{ runner.temp }}/binaries
      - run: npm ci
      - name: Make the packages
        run: |
          given=()
          for folder in "$RUNNER_TEMP"/binaries/binary-*; do
            given+=("${folder##*/binary-}=$(echo "$folder"/samerun*)")
          done
          node scripts/package.js "${given[@]}"
      - if: github.ref_type == 'tag'
        name: Check that the tag is the version in Cargo.toml
        run: test -f "dist/samerun-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist

  prove:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - run: npm ci
      - run: scripts/prove-install.sh dist

  publish:
    if: github.event_name == 'push'
    needs: prove
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - name: Publish to npm, with the launcher last, so that it never lacks its binary
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for package in dist/samerun-[a-z]*.tgz dist/samerun-[0-9]*.tgz; do
            npm publish --access public "./$package"
          done
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
