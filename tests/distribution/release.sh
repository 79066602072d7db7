#!/usr/bin/env bash
# What the release and install scripts make of RELEASE_DIR and BIN_DIR, and what they refuse.
release=$1 programs=$2
. "$(dirname "$0")/support.sh"

python3 -m zipfile --extract "$release"/*.vsix vsix
cmp vsix/extension/server/loom-plan "$programs/loom-plan"

expect 2 "the tag is v0.0.0-other" "$root/scripts/release.sh" v0.0.0-other refused "$programs"
[[ ! -e refused ]] || fail "a refused release left files"

expect 0 "" "$root/scripts/install.sh" "file://$release/" "my tools"
cmp "my tools/loom-plan" "$programs/loom-plan"
[[ $(echo "my tools"/*) == "my tools/loom-plan my tools/park-work" ]] || fail "other programs were installed"

expect 2 "cannot download" "$root/scripts/install.sh" "file://$work/absent" refused
cp -R "$release" damaged
echo >>damaged/"loom-plan-$("$root/scripts/platform.sh").tar.gz"
expect 2 "does not match its checksum" "$root/scripts/install.sh" "file://$work/damaged" refused
[[ ! -e refused ]] || fail "a refused install left files"
