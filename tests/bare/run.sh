#!/bin/sh
# Makes a bare Debian 12 tree in build/bare with debootstrap, and follows the README there, from a
# clone of the last commit. It needs root.
set -eu
cd "$(dirname "$0")/../.."
tree=$PWD/build/bare

[ "$(id -u)" = 0 ] || { echo "debootstrap and chroot need root" >&2 && exit 2; }
rm -rf --one-file-system "$tree"
mkdir -p "$tree"
debootstrap --variant=minbase --include=git,make bookworm "$tree" >"$tree.log"
git clone --quiet --bare --no-hardlinks . "$tree/samebits.git"
cp tests/bare/user.sh "$tree/user.sh"

# The tree gets the host's way to the package indexes, and nothing else of it.
cp /etc/hosts "$tree/etc/hosts"
cp /etc/ssl/certs/ca-certificates.crt "$tree/certificates.crt"
env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root PIP_CERT=/certificates.crt \
    chroot "$tree" /user.sh
