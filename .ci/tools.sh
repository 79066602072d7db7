# shellcheck shell=bash
# Installs the tools of .ci/tools.txt and puts them on PATH. Source it from the repository's root.

listed_tools() {
    awk -v source="$1" '$1 == source { print $2 }' .ci/tools.txt | sort -u
}

install_tools() {
    local folder=$1 conda npm pip
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed to install the tools of .ci/tools.txt, and is not on PATH" >&2
        return 2
    fi
    read -ra conda <<<"$(listed_tools conda | xargs)"
    read -ra npm <<<"$(listed_tools npm | xargs)"
    read -ra pip <<<"$(listed_tools pip | xargs)"
    echo "Installing the tools of .ci/tools.txt in $folder" >&2
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge pip "${conda[@]}"
    "$folder/bin/python" -m pip install --quiet "${pip[@]}"
    PATH=$folder/bin:$PATH npm install --global --prefix "$folder" --no-audit --no-fund "${npm[@]}"
    touch "$folder/.installed"
}

use_tools() {
    local cache=${LOOM_PLAN_TOOLS:-$HOME/.cache/loom-plan} folder
    # One folder for each list, so that clones with different lists can share the cache.
    folder=$cache/tools-$({ listed_tools conda; listed_tools npm; listed_tools pip; } | cksum | cut -d' ' -f1)
    mkdir -p "$cache"
    (
        flock 9
        [ -e "$folder/.installed" ] || install_tools "$folder"
    ) 9>"$folder.lock"
    # Last, so that the Python and Node.js which they bring do not replace the machine's.
    export PATH=$PATH:$folder/bin
    # For the tests that depend on the listed versions.
    export LOOM_PLAN_TOOLS_BIN=$folder/bin
}

use_tools
