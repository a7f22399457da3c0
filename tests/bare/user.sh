#!/bin/sh
# What a new user does, on a system that has only git and make. run.sh runs it.
set -eux

git clone --quiet /samebits.git /checkout
make -C /checkout run
make -C /checkout install dist
mkdir /elsewhere
cd /elsewhere
cp /checkout/dist/*.whl /checkout/examples/*.csv /checkout/tests/c/install/consumer.c .
rm -r /checkout

ldconfig
cc consumer.c $(pkg-config --cflags --libs samebits) -o consumer
./consumer
samebits matmul a.csv b.csv --json >expected
digest=$(grep -o '[0-9a-f]\{64\}' expected | head -n 1)
test -n "$digest"

# Neither way of installing with pip may need the libraries that make brought.
apt-get purge -y -qq --autoremove libjansson-dev libpcre2-dev libutf8proc-dev libprotobuf-c-dev \
    protobuf-c-compiler cmake ninja-build >/dev/null

for requirement in ./*.whl git+file:///samebits.git; do
    python3 -m venv --clear venv
    venv/bin/pip install --quiet "$requirement"
    venv/bin/samebits verify
    venv/bin/samebits matmul a.csv b.csv -o c.npy | grep "$digest"
    venv/bin/python -c 'import numpy, samebits; print(samebits.digest(numpy.load("c.npy")))' |
        grep "$digest"
done
echo "A bare Debian 12 runs make run, pkg-config, the wheel and a git URL."
