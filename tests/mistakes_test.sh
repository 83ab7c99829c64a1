# Each test adds a common mistake to examples/segregated.c. The driver must name the right line.
. tests/explained.sh

a_missing_epilogue() {
    fails '/^    \*header(epilogue()) = 1;/d'
    says "^Cause: mm_malloc read 4 $unwritten $(at size_of return).* from $(at mm_malloc 'extend_heap(')"
}

list_heads_left_unset() {
    fails '/^int mm_init/,/^}/s/index < CLASSES/index < CLASSES \/ 2/'
    says "^Cause: best_fit read [48] $unwritten $(at best_fit 'heads[index]')"
    says "Later the allocator crashed, in $(at size_of return), from best_fit"
    lacks said 'from a global'
}

a_stale_back_link() {
    fails 's/links(next)->prev = prev;/;/'
    says "^Cause: unlink_free wrote [48] $over_payload $(at unlink_free 'links(prev)->next')"
    says "read by $(at unlink_free 'links(bp)->prev') .* That was last written: in $(at push_free '->prev = bp')"
    says "that address was an allocated block of [0-9]+ bytes .* from place "
}

the_old_head_gets_no_back_link() {
    fails 's/links(\*head)->prev = bp;/;/'
    says "^Cause: unlink_free wrote [48] $over_payload unlink_free .* last written: in push_free "
}

a_back_link_left_unset() {
    fails '/links(bp)->prev = NULL;/d'
    says "^Cause: unlink_free read [48] $unwritten $(at unlink_free 'links(bp)->prev')"
}

coalesce_forgets_to_unlink() {
    fails '/is_free(header(after))) {/{n;d;}'
    says "^Cause: best_fit chose a block at heap offset [0-9]+, but that address was inside a larger, coalesced free block"
    says "the header of the larger block held .* from $(at coalesce set_tags)"
}

malloc_forgets_to_unlink() {
    trace=$tmp/again.rep
    printf '%s\n' 'a 0 32' 'a 1 8' 'f 0' 'a 2 32' 'a 3 32' >"$trace"
    fails '/unlink_free(fit);/d'
    says "^Cause: best_fit chose an allocated block of 40 bytes .* which holds a live payload"
    says "held 0x29. That was last written: .* from place .* for block 2 at trace line 4"
    says "read by $(at best_fit 'heads[index]') .* in $(at push_free '*head = bp')"
}

a_short_minimum_block() {
    trace=$tmp/remainder.rep
    printf '%s\n' 'a 0 32' 'a 1 100' 'f 0' 'a 2 24' 'r 1 200' >"$trace"
    fails 's/MIN_BLOCK = ALIGN(.*/MIN_BLOCK = TAG + TAG,/'
    says "^Cause: .*in $(at push_free '->prev = NULL').* from coalesce .* during mm_malloc.24. for block 2 at trace line 4"
    lacks said 'global'
}

realloc_reads_the_wrong_word() {
    fails 's/bp, size_of(bp) - TAG - TAG)/bp, *(tag_t *)bp)/'
    says "^Cause: mm_realloc read 4 .* byte 0 of block [0-9]+'s freed payload, .* to compute a size. in $(at mm_realloc memcpy)"
}

realloc_copies_words_for_bytes() {
    fails 's/bp, size_of(bp) - TAG - TAG)/bp, size_of(bp) \/ TAG)/'
    says "^Cause: mm_realloc copied only [0-9]+ bytes .* in $(at mm_realloc memcpy).* The size came from"
}

realloc_frees_before_it_copies() {
    fails 's/memcpy(moved, bp, .*/const size_t n = size_of(bp) - 8; mm_free(bp); return memcpy(moved, bp, n);/'
    says "over a part of the payload that realloc has to keep. in push_free .* from $(at mm_realloc memcpy)"
}

a_misplaced_footer() {
    fails 's/\*footer_before(bp + size) =/*header(bp + size) =/'
    says "^Cause: [a-z_]+ read 4 $unwritten is_free .* from $(at free_before return)"
}

no_room_for_the_footer() {
    fails 's/ALIGN(TAG + request + TAG)/ALIGN(TAG + request)/'
    says "but its footer would be at heap offset [0-9]+, which is byte [0-9]+ of block [0-9]+'s live payload.* from place "
}

an_unrounded_size() {
    fails 's/ALIGN(TAG + request + TAG)/TAG + request + TAG/'
    says "The word before that payload holds 0x[0-9a-f]+. That was last written: in $(at set_tags '*header')"
}

a_missing_test_for_null() {
    fails '/^    if (next != NULL)/d'
    says "crashed on writing [48] bytes at NULL.[48], outside the heap. in $(at unlink_free 'links(next)->prev')"
    says "The address came from the value 0, read by $(at unlink_free 'links(bp)->next')"
    lacks said Later
}

coalesce_keeps_the_wrong_start() {
    fails '/bp = before;/d'
    says "^Cause: .* in set_tags [^;]*; from $(at coalesce set_tags)"
}

the_heap_grows_too_little() {
    fails 's/extend_heap(size - size_of(bp))/extend_heap(size - size_of(bp) - MM_ALIGNMENT)/'
    says "^Cause: set_tags wrote 4 bytes at heap offset [0-9]+, past the heap's end at [0-9]+. in $(at set_tags '*footer_before').* from place"
}

realloc_frees_without_copying() {
    trace=$tmp/moves.rep
    printf '%s\n' 'a 0 100' 'a 1 100' 'r 0 900' >"$trace"
    fails '/memcpy(/s/.*/;/'
    says '^Cause: .*mm_realloc .*never (copied that payload with|called) memcpy or memmove'
}

a_copy_that_includes_the_header_counts_as_a_copy() {
    trace=$tmp/moves.rep
    printf '%s\n' 'a 0 100' 'a 1 100' 'r 0 900' >"$trace"
    fails '/memcpy(/s/.*/size_t tag = *header(moved); memcpy(header(moved), header(bp), 100 + TAG); *header(moved) = tag; *(char *)moved = 0;/'
    says '^Cause: mm_realloc wrote 1 byte .* that realloc has to keep'
    lacks said 'never copied'
}

a_loop_that_never_advances() {
    timeout=0.2
    fails 's/^        index++;/        ;/'
    says "^Cause: class_of was stuck in a loop, at or just after this line: in $(at class_of while).* from best_fit"
}

a_block_listed_twice() {
    timeout=0.2
    fails 's/^    push_free(bp);/& if (before != NULL) push_free(bp);/'
    says "^Cause: best_fit was stuck in a loop"
    says "Of the words that the loop reads, the one written last holds .* in $(at push_free '->next = *head').* from coalesce"
}

endless_recursion() {
    fails 's/^    void \*const moved = mm_malloc(request);/    void *const moved = mm_realloc(bp, request);/'
    says "calls deep.*$(at mm_realloc 'moved =')"
}

a_failed_assertion() {
    fails 's/^#include <limits.h>/#include <assert.h>\
&/' 's/^    \*head = bp;/& assert(links(bp)->next == NULL);/'
    says "^Cause: push_free crashed.* in $(at push_free assert).* from coalesce"
}

a_word_read_with_memcpy() {
    fails '/links(bp)->prev = NULL;/d' \
        's/char \*const prev = links(bp)->prev;/char *prev; memcpy(\&prev, \&links(bp)->prev, sizeof prev);/'
    says "^Cause: unlink_free read [48] $unwritten $(at unlink_free memcpy)"
}

a_bit_set_in_a_payload() {
    fails 's/^    set_tags(bp, size, false);/&\
    tag_t *const next = (tag_t *)(bp + size);\
    if (size_of(bp + size) > 99)\
        *next ^= 2;/'
    says "^Cause: coalesce wrote 4 $over_payload $(at coalesce '^= 2')"
}

a_global_that_is_not_reset() {
    fails 's/^    const size_t padding =/    if (heads != NULL) return 0;\
&/'
    says "^Cause: [a-z_]+ used a global that mm_init did not reset.* this failure is in the second pass"
}

old_bytes_are_not_blamed_on_a_global() {
    fails 's/^        heads\[index\] = NULL;/        if (*(unsigned char *)\&heads[index] == 0xA5) heads[index] = NULL;/'
    says "this failure is in the second pass. It also fails in a new process"
    lacks said 'did not reset'
}

a_harmless_read_is_not_blamed() {
    fails 's/^    \*header(bp) = (tag_t)size | allocated;/    *footer_before(bp + size) \&= (tag_t)size;\
&/' '/^    if (next != NULL)/d'
    says "^Cause: unlink_free crashed on writing [48] bytes at NULL"
}

a_fault_that_needs_optimisation() {
    fails 's/^    if (next != NULL)/#ifndef __OPTIMIZE__\
&\
#endif/'
    says "It passes without optimisation: look for undefined behaviour"
    says "in $(at unlink_free 'links(next)->prev')"
}

only_the_earliest_failure_is_explained_at_the_end() {
    random_trace 600 90 >"$tmp/more.rep"
    printf '%s\n' 'a 0 32' 'a 1 8' 'f 0' 'a 2 32' >"$tmp/soon.rep"
    trace="-v $trace $tmp/soon.rep $tmp/more.rep"
    fails '/^    if (next != NULL)/d'
    says 'The failing request is [^ ]*soon.rep:4: a 2 32'
    counts out '^Cause' 1
    grep -A 3 -m 1 '^ERROR' "$tmp/out" >"$tmp/errors"
    counts errors '^ERROR' 3
    lacks errors '^ '
    tail -n 3 "$tmp/out" | tr '\n' '|' >"$tmp/end"
    has end '^    gdb --args .*soon.rep\|\|Terminated with 3 errors\|$'
}

a_full_heap_names_its_cause() {
    plant 's/if (room - size < MIN_BLOCK)/if (true)/'
    awk 'BEGIN { for (i = 0; i < 40; i++) print "a 0 4000\na " i + 1, 8 "\nf 0\na " i + 100, 8 }' >"$tmp/full.rep"
    exits 1 $mdriver --bits "$bits" --heap 64K --shrink "$tmp/small.rep" "$tmp/mine.c" "$tmp/full.rep"
    has out '^    256 bytes are live, and the peak so far is 4248'
    has out '^    The largest cause of waste is no-split, with 59[0-9]{3} bytes'
    has out '^The short trace runs out of memory with --heap 65536'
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
check realloc_frees_without_copying
check a_copy_that_includes_the_header_counts_as_a_copy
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
check only_the_earliest_failure_is_explained_at_the_end
check a_full_heap_names_its_cause
