#!/usr/bin/env bash
# Makes a release directory, which is the feed once it is served. See docs/architecture.md.
#
#   release.sh build DIR [TARGET]   adds one platform's archive and npm package
#   release.sh sign DIR             adds latest.json, its signature, the install scripts, the npm launcher and the
#                                   Homebrew formula
#
# WORKBAN_FEED_URL         where DIR will be served; built into the binary and the install scripts
# WORKBAN_PUBLIC_KEYS      minisign public keys, separated by spaces; built into the binary
# WORKBAN_SECRET_KEY_FILE  the minisign secret key, for `sign`
# WORKBAN_RELEASE_URL      where this release stays once the feed has moved on, for the formula; by default the feed
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 2
}

[[ $# -ge 2 && ($1 == build || $1 == sign) ]] || fail "usage: release.sh build DIR [TARGET] | release.sh sign DIR"
# These characters need no quoting in a shell script, in PowerShell or in Ruby.
plain_url='^https?://[][A-Za-z0-9._~:/%+-]+$'
[[ ${WORKBAN_FEED_URL:-} =~ $plain_url ]] || fail "set WORKBAN_FEED_URL to the feed's URL"
release_url=${WORKBAN_RELEASE_URL:-$WORKBAN_FEED_URL}
[[ $release_url =~ $plain_url ]] || fail "set WORKBAN_RELEASE_URL to this release's URL, or unset it"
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
  local target os cpu binary
  target=${1:-$(rustc -vV | sed -n 's/^host: //p')}
  case $target in
    *-linux-*) os=linux ;;
    *-darwin) os=darwin ;;
    *-windows-*) os=win32 ;;
    *) fail "no npm platform is known for $target" ;;
  esac
  case $target in
    x86_64-*) cpu=x64 ;;
    aarch64-*) cpu=arm64 ;;
    *) fail "no npm platform is known for $target" ;;
  esac

  binary=$("$source/packaging/build.sh" "$target")
  mkdir -p "$work/npm/bin"
  cp "$binary" "$work/npm/bin"
  # The variable keeps macOS from adding entries of its own.
  COPYFILE_DISABLE=1 tar -czf - -C "$work/npm/bin" "${binary##*/}" >"$release/workban-$version-$target.tar.gz"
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

checksum() {
  shasum -a 256 <"$release/$1" | cut -c1-64
}

# Prints the name of the archive that is served to a target, and fails if there is none.
#
# The static musl binary also runs where a glibc one does. It stands in for that, since workban looks
# for updates under the target that it was built for.
archive_for() {
  local target
  for target in "$1" "${1/%-linux-gnu/-linux-musl}"; do
    if [[ -f $release/workban-$version-$target.tar.gz ]]; then
      echo "workban-$version-$target.tar.gz"
      return
    fi
  done
  return 1
}

served_targets() {
  local archive target
  for archive in "$release/workban-$version"-*.tar.gz; do
    target=${archive#"$release/workban-$version-"}
    target=${target%.tar.gz}
    echo "$target"
    echo "${target/%-linux-musl/-linux-gnu}"
  done | sort -u
}

manifest() {
  local target archive separator=''
  printf '{\n  "version": "%s",\n  "targets": {' "$version"
  for target in $(served_targets); do
    archive=$(archive_for "$target")
    # install.sh relies on one line per target.
    printf '%s\n    "%s": {"url": "%s", "sha256": "%s"}' "$separator" "$target" "$archive" "$(checksum "$archive")"
    separator=,
  done
  printf '\n  }\n}\n'
}

# Prints the formula's block for one system, such as `macos`, whose targets end in $2.
formula_downloads() {
  local cpu archive
  echo "  on_$1 do"
  for cpu in arm:aarch64 intel:x86_64; do
    archive=$(archive_for "${cpu#*:}-$2") || continue
    cat <<RUBY
    on_${cpu%:*} do
      url "${release_url%/}/$archive"
      sha256 "$(checksum "$archive")"
    end
RUBY
  done
  echo "  end"
}

formula() {
  cat <<RUBY
class Workban < Formula
  desc "Installer and self-healing config manager for coding agents"
  version "$version"
  license "MIT"

$(formula_downloads macos apple-darwin)

$(formula_downloads linux unknown-linux-gnu)

  def install
    bin.install "workban"
    generate_completions_from_executable(bin/"workban", "completions")
  end

  test do
    assert_equal "workban #{version}", shell_output("#{bin}/workban --version").strip
  end
end
RUBY
}

sign() {
  [[ -f ${WORKBAN_SECRET_KEY_FILE:-} ]] || fail "set WORKBAN_SECRET_KEY_FILE to the minisign secret key"
  local archives=("$release/workban-$version"-*.tar.gz) name key is_trusted=''
  [[ -f ${archives[0]} ]] || fail "$release has no archive of version $version; run \`release.sh build\` first"

  manifest >"$work/latest.json"
  minisign -S -s "$WORKBAN_SECRET_KEY_FILE" -m "$work/latest.json" -t "workban $version"
  for key in $WORKBAN_PUBLIC_KEYS; do
    minisign -Vq -P "$key" -m "$work/latest.json" 2>/dev/null && is_trusted=yes
  done
  [[ $is_trusted ]] || fail "the secret key fits none of WORKBAN_PUBLIC_KEYS, so no binary would accept this release"

  for name in install.sh install.ps1; do
    sed "s|@FEED_URL@|${WORKBAN_FEED_URL%/}|" "$source/packaging/$name" >"$release/$name"
  done
  formula >"$release/workban.rb"
  cp -R "$source/packaging/npm" "$work/launcher"
  sed "s/0\.0\.0/$version/" "$source/packaging/npm/package.json" >"$work/launcher/package.json"
  npm_pack "$work/launcher"
  mv "$work/latest.json" "$work/latest.json.minisig" "$release"
  echo "Signed workban $version in $release"
}

"$1" "${3:-}"
