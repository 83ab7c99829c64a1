# Following the advice of --why improves an allocator. Each stage of tests/allocators/stages.c
# follows the advice for the stage before it. Speed is measured in heap accesses, not in time.
. tests/plant.sh

awk 'BEGIN { for (i = 0; i < 400; i++) print "a", i, i % 2 ? 600 : 56
    for (i = 1; i < 400; i += 2) print "f", i
    for (i = 1; i < 400; i += 2) print "a", i, 680 }' >"$tmp/pairs.rep"
awk 'BEGIN { print "a 0 700\na 1 100"
    for (i = 1; i <= 300; i++) print "r 0", 700 + 150 * i "\na", i + 1, 100 "\nf", i }' >"$tmp/grow.rep"
printf '%s\n' 'a 0 4200' 'a 1 4200' 'f 0' 'f 1' 'a 2 8400' >"$tmp/sum.rep"
awk 'function below(n) { seed = (seed * 75 + 74) % 65537; return seed % n }
    BEGIN { for (i = 0; i < 900; i++) {
        id = below(150)
        if (live[id]++) print "f", id
        print "a", id, 1100 + below(20000) } }' >"$tmp/random.rep"

# run_stage N: runs that stage, and saves the driver's JSON in $tmp/out and $tmp/N.json.
run_stage() {
    needs jq
    { echo "#define STAGE $1" && cat tests/allocators/stages.c; } >"$tmp/mine.c"
    exits 0 $mdriver --bits "$bits" --why --json "$tmp/mine.c" "$tmp"/*.rep
    cp "$tmp/out" "$tmp/$1.json"
}

# The top finding. Fragmentation is skipped, because its only advice is to read the next finding.
top='(.findings | map(select(.kind != "speed" and .kind != "fragmentation"))[0])'
malloc='(.accesses[] | select(.call == "malloc"))'

# advises KIND PATTERN: the last run's top finding must be of that kind, with advice that matches.
advises() { json "$top | .kind == \"$1\" and (.advice | test(\"$2\"))"; }

# gains STAGE: the stage must recover at least half the points of the last stage's top finding.
gains() {
    run_stage "$1"
    json "100 * .util >= $(jq "100 * .util + $top.points / 2" "$tmp/$(($1 - 1)).json")"
}

the_first_advice_is_to_resize_in_place() {
    run_stage 0
    advises realloc 'next free block.*\\n.*last block.*\\n.*only for the missing bytes'
}

resizing_in_place_improves_utilization() {
    gains 1
    advises mixed-sizes 'up to 64 bytes.*\\n.*at least 4096'
}

keeping_sizes_apart_improves_utilization() {
    gains 2
    advises growth 'ends with a free block'
}

using_the_last_free_block_improves_utilization() {
    gains 3
    json "$malloc | .visited > .live / 4 and .visited <= .live"
}

a_free_list_reduces_heap_accesses() {
    run_stage 4
    json "$malloc | .visited < 3 and .mean < $(jq "$malloc.mean / 2" "$tmp/3.json")"
    advises poor-fit smallest
}

best_fit_improves_utilization_and_is_not_advised_again() {
    gains 5
    json 'all(.findings[]; .kind != "poor-fit")'
}

check the_first_advice_is_to_resize_in_place
check resizing_in_place_improves_utilization
check keeping_sizes_apart_improves_utilization
check using_the_last_free_block_improves_utilization
check a_free_list_reduces_heap_accesses
check best_fit_improves_utilization_and_is_not_advised_again
