# Releases a tag such as v0.3.0. The release's files are the feed; see docs/architecture.md for the keys.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  WORKBAN_FEED_URL: ${{ github.server_url }}/${{ github.repository }}/releases/latest/download
  WORKBAN_PUBLIC_KEYS: ${{ vars.WORKBAN_PUBLIC_KEYS }}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-26, target: aarch64-apple-darwin }
          - { runner: macos-26-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      # Without this, the parts in C would be compiled for the runner's own version of macOS.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update && rustup default stable && rustup target add "$TARGET"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: packaging/release.sh build release "$TARGET"
      - name: Check that the binary starts, and has the tag's version
        run: |
          mkdir unpacked
          tar -xzf release/*.tar.gz -C unpacked
          test "$(unpacked/workban --version)" = "workban ${GITHUB_REF_NAME#v}"
      - name: Check that it starts on Alpine and on an old distribution
        if: runner.os == 'Linux'
        run: |
          for image in alpine:3 ubuntu:18.04; do
            docker run --rm --volume "$PWD/unpacked:/unpacked:ro" "$image" /unpacked/workban --version
          done
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: release
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: release
          merge-multiple: true
      - run: sudo apt-get update && sudo apt-get install -y minisign
      - name: Sign
        env:
          SECRET_KEY: ${{ secrets.WORKBAN_SECRET_KEY }}
          WORKBAN_SECRET_KEY_FILE: ${{ runner.temp }}/minisign.key
          WORKBAN_RELEASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
        run: |
          umask 077
          printf '%s\n' "$SECRET_KEY" >"$WORKBAN_SECRET_KEY_FILE"
          packaging/release.sh sign release
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          IS_PRE_RELEASE: ${{ contains(github.ref_name, '-') }}
        # GitHub never takes a pre-release for the latest one, so it stays out of the feed.
        run: |
          gh release create "$GITHUB_REF_NAME" --verify-tag --prerelease="$IS_PRE_RELEASE" \
            --notes-file CHANGELOG.md release/*
