# Releases a tag such as v0.1.0. The release's files are the feed; see docs/updating.md for the keys.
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
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-latest, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable && rustup target add "$TARGET"
      - run: packaging/release.sh build release "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: release

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: sudo apt-get update && sudo apt-get install -y minisign
      - name: Sign
        env:
          SECRET_KEY: ${{ secrets.WORKBAN_SECRET_KEY }}
          WORKBAN_SECRET_KEY_FILE: ${{ runner.temp }}/minisign.key
        run: |
          umask 077
          printf '%s\n' "$SECRET_KEY" >"$WORKBAN_SECRET_KEY_FILE"
          packaging/release.sh sign release
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          test "v$(jq -r .version release/latest.json)" = "$GITHUB_REF_NAME"
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md release/*
