# Allocators as arguments: finding, compiling and comparing them.
. tests/subjects.sh

a_file_or_its_folder_is_judged_and_named() {
    mkdir "Tom's lab"
    echo '#define PADDING 8' >"Tom's lab/sizes.h"
    { printf '\357\273\277#include "sizes.h"\r\n' && bump | sed 's/(HEADER + (size/(PADDING + HEADER + (size/'; } >"Tom's lab/mm.c"
    judge 0 -v "Tom's lab" "$sample"
    has out "^Allocator: Tom's lab/mm.c, $native-bit\$"
    has out '^Total +65\.3%' # 350 / (504 + 4 * 8)
    judge 0 --json "$sample" "Tom's lab/mm.c"
    json "[.allocator, .status, .bits, .rules, .util * 536 // 0] | .[4] |= round |
        . == [\"Tom's lab/mm.c\", \"passed\", $native, [], 350]"
    [ "$(echo "$TMPDIR"/*)" = "$TMPDIR/*" ]
}

its_own_mm_h_is_used() {
    { cat "$project/mm.h" && echo '#define TWICE(n) (2 * (n))'; } >mm.h
    bump_that 'size = TWICE(size) / 2;' >mm.c
    judge 0 mm.c "$sample"
}

a_zip_is_searched_past_its_litter() {
    needs zip unzip
    mkdir -p lab/handin/old __MACOSX empty other
    bump >lab/handin/mm.c
    echo 'not C' | tee __MACOSX/mm.c lab/handin/._mm.c lab/handin/old/mm.c >empty/notes.txt
    zip -qr handin.zip lab __MACOSX
    mv handin.zip 'handin[1].ZIP'
    judge 0 'handin[1].ZIP' "$sample"
    has out '^Allocator: handin\[1\].ZIP/lab/handin/mm.c'
    zip -qr none.zip empty
    bump | tee empty/mm.c >other/mm.c
    zip -qr two.zip empty other
    head -c 200 two.zip >cut.zip
    judge 1 --csv none.zip two.zip cut.zip "$sample"
    has out '^none.zip,not built,.*holds no mm.c'
    has out '^two.zip,not built,.*holds both'
    has out '^cut.zip,not built,.*damaged'
}

what_does_not_build_says_why() {
    { echo 'int first = oops;' && for i in 1 2 3 4 5 6 7 8; do echo "int v$i = oops$i;"; done; } >typo.c
    judge 1 typo.c "$sample"
    has err '^typo.c:1:[0-9]+: error: .*oops'
    counts err 'error:' 3
    has out '^Allocator: typo.c, not built$'
    judge 0 -g typo.c "$sample"
    has out '^perfidx:0$'
    bump 'bool yes = true;' >boolean.c # which another version's mm.h would allow
    judge 1 boolean.c "$sample"
    has err "error: unknown type name 'bool'"
    bump_that 'helper_that_is_not_there();' >undefined.c
    bump | sed 's/mm_free/my_free/' >nameless.c
    printf '\377\376i\0n\0t\0' >wide.c
    judge 2 --json undefined.c nameless.c wide.c absent.c "$sample"
    json 'map(.status) == ["not built", "not built", "not built", "not built"]'
    json '[.[].error] | join("|") | test("helper_that_is_not_there.*mm_free is not.*UTF-16.*No such file")'
}

what_gcc_12_only_warns_of_builds() {
    bump 'nothing(n) { return; } void something(void) { int i = &i; char *p = &i; return getpid(); }' \
        'inline int one(void) { return 1; } int two(void) { return one(); }' \
        'int err; int log(int n) { return n; }' \
        'extern int verbose; __attribute__((used)) int talks(void) { return verbose; }' >old.c
    judge 0 -l --debug old.c "$sample"
}

it_runs_in_an_empty_folder_with_no_input() {
    bump_that 'if (getchar() != EOF || access("mine.c", F_OK) == 0) abort(); fclose(fopen("log", "w"));' >mine.c
    for option in -a --no-fork; do
        judge 0 $option mine.c "$sample" <mine.c
    done
    [ "$(echo *)" = mine.c ]
}

nothing_outlives_a_killed_driver() {
    mkfifo alive
    bump_that "fputs(\"here\\n\", stderr); fopen(\"$PWD/alive\", \"w\"); for (;;);" >spin.c
    "$mdriver" --timeout 100 spin.c "$sample" 2>/dev/null &
    exec 9<alive # opens when the allocator has
    kill -9 $!
    cat <&9 # ends when it has gone
    for _ in $(seq 100); do
        [ "$(echo "$TMPDIR"/*)" != "$TMPDIR/*" ] || return 0
        sleep 0.1
    done
    fail 'the scratch folder is still there'
}

only_as() { bump_that "if (sizeof(void *) != $1 / 8 && size == ${2:-50}) abort();"; }

the_word_size_is_found() {
    needs_twin
    only_as 32 >narrow.c
    only_as 64 >wide.c
    exits 0 "$mdriver" -ag narrow.c /dev/stdin <"$sample"
    has out '^Allocator: narrow.c, 32-bit$'
    has out '^correct:1$'
    lacks out ERROR
    counts err 'narrow.c passes as 32-bit but fails stdin as 64-bit' 1
    cat "$sample" | exits 0 "$mdriver" -a wide.c /dev/stdin
    has out '^Allocator: wide.c, 64-bit$'
    counts err 'wide.c passes as 64-bit but fails stdin as 32-bit' 1
    exits 1 "$mdriver" -a --bits 64 narrow.c "$sample"
    lacks err .
    bump '_Static_assert(sizeof(void *) == 4, "");' >asserts.c
    exits 0 "$mdriver" --json asserts.c "$sample"
    json '.bits == 32'
}

a_file_that_fails_at_both_is_shown_where_it_fails_less() {
    needs_twin
    bump_that 'if (sizeof(void *) == 8 || size == 77) abort();' >"it's.c"
    echo 'a 0 77' >bait.rep
    exits 1 "$mdriver" -a "it's.c" "$sample" bait.rep
    has out '^Allocator: it.s.c, 32-bit$'
    counts out '^ERROR' 1
    command=$(sed -n 's/^    gdb --args //p' "$tmp/out")
    exits 1 "$mdriver" --csv "it's.c" "it's.c" "$sample" bait.rep
    counts out '^it.s.c,failed,32,1,2,' 2
    lacks err '^ERROR'
    exits 133 sh -c "ulimit -c 0; $command; exit" # SIGTRAP
    needs gdb
    eval "exits 0 gdb -nx -batch -ex run -ex 'set breakpoint pending on' -ex 'break mm_malloc' \
        -ex continue -ex 'print sizeof(void *)' --args $command"
    has out "mm_malloc \\(size=77\\) at .*it's.c:"
    has out '= 4$'
}

without_32_bits_a_failure_says_what_to_install() {
    needs_twin
    printf '#!/bin/sh\ncase " $* " in *" -m32 "*) exit 1 ;; esac\nexec %s "$@"\n' "$CC" >cc64
    chmod +x cc64
    export CC="$PWD/cc64"
    only_as 32 >narrow.c
    exits 1 "$mdriver" -a narrow.c "$sample"
    has err '32-bit was not tried: .*gcc-multilib'
    exits 2 "$mdriver" -a --bits 32 narrow.c "$sample"
    bump >sound.c
    exits 0 "$mdriver" -a sound.c "$sample"
    lacks err .
}

state_that_outlives_mm_init_gets_a_warning() {
    bump_that 'static int first = 1; if (first) mem_sbrk(64); first = 0;' >keeps.c
    judge 0 keeps.c "$sample" "$sample"
    counts err 'keeps.c has state that outlives mm_init.*course.s driver' 1
    bump_that 'static unsigned calls; calls++;' >counts.c
    judge 0 counts.c "$sample"
    lacks err .
}

a_class_gets_a_row_each_in_order() {
    bump 'int heads[4]; void *get(void) { return sbrk(1); }' >'=1+1, "x".c'
    bump_that 'if (size == 50) exit(0);' >quits.c
    bump_that 'puts("noise"); for (;;);' >hangs.c
    echo '-oops' >typo.c
    echo 'a 0 8' >half.rep
    ring=$project/examples/ring.c
    judge 1 --timeout 0.3 --csv hangs.c '=1+1, "x".c' quits.c typo.c "$ring" "$ring" "$sample" half.rep
    counts out . 7
    sed -n '1p; 2s/^/2 /p; 3s/^/3 /p; 4s/^/4 /p; 5s/^/5 /p' "$tmp/out" >"$tmp/rows"
    has rows '^name,status,bits,passed,traces,util,kops,perf_index,rules,error$'
    has rows "^2 hangs.c,failed,$native,0,2,,,0,,\"ERROR .* hung"
    has rows "^3 \"'=1\\+1, \"\"x\"\".c\",passed,$native,2,2,0.5972,[0-9]+,[0-9]+,\"'=1.*heads .* array; .*sbrk is a forbidden call\",\$"
    has rows "^4 quits.c,failed,$native,1,2,,,0,,.*called exit"
    has rows '^5 typo.c,not built,,0,0,,,0,,"?typo.c:1:1: error'
    lacks err noise
}

two_versions_are_shown_side_by_side() {
    bump >today.c
    bump_that 'if (size == 8) return NULL;' >yesterday.c
    echo 'a 0 24' >most.rep
    judge 1 -v today.c yesterday.c most.rep "$sample"
    has out '^ +today.c +yesterday.c$'
    has out '^ +75.0% +[0-9]+ +75.0% +[0-9]+  most.rep$'
    has out '^ +69.4% +[0-9]+ +failed  classic.rep$'
    has out "^today.c +passed +$native +2/2 +72.2% +[0-9]+ +[0-9]+\$"
    has out "^yesterday.c +failed +$native +1/2 +- +- +0\$"
    has out '^    ERROR \[trace 1, .*returned NULL'
    lacks err .
    judge 2 -g today.c yesterday.c
    has err '-g is for one allocator'
    needs script
    exits 0 script -qec "$mdriver --bits $native today.c today.c most.rep" /dev/null
    has out '1 of 2 done; judging today.c'
}

the_budget_ends_a_slow_allocator() {
    bump_that 'usleep(100000);' >slow.c
    seq 1000 | sed 's/.*/a & 8/' >long.rep
    judge 1 --json --budget 1 slow.c long.rep long.rep
    json '.status == "failed" and (.traces | length == 2 and all(.error | test("budget of 1 s")))'
}

scene a_file_or_its_folder_is_judged_and_named
scene its_own_mm_h_is_used
scene a_zip_is_searched_past_its_litter
scene what_does_not_build_says_why
scene what_gcc_12_only_warns_of_builds
scene it_runs_in_an_empty_folder_with_no_input
scene nothing_outlives_a_killed_driver
scene the_word_size_is_found
scene a_file_that_fails_at_both_is_shown_where_it_fails_less
scene without_32_bits_a_failure_says_what_to_install
scene state_that_outlives_mm_init_gets_a_warning
scene a_class_gets_a_row_each_in_order
scene two_versions_are_shown_side_by_side
scene the_budget_ends_a_slow_allocator
