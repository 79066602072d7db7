#!/usr/bin/env bash
# `cargo package` takes every file that the programs in BIN_DIR were compiled from.
set -euo pipefail
programs=$(realpath "$1")
cd -P "$(dirname "$0")/../.."

packaged() {
    for crate in loom-verify loom-lsp loom-cli skills/park-work; do
        cargo package --list --quiet --locked --allow-dirty --manifest-path "$crate/Cargo.toml" | sed "s|^|$crate/|"
    done
}

# Cargo lists them beside each program, as a make rule.
compiled() {
    for program in loom-plan loom park-work; do
        # shellcheck disable=SC2162 # The rule escapes spaces with a backslash.
        read -a rule <"$programs/$program.d"
        realpath --no-symlinks --relative-to=. "${rule[@]:1}"
    done
}

sources=$(compiled | sort -u)
missing=$(comm -23 - <(packaged | sort) <<<"$sources")
if [[ -n $missing ]]; then
    echo "FAIL ${0##*/}: no package holds these files:"$'\n'"$missing" >&2
    exit 1
fi
