#!/bin/sh
# Installs loom-plan and park-work in BIN_DIR, from the release whose files are under URL.
set -eu

fail() {
    echo "install.sh: $1" >&2
    exit 2
}

[ $# -eq 2 ] || fail "usage: install.sh URL BIN_DIR"
url=${1%/} bin=$2
name=loom-plan-$("$(dirname "$0")/platform.sh")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for file in "$name.tar.gz" "$name.tar.gz.sha256"; do
    curl --fail --silent --show-error --location --retry 3 --output "$work/$file" --url "$url/$file" ||
        fail "cannot download $file"
done

# Slim Linux images have no shasum, and older macOS has no sha256sum.
if command -v shasum >/dev/null; then set -- shasum -a 256; else set -- sha256sum; fi
[ "$(cd "$work" && "$@" "$name.tar.gz")" = "$(cat "$work/$name.tar.gz.sha256")" ] ||
    fail "$name.tar.gz does not match its checksum"

tar -C "$work" -xzf "$work/$name.tar.gz"
mkdir -p "$bin"
install -m 755 "$work/$name"/bin/* "$bin"
