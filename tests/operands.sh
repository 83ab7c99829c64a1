# What the suites that name allocators share. Each test works in a new folder.
. tests/lib.sh

project=$PWD mdriver=$(cd "$BUILD" && pwd)/mdriver
sample=$project/tests/traces/classic.rep
native=${BITS:-$(getconf LONG_BIT)}
export TMPDIR="$tmp/temporary"
mkdir "$TMPDIR"

# in_new_folder TEST [ARG...]
in_new_folder() {
    cd "$(mktemp -d "$tmp/test.XXXXXX")" && check "$@"
}

# evaluate STATUS ARG...: at one word size, which is quicker.
evaluate() {
    status=$1
    shift
    exits "$status" "$mdriver" -a --bits "$native" "$@"
}

needs_32_bits() { [ -x "$mdriver-32" ] || skip 'needs a 64-bit build whose compiler takes -m32'; }

# bump [LINE...]: prints the bump allocator, and then those lines. It reaches 350 / 504 on the sample.
bump() {
    cat "$project/examples/bump.c"
    printf '%s\n' "$@"
}

# bump_that STATEMENT: prints it, with that at the start of mm_malloc.
bump_that() {
    printf '#include <%s.h>\n' stdio stdlib unistd
    statement=$1 awk '/if \(size > INT_MAX/ { print ENVIRON["statement"] } 1' "$project/examples/bump.c"
}

# busy_for MILLISECONDS: prints a C loop that uses that much CPU time. The loop needs <time.h>.
busy_for() { echo "for (clock_t end = clock() + $1 * (CLOCKS_PER_SEC / 1000); clock() < end;) {}"; }
