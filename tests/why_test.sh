# --why names the flaw that a test added, its figures add up, and the map shows what it found.
. tests/plant.sh

random_trace 2000 900 >"$tmp/random.rep"

# rounds DOWN: prints a trace. Each round allocates larger blocks than the last, and then frees them
# from first to last, or from last to first if DOWN is 1.
rounds() {
    awk -v down="$1" 'BEGIN { for (round = 1; round <= 6; round++) {
        for (i = 0; i < 60 / round; i++) print "a", i, 400 * round
        print "a", 100 + round, 8
        for (j = 0; j < i; j++) print "f", down ? i - 1 - j : j } }'
}
rounds 0 >"$tmp/up.rep"
rounds 1 >"$tmp/down.rep"
awk 'BEGIN { for (i = 1; i <= 50; i++) print (i == 1 ? "a" : "r"), 0, 500 * i }' >"$tmp/grow.rep"
awk 'BEGIN { for (i = 0; i < 200; i++) print "a", i, 400
    for (i = 0; i < 200; i += 2) print "f", i
    for (i = 0; i < 200; i += 2) print "a", i, 480 }' >"$tmp/holes.rep"

# stages N SED-COMMAND...: like plant, but starts from stage N of tests/allocators/stages.c.
stages() {
    { echo "#define STAGE $1" && cat tests/allocators/stages.c; } >"$tmp/mine.c"
    shift
    edit_mine "$@"
}

# first_is KIND TRACE: that kind must be mine.c's largest cause of waste on the trace. The
# utilization and the points of all the causes must add up to 100.
first_is() {
    kind=$1 trace=$2
    exits 0 $mdriver --bits "$bits" --why --json --map "$tmp/map.svg" "$tmp/mine.c" "$tmp/$trace.rep"
    grep '"kind"' "$tmp/out" | grep -v '"kind": "speed"' | head -n 1 >"$tmp/first"
    has first "\"kind\": \"$kind\", .*\"trace\": \"$tmp/$trace.rep\", \"line\": [0-9]+, \"instance\": \"mm_"
    awk -F '"points": |"util": ' '/"points"/ { sum += $2 } /"status"/ { sum += 100 * $2 }
        END { exit !(sum > 99.7 && sum < 100.01) }' "$tmp/out" || fail "not 100: $(cat "$tmp/out")"
}

# first_after_edit_is KIND TRACE SED-COMMAND...: runs plant, and then first_is.
first_after_edit_is() {
    kind=$1 trace=$2
    shift 2
    plant "$@"
    first_is "$kind" "$trace"
}

overhead() {
    first_after_edit_is overhead random 's/ALIGN(TAG + request + TAG)/ALIGN(TAG + request + TAG + 96)/'
    lacks out '"kind": "(no-split|no-merge|missed-fit)'
}

no_split() {
    first_after_edit_is no-split random 's/if (room - size < MIN_BLOCK)/if (true)/'
    has first 'malloc used a whole free block'
    has map.svg '<title>line [0-9]+ grew the heap unnecessarily'
}

no_split_in_realloc() {
    awk 'BEGIN { for (i = 0; i < 50; i++) print "a", i, 3000 "\nr", i, 100 }' >"$tmp/trim.rep"
    first_after_edit_is no-split trim 's/^    char \*const after = next_block(bp);/    if (size <= size_of(bp)) return true;\
&/'
    has first 'realloc shrank a block'
    lacks first 'malloc used a whole'
}

no_merge_names_its_side() {
    first_after_edit_is no-merge up 's/if (before != NULL) {/if (false) {/'
    has first 'with the free block before it\.'
    first_after_edit_is no-merge down 's/if (is_free(header(after))) {/if (false) {/'
    has first 'with the free block after it\.'
}

missed_fit() {
    first_after_edit_is missed-fit random 's/index < CLASSES && best == NULL/index == class_of(size)/' \
        's/wilderness = free_before(epilogue())/wilderness = NULL/'
    lacks out '"kind": "(no-split|no-merge)'
}

an_unused_last_block_that_fits_is_a_missed_fit() {
    stages 0 's/GET_SIZE(HDRP(bp)) < asize)/GET_SIZE(HDRP(bp)) < asize || GET_SIZE(HDRP(bp)) > 3000)/'
    first_is missed-fit random
    lacks first mem_sbrk
}

a_free_that_does_nothing_is_reported() {
    stages 0 's/if (ptr != NULL)$/if (0)/'
    first_is no-reuse up
    has first 'mm_free does nothing'
}

# Each realloc leaves free space after the block. A small block is placed there, so the next realloc
# has to copy.
an_exact_best_fit_gets_advice_on_realloc_and_not_on_placement() {
    awk 'BEGIN { for (i = 1; i <= 300; i++) print "r 0", 500 + 150 * i "\na", i, 100 (i > 1 ? "\nf " i - 1 : "") }' \
        >"$tmp/beside.rep"
    stages 1 's/(STAGE >= 5)/1/' 's/(RESIZE_IN_PLACE && for_realloc)/0/' 's/(!is_last ||/(1 ||/'
    first_is realloc beside
    has first 'Do not copy the last block.*ask only for the missing bytes'
    lacks out '"kind": "poor-fit"'
}

growth() {
    first_after_edit_is growth random 's/if (!extend_heap(size - size_of(bp)))/const size_t room = size_of(bp) + size + 65536;\
    if (!extend_heap(size + 65536))/' 's/return place(bp, size, size);/return place(bp, room, size);/'
    has first 'That left [0-9]+ bytes unused'
}

unnecessary_copies() {
    first_after_edit_is realloc grow 's/request <= MAX_REQUEST && resize/false \&\& resize/'
    has first 'mm_realloc\(block 0, [0-9]+\) needed [0-9]+ bytes, and copied the block'
}

# The example is itself a plain best fit, so the simulation must agree with it.
fragmentation() {
    first_after_edit_is fragmentation holes
    has first 'in 100 pieces. The largest was the 408 bytes at heap offset [0-9]+, between block [0-9]+ and block'
    has first 'best fit reaches ([0-9.]+)% on this trace; this allocator has \1%'
    lacks map.svg '<title>line [0-9]+ grew'
    lacks out '"kind": "(poor-fit|mixed-sizes)"'
}

# The built-in allocator is mm.c, which delays coalescing on purpose.
deferred_coalescing_is_not_a_flaw() {
    exits 0 $mdriver --bits "$bits" --why "$tmp/up.rep" "$tmp/down.rep" "$tmp/random.rep"
    has out '^Points of the score lost'
    lacks out 'no-merge|no-split'
}

the_bytes_of_the_heap_are_counted_exactly() {
    printf '%s\n' 'a 0 1000' 'a 1 2000' 'a 2 3001' 'f 0' 'a 3 4000' >"$tmp/four.rep"
    exits 0 $mdriver --bits "$bits" --why --json examples/segregated.c "$tmp/four.rep"
    has out "\"payload\": 9001, \"overhead\": $((31 + 2 * bits + 8)), \"free\": 1008, \"top\": 0,"
}

accesses_are_counted() {
    exits 0 $mdriver --bits "$bits" --why examples/ring.c "$tmp/holes.rep"
    sed -n '/^Heap accesses/,$p' "$tmp/out" >"$tmp/counts"
    has counts "^malloc +300 +[0-9.]+ +[0-9]{3}  $tmp/holes.rep:200\$"
    has counts '^free +100 '
    lacks counts '^realloc'
    sed -n '/% of them/{p;q;}' "$tmp/counts" >"$tmp/first"
    has first "of them in next_fit \\(ring.c:"
    exits 0 $mdriver --bits "$bits" --why examples/ring.c "$tmp/holes.rep"
    sed -n '/^Heap accesses/,$p' "$tmp/out" | cmp - "$tmp/counts"
}

a_short_map_shows_each_block() {
    printf '%s\n' 'a 70 90000' 'a 81 1' 'a 92 8' 'f 70' 'a 3 0' >"$tmp/short.rep"
    exits 0 $mdriver --bits "$bits" --map "$tmp/map.svg" examples/segregated.c "$tmp/short.rep"
    for id in 70 81 92; do
        has map.svg "<title>block $id: [0-9]+ bytes at heap offset .*>$id</text>"
    done
}

a_long_map_has_a_close_up_and_a_complete_legend() {
    awk 'BEGIN { for (i = 0; i < 900; i++) print "a 0 400\na 1 400\nf 0\nf 1\na 2 800\nf 2" }' >"$tmp/long.rep"
    exits 0 $mdriver --bits "$bits" --map "$tmp/map.svg" examples/segregated.c "$tmp/long.rep"
    has map.svg 'Close-up of the top finding, overhead, at line 1:'
    has map.svg '<title>block 2: 800 bytes'
    grep -o '#[0-9a-f]\{6\}' "$tmp/map.svg" | sort -u >"$tmp/colours"
    counts colours . 6
    grep -E '>(payload|overhead|free|heap size|live bytes|unnecessary growth)</text>' "$tmp/map.svg" |
        grep -o '#[0-9a-f]\{6\}' | sort | cmp - "$tmp/colours"
}

the_simulated_best_fit_resizes_in_place() {
    { cat "$tmp/holes.rep" && awk 'BEGIN { for (i = 1; i <= 40; i++) print "r 999", 1000 * i }'; } >"$tmp/both.rep"
    first_after_edit_is fragmentation both
    has first 'best fit reaches ([0-9.]+)% on this trace; this allocator has \1%'
}

check overhead
check no_split
check no_split_in_realloc
check no_merge_names_its_side
check missed_fit
check an_unused_last_block_that_fits_is_a_missed_fit
check a_free_that_does_nothing_is_reported
check an_exact_best_fit_gets_advice_on_realloc_and_not_on_placement
check growth
check unnecessary_copies
check fragmentation
check deferred_coalescing_is_not_a_flaw
check the_bytes_of_the_heap_are_counted_exactly
check accesses_are_counted
check a_short_map_shows_each_block
check a_long_map_has_a_close_up_and_a_complete_legend
check the_simulated_best_fit_resizes_in_place
