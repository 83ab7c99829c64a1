#!/bin/sh
# usage: bench.sh MDRIVER BASELINE FOLDER LIBRARY...
# Times the built-in allocator together with the file BASELINE, libc and the libraries, without and
# with --touch, and prints Markdown tables.
set -e
mdriver=$1 baseline=$2 folder=$3
shift 3
command -v jq >/dev/null || { echo "bench needs jq (apt-get install jq)" >&2 && exit 2; }
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# Leaves "--vs LIBRARY" in the arguments for each library that loads.
for library; do
    shift
    if why=$(echo 'a 0 1' | "$mdriver" -a --vs "$library" -f /dev/stdin 2>&1); then
        set -- "$@" --vs "$library"
    else
        printf 'Left out %s (%s)\n\n' "$library" "$why"
    fi
done

measure() {
    "$mdriver" --json -a -t "$folder" "$@" 2>"$tmp/said" || { cat "$tmp/said" >&2 && exit 1; }
}

# table TITLE TOUCH PEER-OPTION...
table() {
    title=$1 touch=$2
    shift 2
    measure ${touch:+"$touch"} "$@" >"$tmp/ours"
    measure ${touch:+"$touch"} "$baseline" >"$tmp/baseline"
    printf 'Utilization, and millions of requests a second, %s:\n\n' "$title"
    jq -rs -f "$(dirname "$0")/table.jq" "$tmp/ours" "$tmp/baseline"
}

table 'with payloads untouched' '' "$@"
echo
table 'writing each block and reading it before its free' --touch "$@"
