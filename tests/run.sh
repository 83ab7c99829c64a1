#!/bin/sh
# usage: tests/run.sh SUITE...
# Runs each suite, a program or a shell script, and totals the lines that they print:
# "ok NAME", "FAIL NAME" and "skip NAME: why". Everything but the passes is shown.
for suite; do
    case $suite in
    *.sh) sh "$suite" ;;
    *) $EMULATOR "$suite" ;;
    esac 2>&1 </dev/null || echo "FAIL $suite: ended with status $?"
done | {
    passed=0 failed=0 skipped=0
    while IFS= read -r line; do
        case $line in
        "ok "*) passed=$((passed + 1)) && continue ;;
        "FAIL "*) failed=$((failed + 1)) ;;
        "skip "*) skipped=$((skipped + 1)) ;;
        esac
        printf '%s\n' "$line"
    done
    summary="$passed passed, $failed failed"
    [ $skipped = 0 ] || summary="$summary, $skipped skipped"
    echo "$summary"
    [ $failed = 0 ] && [ $passed != 0 ] && { [ -z "$NO_SKIPS" ] || [ $skipped = 0 ]; }
}
