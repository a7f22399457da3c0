#!/bin/sh
# run.sh [SECONDS] [READER...]: fuzzes each reader for that long, and stops at the first finding.
# With 0 seconds it runs the seeds, with each of their allocations failing in turn.
# `make fuzz` builds the fuzzer. Corpora and findings stay in build/fuzz/work.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
seconds=${1:-600}
case $seconds in *[!0-9]*) seconds=600 ;; *) shift $(($# > 0)) ;; esac
[ $# -gt 0 ] || set -- npy csv safetensors manifest receipt config tokenizer onnx

"${PYTHON:-python3}" "$root/tests/fuzz/seeds.py" "$root/build/fuzz/work"
cd "$root/build/fuzz/work"
export SAMEBITS_THREADS=1 SAMEBITS_DEVICE=cpu UBSAN_OPTIONS=print_stacktrace=1

for reader; do
    mkdir -p findings "corpus/$reader"
    if [ "$seconds" = 0 ]; then
        mode="--scarce -runs=0"
    else
        mode="-max_total_time=$seconds -timeout=20 -dict=$reader.dict corpus/$reader"
    fi
    if ! ../fuzzer --reader="$reader" -max_len=8192 -malloc_limit_mb=512 \
        -entropic_scale_per_exec_time=1 \
        -artifact_prefix="findings/$reader-" $mode "seeds/$reader" >"$reader.log" 2>&1; then
        grep -v '^#[0-9]' "$reader.log" | tail -n 60
        echo "To see it again: cd $PWD && ../fuzzer --reader=$reader findings/FILE"
        exit 1
    fi
    echo "$reader: $(tail -n 1 "$reader.log")"
done
