# Tests of what a teacher prepares: the handout, new traces, and a script for Gradescope.
. tests/operands.sh

unset MAKEFLAGS MFLAGS MAKELEVEL MM SANITIZE CPPFLAGS LDFLAGS LDLIBS
tracegen=${mdriver%mdriver}tracegen
unset BUILD

the_handout_works_and_contains_no_solution() {
    exits 0 make -C "$project" handout BUILD="$PWD/build" HANDOUT_TO="$PWD"
    tar -xzf malloclab-handout.tar.gz
    cd malloclab-handout
    [ "$(echo * tools/*)" = 'Makefile README.md config.h driver mdriver.c memlib.c memlib.h mm.c mm.h tools traces tools/compile' ]
    grep -rl 'find_fit\|unlink_free\|next_fit' . >"$tmp/solutions" || true
    lacks solutions .
    cp mm.h "$tmp/header"
    has header '^int mm_check'
    lacks header 'quick list|mm.c says'
    sed 's/"coalesce.rep", "alternate.rep", "random.rep", "grow.rep",/"short1-bal.rep",/
        s/UTIL_WEIGHT 0.60/UTIL_WEIGHT 1/' config.h >edited && mv edited config.h
    exits 0 make -j2 CC="$CC" BITS="$BITS" CFLAGS=-O0 DRIVER_32=
    lacks err .
    exits 0 ./mdriver --json
    json '(.traces | length) == 14 and .traces[0].name == "short1-bal.rep" and .perf_index == (100 * .util | round)'
    has err 'needs a team'
    util=$(jq .util "$tmp/out")
    cp mm.c ..
    exits 0 "$mdriver" --json --course . ../mm.c
    json ".util == $util and .perf_index == (100 * .util | round)"

    sed 's/define MAX_HEAP .*/define MAX_HEAP (1 << 20)/' config.h >edited && mv edited config.h
    exits 1 "$mdriver" --course . ../mm.c -f traces/server.rep
    has out 'its limit is 1 MiB'
    bump_that '((char *)mem_sbrk(0))[200] = 1;' >mm.c
    exits 1 "$mdriver" --course . mm.c -f traces/short1-bal.rep
    has out '^ERROR'
    exits 1 ./mdriver mm.c -f traces/short1-bal.rep
    has out 'in mm_malloc \(mm.c:'
}

a_seed_changes_the_sizes_and_counts() {
    mkdir 1 2 again
    for set in 1:1 2:2 again:1; do
        exits 0 make -s -C "$project" -o "$tracegen" traces BUILD="${tracegen%/*}" SEED="${set#*:}" TRACES_TO="$PWD/${set%:*}"
    done
    diff -r 1 again
    for name in coalesce alternate grow; do
        for set in 1 2 "$project/traces"; do
            echo "count $(sed -n 3p "$set/$name.rep")"
            echo "sizes $(sed -n 5,6p "$set/$name.rep" | cut -d ' ' -f 3 | tr '\n' ' ')"
        done | sort -u >"$tmp/different"
        counts different . 6
    done
    exits 0 "$mdriver" -a 1/*.rep
    exits 2 make -s -C "$project" -o "$tracegen" traces BUILD="${tracegen%/*}" SEED=x TRACES_TO="$PWD/1"
    diff -r 1 again
}

the_manuals_jq_script_makes_gradescope_results() {
    needs jq
    # shellcheck disable=SC2016 # those are Markdown's backquotes
    sed -n '/^```jq$/,/^```$/p' "$project/docs/teaching.md" | sed '1d; $d' >results.jq
    bump >mm.c
    bump_that 'abort();' >bad.c
    evaluate 0 --json --feedback back mm.c "$sample"
    index=$(jq .perf_index "$tmp/out")
    jq --rawfile feedback back/mm.c.txt -f results.jq "$tmp/out" >results.json
    evaluate 1 --json bad.c "$sample"
    jq --rawfile feedback back/mm.c.txt -f results.jq "$tmp/out" >>results.json
    jq -s . results.json >"$tmp/out"
    json "map(.score) == [$index, 0] and (.[0].output | test(\"Perf index\"))"
    echo '{"perf_index": null}' | jq --arg feedback '' -f results.jq >"$tmp/none" 2>&1 && fail 'a score without a grade'
    has none 'no grade'
}

in_new_folder the_handout_works_and_contains_no_solution
in_new_folder a_seed_changes_the_sizes_and_counts
in_new_folder the_manuals_jq_script_makes_gradescope_results
