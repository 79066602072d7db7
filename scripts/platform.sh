#!/bin/sh
# Prints this machine's platform as release files name it, which is VS Code's name for it.
set -eu

machine=$(uname -sm)
case $machine in
'Linux x86_64') echo linux-x64 ;;
'Linux aarch64') echo linux-arm64 ;;
'Darwin x86_64') echo darwin-x64 ;;
'Darwin arm64') echo darwin-arm64 ;;
*)
    echo "there is no release of loom-plan for $machine: build it from source" >&2
    exit 2
    ;;
esac
