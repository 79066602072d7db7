#!/usr/bin/env bash
# The archive in RELEASE_DIR does the main job once unpacked. The release workflow runs this too.
release=$(cd "$1" && pwd)
. "$(dirname "$0")/support.sh"

name=loom-plan-$("$root/scripts/platform.sh")
(cd "$release" && shasum -a 256 --check --quiet ./*.sha256)
tar -xzf "$release/$name.tar.gz"
PATH=$work/$name/bin:$PATH
[[ -s $name/LICENSE && -s $name/skills/park-work/SKILL.md ]] || fail "the archive lacks a file"
diff -r "$root/skills/loom-plan-writer" "$name/skills/loom-plan-writer"

make_shop
cd shop
plan=doc/plans/PLAN-checkout.md
expect 1 proxy.golang.org loom-plan verify --format short
expect 1 '"valid": false' "../$name/drop-in/loom" plan verify --json $plan
expect 0 "fixed $plan" loom-plan verify --fix --unsafe-fixes
expect 1 "uncommitted: $plan" park-work observe
