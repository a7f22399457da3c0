#!/bin/sh
# Installs a build, moves the prefix, and uses it in every way that we offer.
# Usage: check.sh BUILD_DIR CMAKE CC CXX
set -eux
build=$1 cmake=$2 cc=$3 cxx=$4
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$cmake" --install "$build" --prefix "$work/staged"
prefix=$work/prefix
mv staged "$prefix"
PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name samebits.pc)")
export PKG_CONFIG_PATH
libdir=$(pkg-config --variable=libdir samebits)
strict="-Wall -Wextra -Wpedantic -Werror"

"$cc" -std=c99 $strict "$here/consumer.c" $(pkg-config --cflags --libs samebits) -o shared
LD_LIBRARY_PATH=$libdir ./shared
"$cc" -static "$here/consumer.c" $(pkg-config --static --cflags --libs samebits) -o static
./static
"$cxx" -std=c++11 $strict -x c++ "$here/consumer.c" $(pkg-config --cflags --libs samebits) -o cxx
LD_LIBRARY_PATH=$libdir ./cxx
for header in "$prefix"/include/samebits/*.h; do
    printf '#include "%s"\nint nonempty;\n' "$header" | "$cc" -std=c99 $strict -fsyntax-only -x c -
done

"$cmake" -S "$here" -B project -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_COMPILER="$cc"
"$cmake" --build project
project/with_shared
project/with_static

# The shared library exports the functions that the headers declare, and nothing else.
{
    sed -n 's/^SB_API [^(]*[ *]\(sb_[a-z0-9_]*\)(.*/\1/p' "$prefix"/include/samebits/*.h
    sed -En 's/^SB_API sb_(unary|binary|reducer) //p' "$prefix"/include/samebits/*.h | grep -o 'sb_[a-z0-9_]*'
} | sort >declared
nm -D --defined-only "$libdir/libsamebits.so" | awk '{ print $3 }' | sort >exported
grep -qx sb_matmul declared
diff declared exported

# A static link sees the private names too, so they need a prefix.
nm -g --defined-only "$libdir/libsamebits.a" | awk 'NF == 3 && $3 !~ /^(sbi?_|__)/' >unprefixed
diff /dev/null unprefixed
