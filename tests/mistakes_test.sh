# Natural mistakes, planted in the segregated example: each failure names the line that matters.
. tests/plant.sh

trace=$tmp/churn.rep
churn 400 400 >"$trace"

# fails SED-COMMAND...: plants the mistake, and leaves the explanation on one line in $tmp/said.
# It runs at the driver's own word size, which saves a second build.
fails() {
    plant "$@"
    exits 1 $mdriver --bits "$bits" --timeout "${timeout:-5}" "$tmp/mine.c" "$trace"
    tr -s '\n ' ' ' <"$tmp/out" >"$tmp/said"
    lacks said 'There is no source line'
    [ -n "$SANITIZE" ] || lacks said 'fails in another way' # a sanitizer stops a wild memcpy itself
}

# at FUNCTION TEXT: a pattern for the frame that quotes mine.c's first line with TEXT in FUNCTION.
at() {
    awk -v name="$1" -v text="$2" '
        /^[a-z].*\)$/ { inside = index($0, name "(") }
        inside && index($0, text) { sub(/^ */, ""); print name " (mine.c:" NR "): " $0; exit }' \
        "$tmp/mine.c" | sed 's/[][().*+?|^$]/\\&/g' | grep . || echo 'no such line'
}

says() { has said "$*"; }
first_wrong='The first wrong access came during [^:]*: It'
unwritten='bytes at heap offset [0-9]+, which nothing had written\. in'
over_payload="bytes at heap offset [0-9]+, over block [0-9]+'s live payload, from byte [0-9]+\\. in"

a_missing_epilogue() {
    fails '/^    \*header(epilogue()) = 1;/d'
    says "$first_wrong read 4 $unwritten $(at size_of 'return') from $(at mm_malloc 'extend_heap(')"
}

list_heads_left_unset() {
    fails '/^int mm_init/,/^}/s/index < CLASSES/index < CLASSES \/ 2/'
    says "$first_wrong read [48] $unwritten $(at best_fit 'heads[index]')"
    says "The crash came on reading 4 bytes at .* in $(at size_of return) from best_fit"
    says 'Its address comes from what the first wrong access read'
}

a_stale_back_link() {
    fails 's/links(next)->prev = prev;/;/'
    says "$first_wrong wrote [48] $over_payload $(at unlink_free 'links(prev)->next')"
    says "Its address comes from a pointer to heap offset .* in $(at unlink_free 'links(bp)->prev')" \
        "That was last written during mm_[^:]* at line [0-9]+: in $(at push_free '->prev = bp')"
}

the_old_head_gets_no_back_link() {
    fails 's/links(\*head)->prev = bp;/;/'
    says "$first_wrong wrote [48] $over_payload unlink_free "
}

a_back_link_left_unset() {
    fails '/links(bp)->prev = NULL;/d'
    says "$first_wrong read [48] $unwritten $(at unlink_free 'links(bp)->prev')"
}

coalesce_forgets_to_unlink() {
    fails '/is_free(header(after))) {/{n;d;}'
    says "$first_wrong (read|wrote) [48] bytes at heap offset [0-9]+, [^.]* live payload, from byte [0-9]+\\. in "
    says 'Its address comes from .* That was last written during mm_'
}

malloc_forgets_to_unlink() {
    trace=$tmp/again.rep
    printf '%s\n' 'a 0 32' 'a 1 8' 'f 0' 'a 2 32' 'a 3 32' >"$trace"
    fails '/unlink_free(fit);/d'
    says "overlaps block .* a pointer to heap offset .* in $(at best_fit 'heads[index]')"
    says "That was last written during mm_free.* in $(at push_free '*head = bp')"
}

a_short_minimum_block() {
    trace=$tmp/sliver.rep
    printf '%s\n' 'a 0 32' 'a 1 100' 'f 0' 'a 2 24' 'r 1 200' >"$trace"
    fails 's/MIN_BLOCK = ALIGN(.*/MIN_BLOCK = TAG + TAG,/'
    says "during mm_malloc\\(24\\) for block 2 at line 4: .*in $(at push_free '->prev = NULL') from coalesce"
    lacks said 'every global'
}

realloc_reads_the_wrong_word() {
    fails 's/bp, size_of(bp) - TAG - TAG)/bp, *(tag_t *)bp)/'
    says "in $(at mm_realloc memcpy) Its size comes from the value [^ ]*, in 4 bytes at heap offset" \
        "[0-9]+, which is the user's data: block [0-9]+'s old payload, from byte 0"
}

realloc_copies_words_for_bytes() {
    fails 's/bp, size_of(bp) - TAG - TAG)/bp, size_of(bp) \/ TAG)/'
    says "realloc copied [0-9]+ bytes of the payload: in $(at mm_realloc memcpy) Its size comes from"
    lacks said 'first wrong'
}

realloc_frees_before_it_copies() {
    fails 's/memcpy(moved, bp, .*/const size_t n = size_of(bp) - 8; mm_free(bp); return memcpy(moved, bp, n);/'
    says "over a part of the payload that realloc has to keep\\. in push_free .* from $(at mm_realloc memcpy)"
}

a_misplaced_footer() {
    fails 's/\*footer_before(bp + size) =/*header(bp + size) =/'
    says "$first_wrong read 4 $unwritten is_free .* from $(at free_before return)"
}

no_room_for_the_footer() {
    fails 's/ALIGN(TAG + request + TAG)/ALIGN(TAG + request)/'
    says "$first_wrong read 4 bytes at heap offset [0-9]+, which is the user's data: block [0-9]+'s" \
        "live payload, .* from $(at free_before return)"
}

an_unrounded_size() {
    fails 's/ALIGN(TAG + request + TAG)/TAG + request + TAG/'
    says "not aligned .* The 4 bytes before it hold the value [0-9]+, .* in $(at set_tags '*header')"
}

a_missing_test_for_null() {
    fails '/^    if (next != NULL)/d'
    says "writing [48] bytes at NULL\\+[48], outside the heap: in $(at unlink_free 'links(next)->prev')"
    says "Its address comes from the value 0, .* in $(at unlink_free 'links(bp)->next')"
}

coalesce_keeps_the_wrong_start() {
    fails '/bp = before;/d'
    says "$first_wrong wrote 4 .* in $(at set_tags '*footer_before') from $(at coalesce set_tags)"
}

the_heap_grows_too_little() {
    fails 's/extend_heap(size - size_of(bp))/extend_heap(size - size_of(bp) - MM_ALIGNMENT)/'
    says "$first_wrong wrote 4 bytes at heap offset [0-9]+, past the break at [0-9]+\\." \
        "in $(at set_tags '*footer_before') from place"
}

a_loop_that_never_advances() {
    timeout=0.5
    fails 's/^        index++;/        ;/'
    says "hung: .* It is stuck at or just after this line: in $(at class_of while) from best_fit"
}

a_block_listed_twice() {
    timeout=0.5
    fails 's/^    push_free(bp);/& if (before != NULL) push_free(bp);/'
    says 'It is stuck at or just after this line: in best_fit '
    says "the newest is a pointer to heap offset .* in $(at push_free '->next = *head') from coalesce"
}

endless_recursion() {
    fails 's/^    void \*const moved = mm_malloc(request);/    void *const moved = mm_realloc(bp, request);/'
    says "calls deep: .*$(at mm_realloc 'moved =')"
}

a_failed_assertion() {
    fails 's/^#include <limits.h>/#include <assert.h>\
&/' 's/^    \*head = bp;/& assert(links(bp)->next == NULL);/'
    says "It crashed here: in $(at push_free assert) from coalesce"
}

a_word_read_with_memcpy() {
    fails '/links(bp)->prev = NULL;/d' \
        's/char \*const prev = links(bp)->prev;/char *prev; memcpy(\&prev, \&links(bp)->prev, sizeof prev);/'
    says "$first_wrong read [48] $unwritten $(at unlink_free memcpy)"
}

# gcc gives such a statement a hook for its read alone.
a_bit_set_in_a_payload() {
    fails 's/^    set_tags(bp, size, false);/&\
    tag_t *const next = (tag_t *)(bp + size);\
    if (size_of(bp + size) > 99)\
        *next ^= 2;/'
    says "$first_wrong wrote 4 $over_payload $(at coalesce '^= 2')"
}

a_global_that_is_not_reset() {
    fails 's/^    const size_t padding =/    if (heads != NULL) return 0;\
&/'
    says 'this is the second pass\. The same pass is right in a new process: does mm_init reset every global'
}

old_bytes_are_not_blamed_on_a_global() {
    fails 's/^        heads\[index\] = NULL;/        if (*(unsigned char *)\&heads[index] == 0xA5) heads[index] = NULL;/'
    says 'this is the second pass\. It fails in a new process too'
    lacks said 'every global'
}

a_harmless_read_is_not_blamed() {
    fails 's/^    \*header(bp) = (tag_t)size | allocated;/    *footer_before(bp + size) \&= (tag_t)size;\
&/' '/^    if (next != NULL)/d'
    says 'at NULL'
    lacks said 'first wrong'
}

a_fault_that_needs_optimisation() {
    fails 's/^    if (next != NULL)/#ifndef __OPTIMIZE__\
&\
#endif/'
    says 'It passes without optimisation, which points to undefined behaviour'
    says "in $(at unlink_free 'links(next)->prev')"
}

one_fault_is_explained_once() {
    plant '/^    if (next != NULL)/d' 's/^    if (request == 0) {/    if (request == 77777) { return (char *)bp + *(int *)8; } &/'
    printf 'a 0 8\nr 0 77777\n' >"$tmp/other.rep"
    churn 600 90 >"$tmp/more.rep"
    exits 1 $mdriver --bits "$bits" "$tmp/mine.c" "$trace" "$tmp/other.rep" "$tmp/more.rep"
    counts out '^ERROR' 3
    counts out 'The crash came' 2
    counts out '^    See trace 0, which fails at the same line' 1
}

a_full_heap_names_its_cause() {
    plant 's/if (room - size < MIN_BLOCK)/if (true)/'
    awk 'BEGIN { for (i = 0; i < 40; i++) print "a 0 4000\na " i + 1, 8 "\nf 0\na " i + 100, 8 }' >"$tmp/full.rep"
    exits 1 $mdriver --bits "$bits" --heap 64K --shrink "$tmp/small.rep" "$tmp/mine.c" "$tmp/full.rep"
    has out '^    256 bytes are live, and at most 4248 have been'
    has out '^    The chief waste is no-split, with 59[0-9]{3} bytes'
    has out '^It fills the heap under --heap 65536'
    exits 1 $mdriver --bits "$bits" --heap 65536 "$tmp/mine.c" "$tmp/small.rep"
    has out 'out of memory'
}

check a_missing_epilogue
check list_heads_left_unset
check a_stale_back_link
check the_old_head_gets_no_back_link
check a_back_link_left_unset
check coalesce_forgets_to_unlink
check malloc_forgets_to_unlink
check a_short_minimum_block
check realloc_reads_the_wrong_word
check realloc_copies_words_for_bytes
check realloc_frees_before_it_copies
check a_misplaced_footer
check no_room_for_the_footer
check an_unrounded_size
check a_missing_test_for_null
check coalesce_keeps_the_wrong_start
check the_heap_grows_too_little
check a_loop_that_never_advances
check a_block_listed_twice
check endless_recursion
check a_failed_assertion
check a_word_read_with_memcpy
check a_bit_set_in_a_payload
check a_global_that_is_not_reset
check old_bytes_are_not_blamed_on_a_global
check a_harmless_read_is_not_blamed
check a_fault_that_needs_optimisation
check one_fault_is_explained_once
check a_full_heap_names_its_cause
