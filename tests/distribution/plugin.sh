#!/usr/bin/env bash
# The plugin installs in the real Claude Code and Codex, and its hook answers an edit.
. "$(dirname "$0")/support.sh"

# The agents get no network, and none of the user's settings.
agent() {
    unshare --map-root-user --net env -i HOME="$HOME" PATH="$PATH" "$@"
}

make_project
expect 0 "" agent claude plugin validate --strict project
expect 0 "" agent claude plugin marketplace add ./project
expect 0 "" agent claude plugin install loom-plan@loom-plan
expect 0 "loom-plan-writer, park-work" agent claude plugin details loom-plan
expect 0 "PostToolUse" agent claude plugin details loom-plan

mkdir .codex
expect 0 "" agent codex plugin marketplace add ./project
expect 0 "" agent codex plugin add loom-plan@loom-plan
expect 0 "loom-plan:loom-plan-writer" agent codex debug prompt-input hello
expect 0 "loom-plan:park-work" agent codex debug prompt-input hello

make_shop
hook=$(node --print 'require("./project/hooks/hooks.json").hooks.PostToolUse[0].hooks[0].command')
expect 0 proxy.golang.org sh -c "$hook" <<EOF
{"hook_event_name": "PostToolUse", "cwd": "$work/shop", "tool_name": "Edit",
 "tool_input": {"file_path": "$work/shop/doc/plans/PLAN-checkout.md"}}
EOF
