# Helpers for the suites that give allocators to the driver as arguments.
. tests/lib.sh

project=$PWD mdriver=$(cd "$BUILD" && pwd)/mdriver
sample=$project/tests/traces/classic.rep
native=${BITS:-$(getconf LONG_BIT)}
export TMPDIR="$tmp/temporary"
mkdir "$TMPDIR"

# in_new_folder TEST [ARG...]: runs the test in a new, empty folder.
in_new_folder() {
    cd "$(mktemp -d "$tmp/test.XXXXXX")" && check "$@"
}

# evaluate STATUS ARG...: runs the driver, which must exit with that status. To save time, it tries
# only its own word size.
evaluate() {
    status=$1
    shift
    exits "$status" "$mdriver" -a --bits "$native" "$@"
}

needs_32_bits() { [ -x "$mdriver-32" ] || skip 'needs a 64-bit build whose compiler takes -m32'; }

# bump [LINE...]: prints the bump allocator, and then those lines. Its utilization on $sample is
# 350 / 504.
bump() {
    cat "$project/examples/bump.c"
    printf '%s\n' "$@"
}

# bump_that STATEMENT: prints the bump allocator, with that statement at the start of mm_malloc.
bump_that() {
    printf '#include <%s.h>\n' stdio stdlib unistd
    statement=$1 awk '/if \(size > INT_MAX/ { print ENVIRON["statement"] } 1' "$project/examples/bump.c"
}

# busy_for MILLISECONDS: prints a C loop that uses that much CPU time. The loop needs <time.h>.
busy_for() { echo "for (clock_t end = clock() + $1 * (CLOCKS_PER_SEC / 1000); clock() < end;) {}"; }
