#!/usr/bin/env bash
# The action's steps, with the variables that a runner sets, and a folder in place of GitHub.
release=$1
. "$(dirname "$0")/support.sh"

action=$root/scripts/action.sh
mkdir -p owner/name/releases/download
ln -s "$release" owner/name/releases/download/v1.2.3
export GITHUB_SERVER_URL=file://$work GITHUB_PATH=$work/path RUNNER_TEMP=$work/temp
export ACTION_REPOSITORY=owner/name ACTION_REF=v1.2.3
export INPUT_VERSION='' INPUT_ARGS=--strict INPUT_PATHS='' INPUT_SARIF_FILE=''

expect 2 "must be a tag" env INPUT_VERSION=latest "$action" install
expect 2 "cannot download" env INPUT_VERSION=v9.9.9 "$action" install
expect 0 "" env INPUT_VERSION=v1.2.3 ACTION_REF=main "$action" install
rm -r temp path
expect 0 "" "$action" install
PATH=$(cat path):$PATH

make_shop
cd shop
expect 1 "::error file=doc/plans/PLAN-checkout.md" env INPUT_SARIF_FILE=out/plans.sarif "$action" verify
expect 0 '"ruleId"' python3 -m json.tool out/plans.sarif

expect 2 "" env INPUT_ARGS=--no-such-flag INPUT_SARIF_FILE=none.sarif "$action" verify
[[ ! -e none.sarif ]] || fail "a run that could not start wrote SARIF"

# shellcheck disable=SC2016
odd='doc/plans/DONE-$(touch ran) *.md'
mv doc/plans/PLAN-checkout.md "$odd"
expect 0 "" env INPUT_ARGS='' "$action" verify
expect 1 "::error file=$odd" env INPUT_PATHS=$'\n'"$odd"$'\n' INPUT_ARGS=$'--strict\n--target sandbox' "$action" verify
[[ ! -e ran ]] || fail "a path was run as a command"
