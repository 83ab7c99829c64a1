# Helpers for all the shell suites. A suite starts in the project's root, and may write in $tmp.
tmp=$(mktemp -d) || exit
trap 'rm -rf "$tmp"' EXIT

# check FUNCTION [ARG...]: runs one test in a subshell. It fails at its first failing command.
# (The shell does not count "! command" or the left side of "&&" as failing: use the helpers below.)
check() {
    (
        set -e
        "$@"
    ) >"$tmp/log" 2>&1
    case $? in
    0) echo "ok $*" ;;
    77) echo "skip $*: $(tail -n 1 "$tmp/log")" ;;
    *) echo "FAIL $*" && sed 's/^/    /' "$tmp/log" ;;
    esac
}

# skip WHY, fail WHY: end the test.
skip() { echo "$*" && exit 77; }
fail() { echo "$*" && exit 1; }

# needs TOOL...: skips the test unless every tool is installed.
needs() {
    for tool; do
        command -v "$tool" >/dev/null || skip "needs $tool"
    done
}

# exits STATUS COMMAND...: the command must exit with that status. Its output is saved in $tmp/out
# and $tmp/err.
exits() {
    wanted=$1 got=0
    shift
    "$@" >"$tmp/out" 2>"$tmp/err" || got=$?
    [ $got = "$wanted" ] || fail "status $got, not $wanted, from: $*
$(cat "$tmp/out" "$tmp/err")"
}

# has FILE PATTERN: some line of $tmp/FILE must match the extended regular expression.
# lacks FILE PATTERN: no line may match it.
has() { grep -Eq -- "$2" "$tmp/$1" || fail "no /$2/ in $1: $(cat "$tmp/$1")"; }
lacks() { counts "$1" "$2" 0; }

# counts FILE PATTERN N: exactly N lines must match.
counts() {
    [ -f "$tmp/$1" ] || fail "no file $1"
    [ "$(grep -Ec -- "$2" "$tmp/$1")" = "$3" ] || fail "not $3 of /$2/ in $1: $(cat "$tmp/$1")"
}

# json EXPRESSION: $tmp/out must be one JSON document, for which the jq expression is true.
json() {
    needs jq
    [ "$(jq "$1" "$tmp/out")" = true ] || fail "not $1 in: $(cat "$tmp/out" "$tmp/err")"
}
