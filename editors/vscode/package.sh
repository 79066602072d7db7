#!/bin/sh
# Makes a .vsix for one platform, with BINARY inside it as the server, and prints its path.
# TARGET is VS Code's name for the platform: linux-x64, linux-arm64, darwin-x64, darwin-arm64...
set -eu

fail() {
    echo "package.sh: $1" >&2
    exit 2
}

[ $# -eq 3 ] || fail "usage: package.sh TARGET BINARY OUT_DIR"
target=$1 binary=$2
[ -f "$binary" ] || fail "$binary is not a file"
mkdir -p "$3"
out=$(CDPATH='' cd "$3" && pwd)
extension=$(CDPATH='' cd "$(dirname "$0")" && pwd)

# A copy is packaged, so that no platform's binary is left in the checkout.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
mkdir "$copy/server"
install -m 755 "$binary" "$copy/server/loom-plan"

cd "$extension"
[ -d node_modules ] || npm ci --ignore-scripts >&2
npm run --silent build >&2
cp -R package.json README.md dist "$copy"
vsix=$out/loom-plan-$(node --print 'require("./package.json").version')-$target.vsix

cd "$copy"
npm pkg set 'files[]=server'
"$extension/node_modules/.bin/vsce" package --no-dependencies --allow-missing-repository \
    --skip-license --target "$target" --out "$vsix" >&2
echo "$vsix"
