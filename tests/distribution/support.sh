# shellcheck shell=bash
# Shared by the tests of this folder. Each gets a home of its own, `$work`, and starts there.
set -euo pipefail

root=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

export HOME=$work XDG_CONFIG_HOME=$work/.config XDG_CACHE_HOME=$work/.cache GIT_CONFIG_NOSYSTEM=1
git config --global user.name test
git config --global user.email test@example.com
git config --global init.defaultBranch main

fail() {
    echo "FAIL ${0##*/}: $1" >&2
    exit 1
}

# expect STATUS TEXT COMMAND...: the command must exit with that status, and print that text.
expect() {
    local wanted=$1 text=$2 status=0 output
    shift 2
    output=$("$@" 2>&1) || status=$?
    [[ $status -eq $wanted && $output == *"$text"* ]] ||
        fail "\`$*\` must exit with $wanted and print \`$text\`, but exited with $status:"$'\n'"$output"
}

commit_all() {
    git init --quiet "$1"
    git -C "$1" add --all
    git -C "$1" commit --quiet --message files
}

# Makes the demo, whose plan has gaps, a repository at `shop`.
make_shop() {
    cp -R "$root/examples/shop" shop
    commit_all shop
}

# Makes `project` a repository of this project's files, as a user would clone them.
make_project() {
    mkdir project
    tar -C "$root" --exclude=./.git --exclude=target --exclude=node_modules -cf - . | tar -C project -xf -
    commit_all project
}
