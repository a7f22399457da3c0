#!/bin/sh
# Prints the arginfo header for bindings/php/samebits.stub.php, by PHP's own generator. That looks
# for its parser beside itself, and is given the system's (Debian: php-parser).
set -eu

generator=$(php-config --extension-dir)/build/gen_stub.php
[ -f "$generator" ] || generator=$(php-config --prefix)/lib/php/build/gen_stub.php
version=$(sed -n 's/^ *\$version = "\([0-9.]*\)";/\1/p' "$generator")

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir -p "$folder/PHP-Parser-$version/lib"
ln -s /usr/share/php/PhpParser "$folder/PHP-Parser-$version/lib/"
cp "$generator" "$(dirname "$0")/../bindings/php/samebits.stub.php" "$folder"
php "$folder/gen_stub.php" "$folder/samebits.stub.php" >"$folder/log" || { cat "$folder/log" >&2 && exit 1; }
cat "$folder/samebits_arginfo.h"
