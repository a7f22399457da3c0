#!/bin/sh
# run.sh [--quick] [TARGET...] builds the library for each target, in build/cross, and runs the
# conformance set on it. With no target it takes them all, and checks that fast-math is refused.
set -eu
cd "$(dirname "$0")/../.."

quick=
[ "${1:-}" != --quick ] || { quick=$1 && shift; }
everything="aarch64 aarch64-clang riscv64 s390x arm32 wasi musl windows gcc-O0 gcc-O3 no-fma
            clang-O0 clang-O3 fast-math"

build() {
    folder=build/cross/$1
    shift
    cmake -G Ninja --log-level=WARNING -B "$folder" -DSAMEBITS_FORMATS=OFF --no-warn-unused-cli "$@" \
        >/dev/null
    cmake --build "$folder" --target same_bits >"$folder/log" || { grep -v '^\[' "$folder/log" && false; }
}

run() {
    build "$@"
    cmake --build "$folder" --target "cross${quick#-}" >"$folder/log" || { cat "$folder/log" && false; }
    report=$(tail -n 1 "$folder/log")
    echo "$1: $report"
    case $1 in aarch64*) echo "$report" | grep -q 'on neon' ;; esac
}

# Nehalem has SSE4.2, but neither AVX nor FMA.
run_without_fma() {
    build gcc-O3 -DCMAKE_C_COMPILER=gcc -DCMAKE_C_FLAGS_RELEASE=-O3
    report=$(cd "$folder" && qemu-x86_64 -cpu Nehalem tests/cross/same_bits $quick) ||
        { echo "$report" && false; }
    echo "no-fma: $report" | grep 'on portable'
}

refuse_fast_math() {
    for compiler in gcc clang; do
        if log=$(build "$compiler-fast-math" -DCMAKE_C_COMPILER=$compiler -DCMAKE_C_FLAGS=-ffast-math 2>&1); then
            echo "$compiler built the library with -ffast-math" && false
        fi
        echo "$log" | grep -q "can't be built with -ffast-math" || { echo "$log" && false; }
    done
    # A build without CMake meets the sources' own guard.
    for flag in -ffast-math -ffinite-math-only; do
        for compiler in gcc clang; do
            $compiler $flag -fsyntax-only -x c src/base/fpmode.h 2>&1 | grep -q "can't be built" ||
                { echo "$compiler compiled the sources with $flag" && false; }
        done
    done
    echo "fast-math: refused"
}

[ $# -gt 0 ] || set -- $everything
for target; do
    case $target in
    aarch64 | riscv64 | s390x) run "$target" --toolchain "cmake/toolchains/$target-linux-gnu.cmake" ;;
    aarch64-clang) run "$target" --toolchain cmake/toolchains/aarch64-linux-gnu-clang.cmake ;;
    arm32) run arm32 --toolchain cmake/toolchains/arm-linux-gnueabihf.cmake ;;
    wasi | windows) run "$target" --toolchain "cmake/toolchains/$target.cmake" ;;
    musl) run musl -DCMAKE_C_COMPILER=musl-gcc ;;
    gcc-O? | clang-O?)
        run "$target" -DCMAKE_C_COMPILER="${target%-*}" -DCMAKE_C_FLAGS_RELEASE="-${target#*-}" ;;
    no-fma) run_without_fma ;;
    fast-math) refuse_fast_math ;;
    *) echo "there is no target '$target'; they are:" $everything >&2 && exit 2 ;;
    esac
done
