# Helpers for mmrun's suites. The Makefile sets MMRUN in the builds that can run it.
. tests/lib.sh
[ -n "$MMRUN" ] || {
    echo "skip mmrun: needs glibc 2.35 or later, and no sanitizer or emulator"
    exit
}
ABORTED=134
bits=${BITS:-$(getconf LONG_BIT)}
# shellcheck disable=SC3045 # every shell on Linux has it
ulimit -c 0

# compile NAME SOURCE [FLAG...]: builds a program from tests/programs, unless it is already built.
compile() {
    program="$tmp/my programs; \$(exit)/$1" source=tests/programs/$2 compiler="$CC -std=c11"
    shift 2
    case $source in *.cpp) needs c++ && compiler='c++ -std=c++17 -fsized-deallocation' ;; esac
    mkdir -p "${program%/*}"
    [ -e "$program" ] || $compiler ${BITS:+-m$BITS} -D_GNU_SOURCE -g -w -fno-builtin -pthread \
        -rdynamic "$source" -Wl,--no-as-needed "$@" -o "$program"
}
misuse() { compile misuse misuse.c; }
correct() { compile correct correct.c; }
operators() { compile operators operators.cpp; }

# run STATUS ARG...: mmrun with these arguments ends with that status. $mode is empty or --plain.
mode=
run() {
    status=$1
    shift
    exits "$status" "$MMRUN" ${mode:+"$mode"} "$@"
}

# place COMMENT: a pattern for the file and line of this comment, in the last program compiled.
place() { echo "\\(.*/${source##*/}:$(grep -n "// $1\$" "$source" | cut -d: -f1)\\)\$"; }

needs_system_word_size() {
    [ "$bits" = "$(getconf LONG_BIT)" ] ||
        skip "the system's programs have another word size"
}

refuses() {
    status=$1 message=$2
    shift 2
    run "$status" "$@"
    has err "$message"
    lacks out .
}

# plain FUNCTION [ARG...]: runs that test under --plain. check_both runs a test in both modes.
plain() {
    mode=--plain
    "$@"
}
check_both() {
    check "$@"
    check plain "$@"
}

needs_64_bits() { [ "$bits" = 64 ] || skip "needs a 64-bit build"; }

# library NAME [FLAG...]: builds library.c, and leaves its path in $library.
library() {
    name=$1
    shift
    compile "$name.so" library.c -shared -fPIC "$@"
    library=$program
}
