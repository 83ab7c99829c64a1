#!/bin/bash
# usage: peers.sh MMRUN ROUNDS PROGRAMS ALLOCATORS
# Runs whole programs on each allocator in turn, and prints Markdown tables of the best CPU
# time and the median peak resident size, with geometric means against the first allocator.
#   PROGRAMS    names from programs.sh, or empty for all
#   ALLOCATORS  any of: glibc; mm, which is MMRUN --plain; the path of another mmrun; a library
set -eu
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tools/mmrun/bench/programs.sh
. "$here/programs.sh"
mmrun=$(realpath "$1") rounds=$2 programs=${3:-$SINGLE_THREADED $THREADED} wanted=$4

stop() { echo "bench-programs: $*" >&2 && exit 1; }
leave_out() { echo "bench-programs: leaving out $1, which is not installed" >&2; }
[ "$rounds" -ge 1 ] || stop "ROUNDS must be 1 or more"
env time -f '' true 2>/dev/null || stop "needs GNU time (apt-get install time)"

allocators=
for allocator in $wanted; do
    case $allocator in
    glibc | mm) ;;
    */mmrun) allocator=$(realpath -e "$allocator") ;;
    *)
        [ ! -e "$allocator" ] || allocator=$(realpath "$allocator")
        # The loader prints a warning, but does not fail, if it cannot find a library.
        [ -z "$(env LD_PRELOAD="$allocator" true 2>&1)" ] || { leave_out "$allocator" && continue; }
        ;;
    esac
    allocators="$allocators $allocator"
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
cd "$scratch"

# measure PROGRAM ALLOCATOR: prints microseconds and KiB. Every allocator is started through one
# extra exec, so that none has an advantage.
measure() {
    run=$(function_of program "$1")
    case $2 in
    glibc) set -- env ;;
    mm) set -- "$mmrun" --plain -- ;;
    */mmrun) set -- "$2" --plain -- ;;
    *) set -- env LD_PRELOAD="$2" ;;
    esac
    TIMEFORMAT='%3U %3S'
    { time "$run" env time -f %M -o peak "$@" >output 2>&3; } 3>&2 2>seconds || return
    echo "$(awk '{ printf "%d", 1e6 * ($1 + $2) }' seconds) $(cat peak)"
}

for program in $programs; do
    command -v "$(function_of program "$program")" >/dev/null ||
        stop "no program $program; there are: $SINGLE_THREADED $THREADED"
    command -v "$(command_of "$program")" >/dev/null || { leave_out "$program" && continue; }
    [ ! -t 2 ] || echo "$program" >&2
    make_input "$program"
    "$(function_of program "$program")" env >expected # this also warms the page cache
    order=$allocators
    for _ in $(seq "$rounds"); do
        for allocator in $order; do
            figures=$(measure "$program" "$allocator") || stop "$program failed on $allocator"
            cmp -s expected output || stop "$program gave a different result on $allocator"
            echo "$program $allocator $figures"
        done
        order=$(echo "$order" | awk '{ first = $1; $1 = ""; print $0, first }')
    done
done >runs
[ -s runs ] || stop "nothing to run"
awk -v threaded="$THREADED" -f "$here/tables.awk" runs
