# The driver works with a student's own debugging tools: printf, a heap checker, and gdb.
. tests/plant.sh

original=tests/allocators/macros.c
printf '%s\n' 'a 0 8' 'a 1 100' 'f 0' 'a 2 77' 'f 1' 'f 2' >"$tmp/six.rep"
add_prints='s/^    char \*bp = find_fit(asize);/    printf("out %d\\n", (int)sizeof(void *));\
    fputs("err\\n", stderr);\
&/'

needs_32() { [ -x "$BUILD/mdriver-32" ] && [ "$bits" = 64 ] || skip 'this machine has one word size'; }

output_comes_once_on_its_own_stream() {
    plant "$add_prints"
    for option in '' --no-fork "--bits $bits"; do
        exits 0 $mdriver $option "$tmp/mine.c" "$tmp/six.rep"
        counts out '^out' 3
        counts err '^err' 3
    done
    $mdriver "$tmp/mine.c" "$tmp/six.rep" 2>&1 | head -n 4 | tr -d '\n 48' >"$tmp/both"
    has both '^outerrouterr$'
}

output_comes_from_the_word_size_that_is_reported() {
    needs_32
    plant "$add_prints" 's/^    free_list = bp;/    free_list = (char *)(size_t)(unsigned)(size_t)bp;/'
    exits 0 $mdriver "$tmp/mine.c" "$tmp/six.rep"
    counts out '^out 4' 3
    lacks out '^out 8'
    plant "$add_prints" 's/^    coalesce(ptr);/    *(volatile int *)8 = 0;/'
    exits 1 $mdriver "$tmp/mine.c" "$tmp/six.rep"
    counts out '^out 8' 2
    lacks out '^out 4|32-bit'
}

a_file_that_fails_late_is_not_said_to_pass_as_32_bit() {
    needs_32
    plant 's/^    free_list = NULL;/&\
    static int calls;\
    if (++calls > 2)\
        return -1;/'
    exits 1 $mdriver "$tmp/mine.c" "$tmp/six.rep"
    has out '64-bit$'
    lacks out '32-bit'
    [ ! -s "$tmp/err" ] || fail "$(cat "$tmp/err")"
}

another_failure_at_the_other_word_size_is_mentioned() {
    needs_32
    plant 's/^    free_list = NULL;/    if (sizeof(void *) == 8) return -1;/' 's/^    coalesce(ptr);/    *(volatile int *)8 = 0;/'
    exits 1 $mdriver "$tmp/mine.c" "$tmp/six.rep"
    has out 'As 32-bit it gets further, and then fails differently'
}

# with_checker TEXT: adds that checker to mine.c. The global `bad` is set by a request for 77 bytes.
with_checker() {
    plant 's/^    size_t asize = /    bad |= size == 77;\
&/' 's/^static char \*free_list;/&\
static int bad;/'
    echo "$1" >>"$tmp/mine.c"
}

a_checker_may_return_0_for_success() {
    with_checker 'int mm_check(void) { return -bad; }'
    exits 1 $mdriver --bits "$bits" --check "$tmp/mine.c" "$tmp/six.rep"
    has err 'returns 0 right after mm_init, so --check treats 0 as success'
    has out '^ERROR .trace 0, line 4.: mm_check, called after .* returned nonzero'
}

a_silent_checker_fails_when_it_prints() {
    with_checker 'void mm_checkheap(int verbose) { if (bad + verbose) perror("it is bad"); }'
    exits 1 $mdriver --bits "$bits" --check=5 "$tmp/mine.c" "$tmp/six.rep"
    has out '^ERROR .trace 0, line 4.: mm_checkheap, called after .* printed something'
    counts out '^it is bad' 1
}

a_checker_that_always_prints_does_not_fail() {
    with_checker 'void mm_checkheap(void) { puts("the heap"); }'
    exits 0 $mdriver --bits "$bits" --check "$tmp/mine.c" "$tmp/six.rep"
    counts out '^the heap' 6
}

gdb_can_expand_the_macros_of_a_debug_build() {
    needs gdb
    [ -z "$SANITIZE" ] || skip 'this machine cannot run a sanitizer under gdb'
    plant 's/^#define WSIZE 4/&\
#ifndef DEBUG\
#error\
#endif/'
    exits 0 gdb -nx -batch -ex run -ex 'break coalesce' -ex continue -ex 'print GET_SIZE(HDRP(bp))' \
        --args $mdriver --no-fork --debug --break 5 "$tmp/mine.c" "$tmp/six.rep"
    has out '^\$1 = 112$'
}

check output_comes_once_on_its_own_stream
check output_comes_from_the_word_size_that_is_reported
check a_file_that_fails_late_is_not_said_to_pass_as_32_bit
check another_failure_at_the_other_word_size_is_mentioned
check a_checker_may_return_0_for_success
check a_silent_checker_fails_when_it_prints
check a_checker_that_always_prints_does_not_fail
check gdb_can_expand_the_macros_of_a_debug_build
