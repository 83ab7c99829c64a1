# Allocators as arguments: finding, compiling and comparing them.
. tests/operands.sh

a_file_or_its_folder_is_evaluated_and_named() {
    mkdir "Tom's lab"
    echo '#define PADDING 8' >"Tom's lab/sizes.h"
    { printf '\357\273\277#include "sizes.h"\r\n' && bump | sed 's/(HEADER + (size/(PADDING + HEADER + (size/'; } >"Tom's lab/mm.c"
    evaluate 0 -v "Tom's lab" "$sample"
    has out "^Allocator: Tom's lab/mm.c, $native-bit\$"
    has out '^Total +65\.3%' # 350 / (504 + 4 * 8)
    evaluate 0 --json "$sample" "Tom's lab/mm.c"
    json "[.allocator, .status, .bits, .rules, .util * 536 // 0] | .[4] |= round |
        . == [\"Tom's lab/mm.c\", \"passed\", $native, [], 350]"
    [ "$(echo "$TMPDIR"/*)" = "$TMPDIR/*" ]
}

its_own_mm_h_is_used() {
    { cat "$project/mm.h" && echo '#define TWICE(n) (2 * (n))'; } >mm.h
    bump_that 'size = TWICE(size) / 2;' >mm.c
    evaluate 0 mm.c "$sample"
}

hidden_files_in_a_zip_are_ignored() {
    needs zip unzip
    mkdir -p lab/handin/old __MACOSX empty other
    bump >lab/handin/mm.c
    echo 'not C' | tee __MACOSX/mm.c lab/handin/._mm.c lab/handin/old/mm.c >empty/notes.txt
    zip -qr handin.zip lab __MACOSX
    mv handin.zip 'handin[1].ZIP'
    evaluate 0 'handin[1].ZIP' "$sample"
    has out '^Allocator: handin\[1\].ZIP/lab/handin/mm.c'
    zip -qr none.zip empty
    bump | tee empty/mm.c >other/mm.c
    zip -qr two.zip empty other
    head -c 200 two.zip >cut.zip
    evaluate 1 --csv none.zip two.zip cut.zip "$sample"
    has out '^none.zip,not built,.*contains no C file.*empty/notes.txt'
    has out '^two.zip,passed,.*chose empty/mm.c from these files:'
    has out '^cut.zip,not built,.*damaged'
}

a_failed_build_reports_its_errors() {
    { echo 'int first = oops;' && for i in 1 2 3 4 5 6 7 8; do echo "int v$i = oops$i;"; done; } >typo.c
    evaluate 1 typo.c "$sample"
    has err '^typo.c:1:[0-9]+: error: .*oops'
    counts err 'error:' 3
    has out '^Allocator: typo.c, not built$'
    evaluate 0 -g typo.c "$sample"
    has out '^perfidx:0$'
    bump 'bool yes = true;' >boolean.c # another version's mm.h would define bool
    evaluate 1 boolean.c "$sample"
    has err "error: unknown type name 'bool'"
    bump_that 'helper_that_is_not_there();' >undefined.c
    bump | sed 's/mm_free/my_free/' >nameless.c
    printf '\377\376i\0n\0t\0' >wide.c
    evaluate 1 --json undefined.c nameless.c wide.c "$sample"
    json 'map(.status) == ["not built", "not built", "not built"]'
    json '[.[].error] | join("|") | test("helper_that_is_not_there.*mm_free is not.*UTF-16")'
}

code_that_gcc_12_only_warns_about_builds() {
    bump 'nothing(n) { return; } void something(void) { int i = &i; char *p = &i; return getpid(); }' \
        'inline int one(void) { return 1; } int two(void) { return one(); }' \
        'int err; int log(int n) { return n; }' \
        'extern int verbose; __attribute__((used)) int talks(void) { return verbose; }' >old.c
    evaluate 0 -l --debug old.c "$sample"
}

it_runs_in_an_empty_folder_with_no_input() {
    bump_that 'if (getchar() != EOF || access("mine.c", F_OK) == 0) abort(); fclose(fopen("log", "w"));' >mine.c
    for option in -a --no-fork; do
        evaluate 0 $option mine.c "$sample" <mine.c
    done
    [ "$(echo *)" = mine.c ]
}

a_killed_driver_leaves_no_process_or_folder() {
    mkfifo alive
    bump_that "fputs(\"here\\n\", stderr); fopen(\"$PWD/alive\", \"w\"); for (;;);" >spin.c
    "$mdriver" --timeout 100 spin.c "$sample" 2>/dev/null &
    exec 9<alive # waits until the allocator opens the other end
    kill -9 $!
    cat <&9 # waits until the allocator's process has ended
    for _ in $(seq 100); do
        [ "$(echo "$TMPDIR"/*)" != "$TMPDIR/*" ] || return 0
        sleep 0.1
    done
    fail 'the scratch folder is still there'
}

passes_only_as() { bump_that "if (sizeof(void *) != $1 / 8 && size == ${2:-50}) abort();"; }

the_word_size_is_found() {
    needs_32_bits
    passes_only_as 32 >narrow.c
    passes_only_as 64 >wide.c
    exits 0 "$mdriver" -ag narrow.c /dev/stdin <"$sample"
    has out '^Allocator: narrow.c, 32-bit$'
    has out '^correct:1$'
    lacks out ERROR
    counts err 'narrow.c passes as 32-bit but fails stdin as 64-bit' 1
    cat "$sample" | exits 0 "$mdriver" -a wide.c /dev/stdin
    has out '^Allocator: wide.c, 64-bit$'
    lacks err .
    exits 1 "$mdriver" -a --bits 64 narrow.c "$sample"
    lacks err .
    bump '_Static_assert(sizeof(void *) == 4, "");' >asserts.c
    exits 0 "$mdriver" --json asserts.c "$sample"
    json '.bits == 32'
}

the_word_size_with_fewer_failures_is_reported() {
    needs_32_bits
    bump_that 'if (sizeof(void *) == 8 || size == 77) abort();' >"it's.c"
    echo 'a 0 77' >trigger.rep
    exits 1 "$mdriver" -a "it's.c" "$sample" trigger.rep
    has out '^Allocator: it.s.c, 32-bit$'
    counts out '^ERROR' 1
    command=$(sed -n 's/^    gdb --args //p' "$tmp/out")
    exits 1 "$mdriver" --csv "it's.c" "it's.c" "$sample" trigger.rep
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
    needs_32_bits
    printf '#!/bin/sh\ncase " $* " in *" -m32 "*) exit 1 ;; esac\nexec %s "$@"\n' "$CC" >cc64
    chmod +x cc64
    export CC="$PWD/cc64"
    passes_only_as 32 >narrow.c
    exits 1 "$mdriver" -a narrow.c "$sample"
    has err '32-bit was not tried: .*gcc-multilib'
    exits 2 "$mdriver" -a --bits 32 narrow.c "$sample"
    bump >sound.c
    exits 0 "$mdriver" -a sound.c "$sample"
    lacks err .
}

state_that_mm_init_does_not_reset_gets_a_warning() {
    bump_that 'static int first = 1; if (first) mem_sbrk(64); first = 0;' >keeps.c
    evaluate 0 keeps.c "$sample" "$sample"
    counts err 'keeps.c gave different results on two runs.*course.s driver' 1
    bump_that 'static unsigned calls; calls++;' >counts.c
    evaluate 0 counts.c "$sample"
    lacks err .
}

each_allocator_gets_a_row_in_order() {
    bump 'int heads[4]; void *get(void) { return sbrk(1); }' >'=1+1, "x".c'
    bump_that 'if (size == 50) exit(0);' >quits.c
    bump_that 'puts("noise"); for (;;);' >hangs.c
    echo '-oops' >typo.c
    echo 'a 0 8' >half.rep
    ring=$project/examples/ring.c
    evaluate 1 --timeout 0.3 --csv hangs.c '=1+1, "x".c' quits.c typo.c "$ring" "$ring" "$sample" half.rep
    counts out . 7
    sed -n '1p; 2s/^/2 /p; 3s/^/3 /p; 4s/^/4 /p; 5s/^/5 /p' "$tmp/out" >"$tmp/rows"
    has rows '^name,status,bits,passed,traces,util,kops,perf_index,rules,error,latent,team,note$'
    has rows "^2 hangs.c,failed,$native,0,2,,,0,,\"ERROR .* timed out"
    has rows "^3 \"'=1\\+1, \"\"x\"\".c\",passed,$native,2,2,0.5972,[0-9]+,[0-9]+,\"'=1.*heads .* array; .*sbrk is a function that the lab forbids\",,,,\$"
    has rows "^4 quits.c,failed,$native,1,2,,,0,,.*called exit"
    has rows '^5 typo.c,not built,,0,0,,,0,,"?typo.c:1:1: error'
    lacks err noise
}

two_versions_are_shown_side_by_side() {
    bump >today.c
    bump_that 'if (size == 8) return NULL;' >yesterday.c
    echo 'a 0 24' >most.rep
    evaluate 1 -v today.c yesterday.c most.rep "$sample"
    has out '^ +today.c +yesterday.c$'
    has out '^ +75.0% +[0-9]+ +75.0% +[0-9]+  most.rep$'
    has out '^ +69.4% +[0-9]+ +failed  classic.rep$'
    has out "^today.c +passed +$native +2/2 +72.2% +[0-9]+ +[0-9]+\$"
    has out "^yesterday.c +failed +$native +1/2 +- +- +0\$"
    has out '^    ERROR \[trace 1, .*returned NULL'
    lacks err .
    evaluate 2 -g today.c yesterday.c
    has err '-g is for one allocator'
    needs script
    exits 0 script -qec "$mdriver --bits $native today.c today.c most.rep" /dev/null
    has out '1 of 2 done; testing today.c'
}

the_budget_ends_a_slow_allocator() {
    { echo '#include <time.h>' && bump_that "$(busy_for 10)"; } >slow.c
    seq 1000 | sed 's/.*/a & 8/' >long.rep
    evaluate 1 --json --budget 0.2 slow.c long.rep long.rep
    json '.status == "failed" and (.traces | length == 2 and all(.error | test("total time limit of 0.2 s")))'
}

a_correct_file_is_optimised_once() {
    printf '#!/bin/sh\necho "$*" >>"%s/commands"\nexec %s "$@"\n' "$tmp" "$CC" >logged
    chmod +x logged
    bump >sound.c
    exits 0 env CC="$PWD/logged" "$mdriver" -a sound.c "$sample"
    counts commands ' -shared ' 1
    counts commands ' -O0 .* -c ' 1
    counts commands '\.c ' 2
}

each_call_that_manages_memory_is_named() {
    needs readelf
    calls='malloc calloc realloc free reallocarray aligned_alloc posix_memalign memalign valloc brk sbrk mmap munmap mremap strdup'
    for call in $calls; do echo "void $call(void); void use_$call(void) { $call(); }"; done >mm.c
    evaluate 1 --rules --json mm.c
    json "[.rules[] | split(\" \")[1]] | sort == (\"$calls\" | split(\" \") | sort)"
    bump >mm.c
    evaluate 0 --rules --json mm.c
    json '. == {allocator: "mm.c", rules: [], error: null}'
    evaluate 0 --rules --csv mm.c
    [ "$(cat "$tmp/out")" = "$(printf 'name,rules,error\nmm.c,,')" ]
}

copying_from_the_wrong_block_is_caught() {
    bump | sed 's/memcpy(moved, ptr,/memcpy(moved, (char *)ptr + 24,/' >mm.c
    printf 'a 0 16\na 1 16\nr 0 16\n' >pair.rep
    evaluate 1 mm.c pair.rep
    has out '^ERROR .*line 3.* did not preserve byte'
}

mdriver_32_passes_back_all_its_results() {
    needs_32_bits
    bump_that 'if (size == 77) *(volatile int *)-8 = 0;' >mm.c
    echo 'a 5 77' >trigger.rep
    exits 1 "$mdriver" --json --why --bits 32 mm.c "$sample" trigger.rep
    json '.bits == 32 and (.findings | map(select(.kind != "speed")) | length) == 3 and
        .heaps[0].payload == 308 and .functions[0].function == "mm_realloc" and .traces[0].heap_bytes == 504'
    json '.error | test("malloc.77. for block 5 crashed .* NULL-8.*in mm_malloc .mm.c:[0-9]+.: if"; "p")'
}

in_new_folder a_file_or_its_folder_is_evaluated_and_named
in_new_folder its_own_mm_h_is_used
in_new_folder hidden_files_in_a_zip_are_ignored
in_new_folder a_failed_build_reports_its_errors
in_new_folder code_that_gcc_12_only_warns_about_builds
in_new_folder it_runs_in_an_empty_folder_with_no_input
in_new_folder a_killed_driver_leaves_no_process_or_folder
in_new_folder the_word_size_is_found
in_new_folder the_word_size_with_fewer_failures_is_reported
in_new_folder without_32_bits_a_failure_says_what_to_install
in_new_folder state_that_mm_init_does_not_reset_gets_a_warning
in_new_folder each_allocator_gets_a_row_in_order
in_new_folder two_versions_are_shown_side_by_side
in_new_folder the_budget_ends_a_slow_allocator
in_new_folder a_correct_file_is_optimised_once
in_new_folder each_call_that_manages_memory_is_named
in_new_folder copying_from_the_wrong_block_is_caught
in_new_folder mdriver_32_passes_back_all_its_results
