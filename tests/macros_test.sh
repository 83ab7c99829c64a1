# The driver explains common mistakes in a textbook-style allocator, with gcc and with clang.
. tests/explained.sh

original=tests/allocators/macros.c

# with_compiler COMPILER TEST: runs the test, and has the driver use that compiler.
with_compiler() {
    needs "$1"
    export CC="$1"
    "$2"
}

requests() {
    trace=$tmp/own.rep
    printf '%s\n' "$@" >"$trace"
}

the_correct_file_passes_without_a_warning() {
    exits 0 $mdriver --bits "$bits" $original "$trace"
    has out '^Perf index'
    [ ! -s "$tmp/err" ] || fail "$(cat "$tmp/err")"
}

a_link_that_is_tested_and_then_used() {
    fails 's/^    coalesce(ptr);/    remove_block(ptr);/'
    says "^Cause: remove_block read [48] .* of block [0-9]+'s freed payload, .* from $(at mm_free remove_block)"
}

an_early_return_is_named_and_not_the_last_one() {
    fails 's/(asize < MIN_BLOCK)/(asize < 24)/' 's/^        asize = MIN_BLOCK;/        return NULL;/'
    says "^Cause: mm_malloc returned NULL.* in $(at mm_malloc 'return NULL')"
}

the_only_return_is_named_and_not_the_line_before_it() {
    fails 's/^int mm_init(void)$/int mm_init(void) {\n if (mem_heapsize())\n mem_sbrk(8);\n mem_sbrk(16); \/\/ return 1;\n return -7;\n}\nint unused(void)/'
    says "^Cause: mm_init .* in mm_init .[a-z.]*:[0-9]+.: return -7;"
    fails 's/^int mm_init(void)$/int mm_init(void) {\n return -7;\n}\nint unused(void)/'
    says "^Cause: mm_init .* in mm_init .[a-z.]*:[0-9]+.: return -7;"
}

a_fit_that_is_too_small() {
    requests 'a 0 40' 'a 1 40' 'f 0' 'a 2 400'
    fails 's/>= asize)$/>= 24)/'
    says "^Cause: find_fit chose a free block of 48 bytes at heap offset 16, too small for a request of 400. in $(at find_fit GET_SIZE)"
    says 'held 0x30. That was last written: in coalesce .* during mm_free.block 0. at trace line 3'
}

a_footer_that_is_not_written() {
    fails '/PUT(FTRP(bp), size, 0); .. merged/d'
    says "^Cause: after mm_[^:]*, but its footer would be at [^:]*: in $(at coalesce merged)"
}

a_remainder_without_a_header() {
    fails '/PUT(HDRP(bp), size - asize, 0);/d'
    says "^Cause: place read 4 $unwritten $(at place 'size - asize, 0')"
}

a_new_block_that_is_never_listed() {
    fails 's/^    return coalesce(bp);/    return bp;/'
    says "^Cause: remove_block read [48] $unwritten .* That address is in a free block, .* in $(at extend_heap 'HDRP(bp), size')"
}

a_block_that_stays_on_the_list() {
    fails '/the chosen block/d'
    says '^Cause: .* in place '
}

a_pointer_kept_in_32_bits() {
    [ "$bits" = 64 ] || skip 'this machine has 32-bit pointers'
    fails 's/^    free_list = bp;/    free_list = (char *)(size_t)(unsigned)(size_t)bp;/'
    says 'which is a pointer to heap offset [0-9]+ cut to 32 bits'
    says "from a global. That was last written: in $(at insert_block '(unsigned)')"
}

# The real memcpy may copy overlapping ranges correctly by chance. This macro always damages them.
a_copy_onto_itself() {
    requests 'a 0 8' 'a 1 200' 'a 2 8' 'f 0' 'r 1 208'
    fails 's/^#define WSIZE 4/&\
#ifdef __OPTIMIZE__\
#define memcpy(to, from, size) ((char *)memmove(to, from, size))[0]++\
#endif/' 's/^    void \*moved = mm_malloc(size);/    char *to = PREV_BLKP(ptr);\
    remove_block(to);\
    PUT(HDRP(to), GET_SIZE(HDRP(to)) + old + DSIZE, 1);\
    memcpy(to, ptr, old);\
    return to;\
&/'
    says "^Cause: mm_realloc called memcpy with two ranges that overlap.* Use memmove.* in $(at mm_realloc 'memcpy(to')"
}

an_unset_word_that_is_only_copied() {
    requests 'a 0 8' 'a 1 100' 'r 1 200'
    fails 's/^    place(bp, asize);/    SUCC(bp + 200) = PRED(bp + 200);\
&/' 's/^    memcpy(moved/    GET(ptr) = 0;\
    if (SUCC((char *)mem_heap_lo() + 216) != PRED((char *)mem_heap_lo() + 216))\
        return NULL;\
&/' 's/PRED((char \*)mem_heap_lo() + 216))/(char *)(~(size_t)0 \/ 255 * 0xa5))/'
    says "^Cause: mm_realloc wrote 4 .* in $(at mm_realloc 'GET(ptr) = 0')"
}

a_global_counter_that_fails_in_the_timed_pass() {
    requests 'a 0 100' 'f 0'
    fails 's/^    char \*bp = mem_sbrk((int)size);/    static unsigned calls;\
    if (++calls > 40)\
        return NULL;\
&/'
    says "^Cause: extend_heap used a global that mm_init did not reset.* in $(at extend_heap '++calls')"
    lacks out 'limit'
}

a_slow_search_still_gets_its_line() {
    trace=$tmp/slow.rep
    blocks=9000
    [ -z "$SANITIZE" ] || blocks=3000 # a sanitizer makes each step of the search slower
    awk -v n=$blocks 'BEGIN { for (i = 0; i < n; i++) print "a", i, 40
        for (i = 0; i < n; i += 2) print "f", i
        for (i = 0; i < n; i += 2) print "a", i, 100; print "a", n, 7777 }' >"$trace"
    fails 's/>= asize)$/>= asize % 7000 % 784)/'
    says "^Cause: find_fit chose a free block of [0-9]+ bytes .* too small for a request of 7777. in $(at find_fit GET_SIZE)"
}

a_warning_is_given_once_with_its_line() {
    plant 's/^    return coalesce(bp);/    coalesce(bp);/' 's/^    free_list = NULL;/& int a, b, c, d, e;/'
    $mdriver --bits "$bits" "$tmp/mine.c" "$trace" "$trace" >"$tmp/out" 2>"$tmp/err" || :
    grep -m 1 warning "$tmp/err" >"$tmp/first"
    has first 'mine.c:[0-9]+:[0-9]+: warning: .*-Wreturn-type'
    counts err 'mine.c:.*warning' 4
    has err '^The compiler gave 6 warnings in all'
    lacks out 'limit'
}

a_mistyped_function_has_its_line() {
    plant 's/^    coalesce(ptr);/    coalese(ptr);/'
    exits 1 $mdriver --bits "$bits" "$tmp/mine.c" "$trace"
    has err "mine.c:$(grep -n coalese "$tmp/mine.c" | cut -d : -f 1):[0-9]+: warning: .*coalese"
    has out 'not built'
}

for compiler in gcc clang; do
    check with_compiler $compiler the_correct_file_passes_without_a_warning
    check with_compiler $compiler a_link_that_is_tested_and_then_used
    check with_compiler $compiler an_early_return_is_named_and_not_the_last_one
    check with_compiler $compiler the_only_return_is_named_and_not_the_line_before_it
    check with_compiler $compiler a_fit_that_is_too_small
    check with_compiler $compiler a_footer_that_is_not_written
    check with_compiler $compiler a_pointer_kept_in_32_bits
    check with_compiler $compiler a_copy_onto_itself
    check with_compiler $compiler a_global_counter_that_fails_in_the_timed_pass
    check with_compiler $compiler a_warning_is_given_once_with_its_line
    check with_compiler $compiler a_mistyped_function_has_its_line
done
check a_remainder_without_a_header
check a_new_block_that_is_never_listed
check a_block_that_stays_on_the_list
check an_unset_word_that_is_only_copied
check a_slow_search_still_gets_its_line
