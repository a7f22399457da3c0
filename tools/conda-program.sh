#!/bin/sh
# conda-program.sh PROGRAM PACKAGE prints the path of a program that Debian lacks. It takes the one
# on PATH, or else installs conda-forge's PACKAGE into build/conda with micromamba.
set -eu

command -v "$1" && exit
folder=$(cd "$(dirname "$0")/.." && pwd)/build/conda/$1
if [ ! -x "$folder/bin/$1" ]; then
    command -v micromamba >/dev/null ||
        { echo "Put $1 on PATH, or micromamba, which installs it from conda-forge." >&2 && exit 1; }
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$2" >&2
fi
echo "$folder/bin/$1"
