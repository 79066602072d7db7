# shellcheck shell=sh disable=SC2154
# Installs what the editor tests lack. Sourced by `run`, which sets the folders.

CONDA_PACKAGES='nvim=0.12 code-server=4.114'

fail() {
    echo "tests/editors/run: $1" >&2
    exit 2
}

has() {
    command -v "$1" >/dev/null
}

# once STAMP INPUT COMMAND...: runs the command, unless it has already succeeded for this input.
once() {
    stamp=$1 input=$2
    shift 2
    [ "$(cat "$stamp" 2>/dev/null)" != "$input" ] || return 0
    "$@"
    echo "$input" >"$stamp"
}

install_editors() {
    has micromamba || fail "micromamba is needed to install Neovim and VS Code, and is not on PATH"
    rm -rf "$EDITOR_TOOLS/env"
    # shellcheck disable=SC2086
    micromamba create --yes --quiet --prefix "$EDITOR_TOOLS/env" --channel conda-forge $CONDA_PACKAGES
}

install_chromium() {
    if ! has apt-get || [ "$(id -u)" -ne 0 ]; then
        fail "chromium is needed to show VS Code, and is not on PATH"
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -o DPkg::Lock::Timeout=600 \
        --no-install-recommends chromium fonts-dejavu-core
}

install_packages() {
    once "$1/node_modules/.installed" "$(cksum <"$1/package-lock.json")" \
        npm ci --prefix "$1" --prefer-offline --ignore-scripts
}

# Neovim ships a parser for Markdown, but none for YAML or bash.
install_parser() {
    parser=$EDITOR_TOOLS/runtime/parser/$1.so source=$tests/node_modules/$2/src
    mkdir -p "$(dirname "$parser")"
    once "$parser.installed" "$(cat "$source"/*.c | cksum)" \
        cc -shared -fPIC -I "$source" -o "$parser" "$source/parser.c" "$source/scanner.c"
}

install_all() {
    case $EDITOR_TOOLS in
    *' '*) fail "code-server cannot run from a path with a space: set LOOM_PLAN_TOOLS" ;;
    esac
    mkdir -p "$EDITOR_TOOLS"
    (
        # Other clones share the folder.
        flock 9
        once "$EDITOR_TOOLS/env/.installed" "$CONDA_PACKAGES" install_editors
        has chromium || install_chromium
        install_packages "$extension"
        install_packages "$tests"
        install_parser yaml @tree-sitter-grammars/tree-sitter-yaml
        install_parser bash tree-sitter-bash
    ) 9>"$EDITOR_TOOLS/lock"
}
