# Tests of each version of the lab: with a small handout, and as a single file with no handout.
. tests/handouts.sh

a_classic_handout_gives_traces_limit_and_score() {
    classic_handout
    allocator >lab/mm.c
    exits 0 "$mdriver" --json lab
    util_is '(2/3 + 6/7 + 14/15) / 3'
    json ".perf_index == 84 and .bits == $native and [.traces[].name] == [\"a.rep\", \"b.rep\", \"c.rep\"]"
    has err '^From the handout in lab: alignment 8, .* 3 traces, -O0'
    has err '^Its score formula: 90% for utilization'
    lacks err warning
    [ ! -e ran ]
    echo 'a 0 500
r 0 600' | tee lab/traces/c.rep >recording.rep
    evaluate 1 lab/mm.c
    has out '^ERROR \[trace 2.* limit is 1024 bytes'
    evaluate 0 lab/mm.c recording.rep
}

the_course_option_overrides_the_headers_beside_a_file() {
    handout int size_t '*mem_sbrk(int)' 'ALIGNMENT 16' 'MAX_HEAP 4096' 'UTIL_WEIGHT .6' 'AVG_LIBC_THRUPUT 1'
    mkdir cheat
    cp lab/*.h cheat
    sed 's/ALIGNMENT 16/ALIGNMENT 8/' lab/config.h >cheat/config.h
    allocator >cheat/mm.c
    { echo '#include "config.h"' && allocator 'UNIT ALIGNMENT' 'READY (MM_ALIGNMENT == 16)'; } >cheat/good.c
    evaluate 0 -t lab/traces cheat
    evaluate 1 --course lab --json cheat cheat/good.c
    json '(.[0].error | test("not aligned to 16 bytes.*--course lab"; "p")) and .[1].status == "passed"'
    counts err '^From the handout' 1
    evaluate 2 --course lab/traces cheat
    has err 'no mm.h in lab/traces'
    sed 's/ALIGNMENT 8/ALIGNMENT 16/' "$project/config.h" >lab/config.h
    evaluate 1 --course lab cheat lab/traces/a.rep
    has out 'not aligned to 16 bytes'
}

a_handouts_makefile_may_ask_for_32_bits() {
    needs_32_bits
    classic_handout
    allocator >lab/mm.c
    printf 'CFLAGS = -O2 \\\n  -m32 # a comment\n' >>lab/Makefile
    exits 0 "$mdriver" --json lab
    json '.bits == 32'
    mkdir alone && cp "$mdriver" alone && touch alone/mdriver-32 # an empty file cannot run
    exits 2 alone/mdriver --json lab
    json '.bits == 64 and .perf_index == null'
    has err 'no grade, since the handout builds with -m32'
    echo 'CFLAGS := -O2' >>lab/Makefile
    exits 0 "$mdriver" --json lab
    json '.bits == 64'
}

there_is_no_grade_without_the_handouts_traces() {
    classic_handout
    allocator >lab/mm.c
    mkdir -p elsewhere copy/traces
    mv lab/traces/* elsewhere
    evaluate 0 -gt elsewhere lab
    has out '^perfidx:84$'
    rm elsewhere/b.rep
    evaluate 2 -gt elsewhere lab
    has err "is missing 1 of the handout's traces.*: b.rep"
    lacks out perfidx
    cp "$mdriver" copy && cp "$sample" copy/traces
    exits 0 copy/mdriver --bits "$native" lab
    has err "not in lab/traces .* not the course's score"
    has out '^Not a grade: 42 \(util\)' # by the default formula
}

the_2014_lab_has_score_ranges_trace_weights_and_a_fixed_heap_address() {
    needs_64_bits
    handout int size_t '*mem_sbrk(int)' 'ALIGNMENT 8' 'MAX_HEAP 4096' 'UTIL_WEIGHT .60' \
        'MIN_SPACE 0.70' 'MAX_SPACE 0.90' 'MIN_SPEED 1E0' 'MAX_SPEED 2E0'
    { print_renaming_macros && allocator "$at_address" && echo 'int heads[2];'; } >lab/mm.c
    exits 0 "$mdriver" --json -v lab
    util_is '(2/3 + 6/7) / 2' # 76.19%, which is 31% of the way from 70% to 90%
    json '.perf_index == 59 and (.rules[0] | test("heads is a global"))'
    has err '^Total +76.2% +4 '
    echo '#define ALT_GRADING' >>lab/config.h
    exits 0 "$mdriver" -g lab
    has out '^perfidx:31$'
    grep -Ev 'MIN_|ALT_' lab/config.h >older.h && mv older.h lab/config.h
    exits 0 "$mdriver" -g lab
    has out '^perfidx:91$' # 60 * 76.19 / 90 + 40
}

memlib_h_may_hold_the_constants() {
    needs_64_bits
    handout int size_t '*mem_sbrk(long)'
    rm lab/config.h
    printf '#define %s\n' 'ALIGNMENT 16' 'MAX_HEAP 4096' >>lab/memlib.h
    allocator 'UNIT 16' 'READY (mem_sbrk(1L << 32) == (void *)-1)' >lab/mm.c
    exits 0 "$mdriver" --json lab
    util_is '(1/2 + 3/4 + 7/8) / 3'
    has err 'alignment 16'
    has err 'It has no score formula, so the default is used'
}

the_2016_lab_is_scored_against_a_reference_and_allows_128_bytes() {
    needs_64_bits
    ratio_handout '*mem_sbrk(intptr_t), *mem_memcpy(void *, const void *, size_t)' 'MAX_DENSE_HEAP 4096'
    { print_renaming_macros && allocator 'UNIT 16' BOOL_INIT 'COPY mem_memcpy' "$at_address" &&
        echo 'char heads[128]; const char table[999] = {1};'; } >lab/mm.c
    exits 0 "$mdriver" --json --reference 1 lab
    util_is '(1/2 + 3/4) / 2'
    json '.perf_index == 70 and .rules == []'
    json '.kops * 1e3 * ([.traces[0, 2].seconds] | add / 2) - 2 | fabs < 1e-6'
    echo 'static char one_more = 1; char *use(void) { return &one_more; }' >>lab/mm.c
    exits 0 "$mdriver" --csv lab
    has out ',lab/mm.c: 129 bytes of writable global data are over the limit of 128,,,,$'
    exits 1 "$mdriver" --rules lab
    counts out . 1
    has out '129 bytes'
    allocator 'UNIT 16' BOOL_INIT 'READY false' >lab/mm.c
    exits 1 "$mdriver" lab
    has out 'mm_init failed'
}

a_const_may_size_an_array_as_in_clang() {
    needs clang
    [ "$CC" != musl-gcc ] || skip 'clang would bring another libc'
    { allocator && echo 'static const int N = 2; char *heads[N];'; } >mm.c
    evaluate 0 mm.c "$sample"
}

penn_state_has_its_own_names_and_a_huge_trace_that_is_not_scored() {
    needs_64_bits
    ratio_handout '*mm_sbrk(intptr_t), *mm_memcpy(void *, const void *, size_t)' 'MAX_HEAP_SIZE (1ull << 40)'
    allocator 'UNIT 16' BOOL_INIT 'SBRK mm_sbrk' 'COPY mm_memcpy' >lab/mm.c
    printf '0\n1\n1\n8589934592\na 0 8589934592\n' >lab/traces/c.rep
    exits 0 "$mdriver" --json --reference 1 lab
    json '.status == "passed" and .perf_index == 70 and [.traces[].valid] == [true, true, null]'
    has err 'c.rep:5: .*does not count in the score, and was not run'
    echo '#define REQ_SPACE 0.63' >>lab/config.h
    exits 0 "$mdriver" -g --reference 1 lab
    has out '^perfidx:0$'
    printf '1\n1\n1\n8589934592\na 0 8589934592\n' >lab/traces/c.rep
    exits 2 "$mdriver" lab
}

washington_needs_no_realloc() {
    classic_handout size_t size_t
    allocator NO_REALLOC >lab/mm.c
    evaluate 0 lab
    evaluate 1 -v lab lab/traces/a.rep "$sample"
    has out '^ERROR \[trace 1, line 7\]: .*has no mm_realloc'
    has out '^ 0 +yes'
}

colorado_has_32_bit_sizes() {
    classic_handout uint32_t
    allocator 'SIZE uint32_t' >lab/mm.c
    evaluate 0 -v lab "$sample"
    has out '^Total +69.4%'
}

virginia_tech_links_its_list_without_assertions() {
    classic_handout
    echo 'int list_size(void);' >lab/list.h
    echo 'int list_size(void) { return 7; }' >lab/list.c
    { printf '#include <assert.h>\n#include "list.h"\nlong heads[99];\n' &&
        allocator 'READY (assert(0), list_size() == 7)'; } >lab/mm.c
    evaluate 0 --json lab
    json '.rules == []'
}

a_lone_file_of_any_version_builds() {
    [ "$native" = 64 ] || at_address='READY 1'
    { print_renaming_macros && echo '#include "contracts.h"' && allocator "$at_address" && echo 'void f(void) { REQUIRES(0); }'; } >2014.c
    allocator 'READY (ALIGNMENT == 16)' >no-config.c
    { print_renaming_macros && allocator BOOL_INIT 'COPY mem_memcpy' \
        'READY (mem_write(mem_sbrk(8), 7, 2), mem_read(mem_heap_lo(), 2) == 7)'; } >2016.c
    allocator BOOL_INIT 'SBRK mm_sbrk' 'COPY mm_memcpy' 'READY (mm_heapsize() == 0)' >penn.c
    allocator 'SIZE uint32_t' >colorado.c
    { allocator && echo 'static int mm_memcpy;'; } >clash.c
    evaluate 0 --csv ./*.c "$sample"
    counts out 'c,passed,' 6
    needs readelf
    echo 'static void *heads[4];' | tee -a 2014.c >>2016.c
    evaluate 1 --rules 2014.c
    evaluate 0 --rules 2016.c
}

# checker DEFINITION: writes mm.c with that checker. The macro `bad` becomes true at the sample's
# third request, which is on line 7.
checker() { { allocator && printf '#include <stdlib.h>\n#define bad (mem_heapsize() > 200)\n%s\n' "$1"; } >mm.c; }

any_checker_is_used() {
    for definition in 'static int mm_check() { return !bad; }' '_Bool mm_checkheap(int line) { return !bad; }' \
        'void mm_checkheap(int verbose) { if (bad || verbose) exit(1); }' \
        'int mm_check(char *a, char *b) { abort(); } static void mm_checkheap(void) { if (bad) abort(); }'; do
        checker "$definition"
        evaluate 1 --check mm.c "$sample"
        has out '^ERROR \[trace 0, line 7\]: mm_check(heap)?, called after'
    done
    has out 'mm_checkheap, called'
}

a_checker_that_crashes_right_after_mm_init_is_not_used() {
    checker 'int mm_check(void) { return *(volatile int *)8; }'
    evaluate 0 --check mm.c "$sample"
    has err 'mm_check crashes, exits or hangs right after mm_init'
    checker 'int mm_check; int mm_checkheap(int);'
    evaluate 2 --check mm.c "$sample"
    has err 'has none'
}

a_file_for_an_unsupported_lab_gets_a_one_line_error() {
    echo 'int mm_init(void) { return !mem_map(4096); } void *mm_malloc(size_t n) { return 0; } void mm_free(void *p) {}' >Utah.c
    printf '#include "allocator.h"\nbool myinit(void *p, size_t n);\n' >Stanford.c
    printf '#include "./allocator_interface.h"\nint my_init();\n' >MIT.c
    for lab in Utah Stanford MIT; do
        evaluate 1 $lab.c "$sample"
        counts err . 1
        has err "for $lab's interface"
    done
}

a_missing_or_bad_constant_in_config_h_is_reported() {
    handout int size_t '*mem_sbrk(int)' 'ALIGNMENT 8' 'MIN_SPEED 1' 'MIN_SPACE 0' 'MAX_SPACE 1' 'UTIL_WEIGHT 1'
    allocator >lab/mm.c
    evaluate 2 lab
    counts err . 1
    has err '^lab/config.h does not define MAX_SPEED, MAX_HEAP'
    printf '#define %s\n' 'MAX_SPEED 2' 'MAX_HEAP 4096' 'ALIGNMENT 12' >>lab/config.h
    evaluate 2 lab
    has err 'ALIGNMENT that is a power of two'
}

# Utilization earns 90 * 0.819 points, and the rest follows from the speeds that the driver reports.
speed_earns_points_by_the_courses_scale() {
    classic_handout
    allocator >lab/mm.c
    sed 's/THRUPUT 1E0/THRUPUT 1E15/' lab/config.h >edited && mv edited lab/config.h
    evaluate 0 --json lab
    json '.perf_index == 74'
    has err '^Perf index = 74 \(util\) \+ 0 \(thru\) = 74/100$'
    allocator 'READY (({ for (volatile int i = 0; i < 100000; i++); 1; }))' >lab/mm.c
    evaluate 0 --json lab
    json '(.util * 90 + 10 * ([1, ([.traces[].others[0].seconds] | add) / ([.traces[].seconds] | add)] | min) |
        round) == .libc_index'
}

in_new_folder a_classic_handout_gives_traces_limit_and_score
in_new_folder the_course_option_overrides_the_headers_beside_a_file
in_new_folder a_handouts_makefile_may_ask_for_32_bits
in_new_folder there_is_no_grade_without_the_handouts_traces
in_new_folder the_2014_lab_has_score_ranges_trace_weights_and_a_fixed_heap_address
in_new_folder memlib_h_may_hold_the_constants
in_new_folder the_2016_lab_is_scored_against_a_reference_and_allows_128_bytes
in_new_folder a_const_may_size_an_array_as_in_clang
in_new_folder penn_state_has_its_own_names_and_a_huge_trace_that_is_not_scored
in_new_folder washington_needs_no_realloc
in_new_folder colorado_has_32_bit_sizes
in_new_folder virginia_tech_links_its_list_without_assertions
in_new_folder a_lone_file_of_any_version_builds
in_new_folder any_checker_is_used
in_new_folder a_checker_that_crashes_right_after_mm_init_is_not_used
in_new_folder a_file_for_an_unsupported_lab_gets_a_one_line_error
in_new_folder a_missing_or_bad_constant_in_config_h_is_reported
in_new_folder speed_earns_points_by_the_courses_scale
