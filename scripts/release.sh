#!/bin/sh
# Makes this platform's files for the release TAG: an archive, a .vsix, and a checksum of each.
# BIN_DIR holds programs that are already built; without it, a release build is made.
set -eu

fail() {
    echo "release.sh: $1" >&2
    exit 2
}

[ $# -eq 2 ] || [ $# -eq 3 ] || fail "usage: release.sh TAG OUT_DIR [BIN_DIR]"
tag=$1 out=$2
root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd)
programs=${3:-$root/target/release}
platform=$("$root/scripts/platform.sh")

# The agents update a plugin only when its version changes.
for manifest in .claude-plugin/plugin.json editors/vscode/package.json; do
    version=$(node --print 'require(process.argv[1]).version' "$root/$manifest")
    [ "v$version" = "$tag" ] || fail "the tag is $tag, but $manifest has the version $version"
done

[ $# -eq 3 ] || cargo build --locked --release --manifest-path "$root/Cargo.toml" --target-dir "$root/target"
version=$("$programs/loom-plan" --version)
[ "$version" = "loom-plan ${tag#v}" ] || fail "the tag is $tag, but the program is $version"
"$programs/loom-plan" registries | grep -q '^pypi  *[a-z0-9.-]*\.[a-z]' ||
    fail "loom-plan knows no host of the Python index: build it where python3 has pip"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
name=loom-plan-$platform
mkdir -p "$out" "$work/$name/bin" "$work/$name/drop-in" "$work/$name/skills/park-work"
cp "$programs/loom-plan" "$programs/park-work" "$work/$name/bin"
# Kept apart, so that putting `bin` on PATH does not hide a real loom.
cp "$programs/loom" "$work/$name/drop-in"
cp "$root/LICENSE" "$work/$name"
cp -R "$root/skills/loom-plan-writer" "$work/$name/skills"
cp "$root/skills/park-work/SKILL.md" "$work/$name/skills/park-work"
# The variable keeps macOS from adding `._` files.
COPYFILE_DISABLE=1 tar -C "$work" -czf "$work/$name.tar.gz" "$name"
mv "$work/$name.tar.gz" "$out"

vsix=$("$root/editors/vscode/package.sh" "$platform" "$programs/loom-plan" "$out")

cd "$out"
for file in "$name.tar.gz" "${vsix##*/}"; do
    shasum -a 256 "$file" >"$file.sha256"
done
