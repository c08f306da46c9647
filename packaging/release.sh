#!/usr/bin/env bash
# Makes a release directory, which is the feed once it is served. See docs/updating.md.
#
#   release.sh build DIR [TARGET]   adds one platform's archive and npm package
#   release.sh sign DIR             adds latest.json, its signature, the install scripts and the npm launcher
#
# WORKBAN_FEED_URL         where DIR will be served; built into the binary and the install scripts
# WORKBAN_PUBLIC_KEYS      minisign public keys, separated by spaces; built into the binary
# WORKBAN_SECRET_KEY_FILE  the minisign secret key, for `sign`
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 2
}

[[ $# -ge 2 && ($1 == build || $1 == sign) ]] || fail "usage: release.sh build DIR [TARGET] | release.sh sign DIR"
[[ ${WORKBAN_FEED_URL:-} =~ ^https?://[][A-Za-z0-9._~:/%+-]+$ ]] || fail "set WORKBAN_FEED_URL to the feed's URL"
[[ ${WORKBAN_PUBLIC_KEYS:-} ]] || fail "set WORKBAN_PUBLIC_KEYS"
mkdir -p "$2"
release=$(cd "$2" && pwd)
source=$(cd "$(dirname "$0")/.." && pwd)
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$source/Cargo.toml" | head -1)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

npm_pack() {
  cp "$source/LICENSE" "$1"
  (cd "$1" && npm pack --silent --pack-destination "$release" >/dev/null)
}

build() {
  local host target binary=workban os cpu
  host=$(rustc -vV | sed -n 's/^host: //p')
  target=${1:-$host}
  case $target in
    *-linux-*) os=linux ;;
    *-darwin) os=darwin ;;
    *-windows-*) os=win32 binary=workban.exe ;;
    *) fail "no npm platform is known for $target" ;;
  esac
  case $target in
    x86_64-*) cpu=x64 ;;
    aarch64-*) cpu=arm64 ;;
    *) fail "no npm platform is known for $target" ;;
  esac
  local options=(--locked --path "$source" --root "$work/npm" --no-track)
  [[ $target == "$host" ]] || options+=(--target "$target")
  cargo install "${options[@]}"
  # The variable keeps macOS from adding entries of its own.
  COPYFILE_DISABLE=1 tar -czf - -C "$work/npm/bin" "$binary" >"$release/workban-$version-$target.tar.gz"
  cat >"$work/npm/package.json" <<JSON
{
  "name": "workban-$os-$cpu",
  "version": "$version",
  "description": "The workban binary for $os on $cpu",
  "license": "MIT",
  "os": ["$os"],
  "cpu": ["$cpu"],
  "files": ["bin"]
}
JSON
  npm_pack "$work/npm"
}

sign() {
  [[ -f ${WORKBAN_SECRET_KEY_FILE:-} ]] || fail "set WORKBAN_SECRET_KEY_FILE to the minisign secret key"
  local archive name target targets='' key is_trusted=''
  for archive in "$release/workban-$version"-*.tar.gz; do
    [[ -f $archive ]] || fail "$release has no archive of version $version; run \`release.sh build\` first"
    name=${archive##*/}
    target=${name#"workban-$version-"}
    # install.sh relies on one line per target.
    targets+="${targets:+,}
    \"${target%.tar.gz}\": {\"url\": \"$name\", \"sha256\": \"$(shasum -a 256 <"$archive" | cut -c1-64)\"}"
  done
  printf '{\n  "version": "%s",\n  "targets": {%s\n  }\n}\n' "$version" "$targets" >"$work/latest.json"
  minisign -S -s "$WORKBAN_SECRET_KEY_FILE" -m "$work/latest.json" -t "workban $version"
  for key in $WORKBAN_PUBLIC_KEYS; do
    minisign -Vq -P "$key" -m "$work/latest.json" 2>/dev/null && is_trusted=yes
  done
  [[ $is_trusted ]] || fail "the secret key fits none of WORKBAN_PUBLIC_KEYS, so no binary would accept this release"
  for name in install.sh install.ps1; do
    sed "s|@FEED_URL@|${WORKBAN_FEED_URL%/}|" "$source/packaging/$name" >"$release/$name"
  done
  cp -R "$source/packaging/npm" "$work/launcher"
  sed "s/0\.0\.0/$version/" "$source/packaging/npm/package.json" >"$work/launcher/package.json"
  npm_pack "$work/launcher"
  mv "$work/latest.json" "$work/latest.json.minisig" "$release"
  echo "Signed workban $version in $release"
}

"$1" "${3:-}"
