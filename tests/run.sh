#!/bin/sh
# usage: tests/run.sh SUITE...
# Runs the suites, which are programs or shell scripts, TEST_JOBS at a time. It counts the lines that
# they print: "ok NAME", "FAIL NAME" and "skip NAME: why". Everything except the passes is shown.
# If NO_SKIPS is set, a skip counts as a failure. The exception is a skip whose reason starts with
# "this machine", because installing a package would not help.
logs=$(mktemp -d) || exit
trap 'rm -rf "$logs"' EXIT
# shellcheck disable=SC2016 # the inner shell expands them
printf '%s\0' "$@" | xargs -0 -n 1 -P "${TEST_JOBS:-2}" sh -c '{
    case $1 in
    *.sh) sh "$1" ;;
    *) $EMULATOR "$1" ;;
    esac </dev/null || echo "FAIL $1: ended with status $?"
} >"$0/${1##*/}" 2>&1' "$logs" || exit

cat "$logs"/* | {
    passed=0 failed=0 skipped=0 excused=0
    while IFS= read -r line; do
        case $line in
        "ok "*) passed=$((passed + 1)) && continue ;;
        "FAIL "*) failed=$((failed + 1)) ;;
        "skip "*": this machine "*) skipped=$((skipped + 1)) excused=$((excused + 1)) ;;
        "skip "*) skipped=$((skipped + 1)) ;;
        esac
        printf '%s\n' "$line"
    done
    summary="$passed passed, $failed failed"
    [ $skipped = 0 ] || summary="$summary, $skipped skipped"
    echo "$summary"
    [ $failed = 0 ] && [ $passed != 0 ] && { [ -z "$NO_SKIPS" ] || [ $skipped = $excused ]; }
}
