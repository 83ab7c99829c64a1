#!/bin/sh
# usage: scaling.sh PROGRAM
# Prints a Markdown table of the allocator's instructions a call, by callgrind, as workloads grow.
# Fails if a row's largest workload costs over 1.5 times its smallest.
set -eu
program=$1
out=$(mktemp)
trap 'rm -f "$out"' EXIT

# row PATTERN SMALL LARGE COUNT...
row() {
    pattern=$1 small=$2 large=$3 first=
    shift 3
    printf '| `%s` %s %s |' "$pattern" "$small" "$large"
    for count; do
        calls=$(valgrind -q --tool=callgrind --callgrind-out-file="$out" --toggle-collect=mm_malloc \
            --toggle-collect=mm_free --toggle-collect=mm_realloc \
            "$program" "$pattern" "$count" "$small" "$large" 1)
        cost=$(($(sed -n 's/^summary: //p' "$out") / calls))
        first=${first:-$cost}
        printf ' %s at %s |' $cost "$count"
    done
    echo
    [ $((2 * cost)) -le $((3 * first)) ]
}

echo '| Pattern and sizes | Instructions a call, at COUNT | | |'
echo '|---|---|---|---|'
row objects 8 160 10000 300000 10000000
row skewed 8 512 10000 300000 10000000
row skewed 8 4000 10000 200000 4000000
row phases 24 2000 10000 300000 10000000
row misses 520 600 10000 100000 1000000
row flushes 512 600 10000 100000 3000000
row grow 1 1000 10000 300000 10000000
row buffers 1 1 1000 10000 100000
