#!/bin/sh
# Installs the Debian packages that the named jobs need and that are missing. Without apt it names
# them and lets the job try.
set -eu

if [ $# -gt 1 ]; then
    for job; do "$0" "$job"; done
    exit
fi

case ${1:-} in
build) packages="gcc libc6-dev make cmake ninja-build pkg-config libjansson-dev
                 libpcre2-dev libutf8proc-dev libprotobuf-c-dev protobuf-c-compiler" ;;
python) packages="python3 python3-dev python3-venv g++" ;;
test) packages="git curl clang libclang-rt-dev libcmocka-dev libmpfr-dev qemu-user
                gcc-aarch64-linux-gnu libc6-dev-arm64-cross
                pocl-opencl-icd ocl-icd-libopencl1 oclgrind opencl-c-headers clang-19
                libamdhip64-dev" ;;
cross) packages="clang lld qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
                 gcc-riscv64-linux-gnu libc6-dev-riscv64-cross gcc-s390x-linux-gnu
                 libc6-dev-s390x-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross musl-tools
                 gcc-mingw-w64-x86-64-posix wine wine64 wasi-libc libclang-rt-dev-wasm32 nodejs" ;;
bare) packages="git debootstrap ca-certificates" ;;
php) packages="php-dev php-cli" ;;
php-web) packages="php-fpm nginx-light" ;;
php-test) packages="phpunit php-parser valgrind" ;;
lint) packages="git clang-format clang-tidy php-codesniffer shellcheck" ;;
*) echo "usage: $0 build|python|test|cross|bare|php|php-web|php-test|lint..." >&2 && exit 2 ;;
esac

if ! command -v apt-get >/dev/null; then
    echo "No apt here. This step needs your system's equivalents of:" $packages >&2
    exit 0
fi

missing=
for package in $packages; do
    # On an Arm machine the native compiler provides the cross one.
    case $(uname -m)/$package in aarch64/*aarch64* | aarch64/*arm64*) continue ;; esac
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
