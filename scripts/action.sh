#!/usr/bin/env bash
# The two steps of action.yml, which passes its inputs as variables.
set -euo pipefail

root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd)

install_program() {
    local version=${INPUT_VERSION:-$ACTION_REF} folder=$RUNNER_TEMP/loom-plan
    if [[ $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]]; then
        "$root/scripts/install.sh" "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$version" "$folder/bin"
    elif [[ -z $INPUT_VERSION || $INPUT_VERSION == source ]]; then
        # Away from the checkout, whose toolchain file and cargo settings are for another project.
        (cd "$root" && cargo install --locked --path loom-cli --bin loom-plan --root "$folder")
    else
        echo "the input \`version\` must be a tag such as v1.2.3, or \`source\`" >&2
        exit 2
    fi
    echo "$folder/bin" >>"$GITHUB_PATH"
}

verify() {
    local arguments path status=0
    read -ra arguments <<<"${INPUT_ARGS//$'\n'/ }"
    arguments+=(--)
    while read -r path; do
        [[ -z $path ]] || arguments+=("$path")
    done <<<"$INPUT_PATHS"

    loom-plan verify --format github "${arguments[@]}" || status=$?
    if [[ -n $INPUT_SARIF_FILE && $status -le 1 ]]; then
        mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
        loom-plan verify --format sarif "${arguments[@]}" >"$INPUT_SARIF_FILE" || status=$?
    fi
    exit "$status"
}

case ${1-} in
install) install_program ;;
verify) verify ;;
*)
    echo "usage: action.sh install|verify" >&2
    exit 2
    ;;
esac
