# With a handout, the grade follows the course's settings, or else there is no grade.
. tests/handouts.sh

# A classic handout with a memlib.c. Unless a test changes it, a correct allocator gets 84.
handout_with_memlib() {
    classic_handout
    with_memlib
}

# solution 'IN-INIT' 'IN-MALLOC' ['GLOBALS']: writes lab/mm.c, the bump allocator with those statements.
solution() {
    {
        printf '#include <%s.h>\n' stdlib unistd
        echo "size_t mem_heapsize(void); $3"
        init=$1 malloc=$2 awk '/^    return 0;/ { print ENVIRON["init"] } /if \(size > INT_MAX/ { print ENVIRON["malloc"] } 1' \
            "$project/examples/bump.c"
    } >lab/mm.c
}

# is_latent PATTERN: lab must pass with its usual score and that latent bug, and fail with --strict.
is_latent() {
    evaluate 0 --json -g lab
    json '.status == "passed" and .perf_index == 84 and .error == null and .traces[0].error == null'
    json "(.latent | test(\"^LATENT BUG .trace 0, line [0-9]+.: .*$1.*driver would miss.*gdb\"; \"p\")) and .latent == .traces[0].latent"
    has err '^perfidx:84$'
    counts err 'driver would miss' 1
    lacks err '^ERROR'
    evaluate 1 --strict --json lab
    json ".status == \"failed\" and .perf_index == 0 and .latent == null and (.error | test(\"^ERROR .*$1\"))"
}

a_write_past_the_break_is_latent() {
    handout_with_memlib
    solution '' '((char *)mem_sbrk(0))[200] = 1;'
    is_latent 'wrote outside the heap'
    has err '^        in mm_malloc \(mm.c:'
    evaluate 0 --csv lab lab
    has out ',rules,error,latent,'
    counts out ',passed,.*,84,,,"LATENT BUG [^"]*",,$' 2
    evaluate 0 lab lab
    counts out '^    LATENT BUG' 2
    evaluate 1 lab/mm.c --heap 1K
    rm lab/memlib.c
    evaluate 1 --json lab
    json '.status == "failed" and .perf_index == null'
    has err 'no grade for lab/mm.c, because the handout has no usable memlib.c'
    evaluate 1 --json --strict lab
    json '.perf_index == 0'
}

relying_on_a_zeroed_heap_is_latent() {
    handout_with_memlib
    solution '' 'if (((char *)mem_heap_lo())[900] != 0) abort();'
    is_latent SIGABRT
}

a_fault_after_many_replays_is_latent() {
    handout_with_memlib
    solution 'if (++inits > 60) abort();' '' 'static int inits;'
    is_latent SIGABRT
}

a_correct_allocator_has_no_latent_bug() {
    handout_with_memlib
    solution '' ''
    evaluate 0 --strict --json lab
    json '.perf_index == 84 and .latent == null and has("latent")'
}

payloads_hold_the_ids_low_byte() {
    handout_with_memlib
    printf 'a 300 8\na 1 8\n' >lab/traces/a.rep
    solution '' 'if (size == 8 && mem_heapsize() == 16 && !seen++) printf("holds %d\n", ((char *)mem_heap_lo())[15]);' 'static int seen;'
    evaluate 0 lab
    counts out '^holds 44$' 1
}

damage_fails_although_the_course_misses_it() {
    handout_with_memlib
    printf 'a 1 8\na 2 8\nf 1\n' >lab/traces/a.rep
    solution '' 'if (size == 8 && mem_heapsize() == 16) ((char *)mem_heap_lo())[8] ^= 1;'
    evaluate 1 lab
    has out "^ERROR .*line 2.*overwrote byte 0 of block 1"
    has out 'driver does not check for this'
    printf 'a 0 8\nr 0 16\n' >lab/traces/a.rep # the course fills block 0 with zeros
    solution '' ''
    sed 's/memcpy(moved, ptr,/memset(moved, 0,/' lab/mm.c >edited && mv edited lab/mm.c
    evaluate 1 lab
    has out 'did not preserve'
    has out 'driver does not check for this'
    printf 'a 1 8\nr 1 16\n' >lab/traces/a.rep
    evaluate 1 lab
    lacks out 'does not check'
}

the_traces_share_one_process_in_order() {
    handout_with_memlib
    solution '' 'if (size == 16) seen = 1; if (size == 112 && seen) mem_sbrk(40);' 'static int seen;'
    evaluate 0 --json lab
    json '[.traces[].heap_bytes] == [24, 56, 160]'
    solution '' 'if (size == 16) seen = 1; if (size == 48 && seen) abort();' 'static int seen;'
    evaluate 1 --json lab
    json '[.traces[].valid] == [true, false, true] and (.error | test("SIGABRT.*only when the traces ran as in the course"; "p"))'
    lacks err gdb
}

utilization_is_measured_in_the_second_pass() {
    handout_with_memlib
    solution 'if (inits++ == 0) mem_sbrk(64);' '' 'static int inits;'
    evaluate 0 --json lab
    json '.traces[0].heap_bytes == 24'
    lacks err 'different results'
}

a_trace_from_outside_the_course_gets_a_larger_heap() {
    handout_with_memlib
    solution '' ''
    printf 'a 0 500\nr 0 600\n' >big.rep
    evaluate 0 --json lab big.rep
    json '.traces[0].heap_bytes == 1120'
}

# The handout's mem_sbrk uses a millisecond of CPU time, on any machine.
the_time_includes_the_courses_mem_sbrk() {
    classic_handout
    with_memlib '#include <time.h>' "#define ON_SBRK $(busy_for 1)"
    solution '' ''
    evaluate 0 --json lab
    json 'all(.traces[]; .seconds > 0.9e-3)'
}

# The handout's mem_sbrk sleeps for 20 milliseconds.
waiting_is_not_counted_as_time() {
    classic_handout
    with_memlib '#include <unistd.h>' '#define ON_SBRK usleep(20000)'
    solution '' ''
    evaluate 0 --json lab lab/traces/a.rep
    json '.traces[0].seconds < 0.01'
}

a_call_that_blocks_is_ended_by_the_wall_clock() {
    bump_that 'pause();' >mm.c
    evaluate 1 --csv --timeout 0.05 mm.c mm.c "$sample"
    counts out 'within 0.5 s, and used little CPU time' 2
}

a_newer_lab_has_a_new_heap_for_each_trace_and_requires_null_from_realloc_0() {
    needs_64_bits
    handout int size_t '*mem_sbrk(long)' 'ALIGNMENT 8' 'MAX_HEAP 4096' 'UTIL_WEIGHT .60' \
        'MIN_SPACE 0.70' 'MAX_SPACE 0.90' 'MIN_SPEED 1E0' 'MAX_SPEED 2E0'
    with_memlib '#define INIT_ARGUMENT _Bool sparse' '#define INCREMENT long'
    solution '' 'if (size == 112 && ((char *)mem_heap_lo())[0] == 48) abort();'
    printf 'a 1 8\n' >>lab/traces/a.rep # beyond the header's count
    evaluate 0 --json lab
    json '.perf_index == 59 and .latent == null and .traces[0].requests == 2'
    lacks err 'warning|no memlib'
    printf '1\n1\n2\n16\na 0 16\nr 0 0\n' >lab/traces/a.rep
    sed 's/size != 0 ? mm_malloc(size) : NULL/mm_malloc(size)/' lab/mm.c >edited && mv edited lab/mm.c
    evaluate 1 lab
    has out '^ERROR .*mm_realloc\(block 0, 0\) did not return NULL'
    cp lab/mm.c lone.c
    evaluate 0 lone.c lab/traces/a.rep
}

the_threshold_and_the_scale_come_from_the_course() {
    needs_64_bits
    handout int size_t '*mem_sbrk(int)' 'ALIGNMENT 8' 'MAX_HEAP 4096' 'UTIL_WEIGHT .60' \
        'MIN_SPACE 0.70' 'MAX_SPACE 0.90' 'MIN_SPEED 1E0' 'MAX_SPEED 2E0' 'PERF_THRESHHOLD 58.0'
    allocator >lab/mm.c
    evaluate 0 -g lab
    has out '^perfidx:59$'
    printf '/* "Perf index /50" */ char *line = "Perf index = %%.0f/80";\n' >lab/mdriver.c
    evaluate 0 -g lab
    has out '^Perf index = 15 \(util\) \+ 32 \(thru\) = 0/80$' # 47 is below 58
    has out '^perfidx:0$'
}

a_reference_speed_is_never_guessed() {
    needs_64_bits
    ratio_handout '*mem_sbrk(intptr_t)' 'MAX_DENSE_HEAP 4096'
    set_constant MAX_SPEED_RATIO 1e-3
    allocator 'UNIT 16' BOOL_INIT >lab/mm.c
    echo 'Another@1GHz:regular:1' >lab/throughputs.txt
    evaluate 0 --json lab
    json '.status == "passed" and .perf_index == null and .util == 0.625'
    has err '^Utilization earns 30 points, and the speed is [0-9]+ Kops$'
    has err '--reference KOPS'
    lacks err '/100'
    evaluate 0 --csv lab
    has out ',0.6250,[0-9]+,,'
    evaluate 2 -g lab
    lacks out 'perfidx|correct'
    evaluate 0 -g --reference 1 lab
    has out '^perfidx:70$'
    set_constant MIN_SPEED_RATIO 1
    set_constant MAX_SPEED_RATIO 2
    evaluate 0 -g --reference 4000000000 lab
    has out '^perfidx:30$'
    name=$(sed -n 's/^model name[^:]*://p' /proc/cpuinfo | head -n 1 | tr -d ' \t')
    [ -n "$name" ] || skip 'this machine gives no name for its processor'
    printf '%s:checkpoint:1\r\n%s:regular:4000000000\r\n' "$name" "$name" >>lab/throughputs.txt
    evaluate 0 -g lab
    has out '^perfidx:30$'
    has out "of the reference's 4000000000 Kops"
}

speeds_are_averaged_as_in_the_courses_driver() {
    needs_64_bits
    ratio_handout '*mem_sbrk(intptr_t)' 'MAX_DENSE_HEAP 4096'
    allocator 'UNIT 16' BOOL_INIT >lab/mm.c
    { printf '3\n50\n50\n800\n' && seq 0 49 | sed 's/.*/a & 16/'; } >lab/traces/c.rep
    speeds='[.traces[0, 2] | .requests / .seconds / 1e3]'
    echo 'double secs; /* tput_harm */' >lab/mdriver.c
    evaluate 0 --json lab
    json '.kops * 1e3 * (.traces[0].seconds + .traces[2].seconds) - 52 | fabs < 1e-6'
    echo 'double tput_harm;' >lab/mdriver.c
    evaluate 0 --json lab
    json ".kops * ($speeds | map(1 / .) | add) - 2 | fabs < 1e-6"
    echo 'double tput_geom;' >lab/mdriver.c
    evaluate 0 --json lab
    json ".kops * .kops / ($speeds | .[0] * .[1]) - 1 | fabs < 1e-6"
}

blocks_above_4_gib_are_checked_at_their_ends() {
    needs_64_bits
    ratio_handout '*mem_sbrk(intptr_t)' 'MAX_HEAP_SIZE (1ull << 36)'
    with_memlib '#include <sys/mman.h>' '#define INCREMENT intptr_t' '#define MAX_HEAP MAX_HEAP_SIZE' \
        '#define NEW_HEAP mmap(0, MAX_HEAP, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)'
    printf '0\n3\n4\n9\na 0 5000000000\na 1 9000000000\na 2 16\nf 1\n' >lab/traces/c.rep
    huge() {
        echo "#include \"mm.h\"
#include \"memlib.h\"
bool mm_init(void) { return 1; } void mm_free(void *p) {} void *mm_realloc(void *p, size_t n) { return 0; }
void *mm_malloc(size_t n) { char *p = mem_sbrk($1); $2; return p; }" >lab/mm.c
    }
    huge n ''
    evaluate 0 --json --reference 1 lab
    json '.traces[2] | .valid and .peak_bytes == 14000000016 and .heap_bytes == 14000000016'
    printf '0\n2\n2\n9\na 0 40000000000\na 1 40000000000\n' >over.rep
    evaluate 2 --reference 1 lab -f over.rep
    has err 'over.rep:6: .*no allocator can run this trace'
    huge '(uint32_t)n' ''
    evaluate 1 lab
    has out '^ERROR \[trace 2, line 5\]: mm_malloc\(5000000000\) .*outside the heap'
    huge n 'if (n == 9000000000) p -= 16'
    evaluate 1 lab
    has out 'line 6.*overlaps block 0'
    huge n 'if (n == 16 && p != mem_heap_lo()) p[-1] = 0'
    evaluate 1 lab
    has out 'overwrote byte 8999999999 of block 1'
}

the_makefile_decides_between_32_and_64_bits() {
    needs_32_bits
    handout_with_memlib
    solution '' 'if (sizeof(void *) == 8) abort();'
    exits 1 "$mdriver" --json lab
    json '.bits == 64 and .perf_index == 0'
    has err 'passes as 32-bit, but this course builds it as 64-bit'
    echo 'CFLAGS = -m32' >>lab/Makefile
    exits 0 "$mdriver" --json lab
    json '.bits == 32 and .perf_index == 84'
    solution '' 'if (sizeof(void *) == 4) abort();'
    exits 1 "$mdriver" lab
    has err 'passes as 64-bit, but this course builds it as 32-bit'
    solution '' 'abort();'
    exits 1 "$mdriver" lab
    lacks err 'passes as'
}

the_makefile_gives_the_standard_and_the_optimisation() {
    handout_with_memlib
    solution 'if (IS_OPTIMISED != OPTIMISED || __STDC_VERSION__ != STANDARD) return -1;' '' '
#ifdef __OPTIMIZE__
#define IS_OPTIMISED 1
#else
#define IS_OPTIMISED 0
#endif'
    cp lab/mm.c plain.c
    expect() { { printf '#define OPTIMISED %s\n#define STANDARD %s\n' "$1" "$2" && cat plain.c; } >lab/mm.c && evaluate 0 lab; }
    expect 0 "$(echo __STDC_VERSION__ | $CC -E -P -)"
    echo 'CFLAGS += -O1 -std=c99' >>lab/Makefile
    expect 1 199901L
}

comments_in_a_handout_change_nothing() {
    handout_with_memlib
    solution '' ''
    for file in mm.h memlib.h config.h memlib.c; do
        echo '/* MDRIVER DRIVER LAB_MAX_HEAP team_t 0x800000000 */' >>lab/$file
    done
    exits 0 "$mdriver" -g lab
    has out '^perfidx:84$'
    lacks err .
    rm lab/config.h
    echo '/* #define ALIGNMENT 16 */' >>lab/memlib.h
    evaluate 0 lab "$sample"
    lacks out handout
}

only_one_line_has_a_score_out_of_100() {
    bump >mm.c
    evaluate 0 -v mm.c "$sample"
    counts out /100 1
    lacks out libc
    evaluate 0 -l mm.c "$sample"
    counts out /100 1
    has out '^Against libc: 42 \(util\)'
}

# gives_no_grade PATTERN COMMAND...: the command must give that error and no grade, both with one
# allocator and with several.
gives_no_grade() {
    cause=$1
    shift
    exits 2 "$@" -g
    has err "$cause"
    lacks out 'perfidx|Perf index'
    exits 2 "$@" --csv "$project/examples/ring.c"
    grep -v '^name,\|ring.c,' "$tmp/out" >"$tmp/row" || true
    [ ! -s "$tmp/out" ] || has row "^[^,]*,not built,,0,0,,,,.*$cause"
}

a_missing_unzip_gives_no_grade() {
    needs zip
    bump >mm.c
    zip -q handin.zip mm.c
    gives_no_grade 'without unzip' env PATH=/nowhere "$mdriver" handin.zip "$sample"
    has out '^handin.zip,'
    needs busybox
    mkdir bin && ln -s "$(command -v busybox)" bin/unzip
    exits 0 env PATH="$PWD/bin:$PATH" "$mdriver" handin.zip "$sample"
}

# in_tmpfs OPTIONS COMMAND...: runs the command with a new tmpfs mounted on $TMPDIR.
in_tmpfs() { unshare -rm sh -c 'mount -t tmpfs -o "$0" none "$TMPDIR" && exec "$@"' "$@"; }

a_bad_temporary_folder_gives_no_grade() {
    needs unshare
    in_tmpfs size=1m true || skip 'this machine does not let us mount a file system'
    bump >mm.c
    gives_no_grade 'cannot run programs in' in_tmpfs noexec "$mdriver" mm.c "$sample"
    gives_no_grade 'No space left' in_tmpfs size=12k "$mdriver" mm.c "$sample"
    exits 0 in_tmpfs noexec "$mdriver" "$sample" # the built-in allocator is not compiled
}

a_failed_mem_init_gives_no_grade() {
    classic_handout
    with_memlib '#define NEW_HEAP NULL'
    solution '' ''
    gives_no_grade 'could not make a heap' "$mdriver" lab
}

a_team_is_needed_where_the_courses_driver_uses_it() {
    classic_handout
    echo 'typedef struct { char *teamname; } team_t; extern team_t team;' >>lab/mm.h
    allocator >lab/mm.c
    echo '#include "mm.h" /* team.teamname */' >lab/mdriver.c
    exits 0 "$mdriver" lab
    echo 'char *name(void) { return team.teamname; }' >>lab/mdriver.c
    exits 1 "$mdriver" --json lab
    json '.status == "not built" and (.error | test("team is not defined"))'
    evaluate 0 lab
    echo 'team_t team = {"one"};' >>lab/mm.c
    exits 0 "$mdriver" lab
}

a_payload_around_a_live_one_fails_although_the_course_misses_it() {
    handout_with_memlib
    printf 'a 0 8\na 1 8\nf 0\na 2 64\n' >lab/traces/a.rep
    solution '' 'if (size == 64) return (char *)mem_sbrk(80) - 24;'
    evaluate 1 lab
    has out '^ERROR .*overlaps block 1'
    has out 'does not check for this'
    printf 'a 0 8\na 1 8\na 2 80\nf 0\na 3 64\n' >lab/traces/a.rep # now it also ends inside block 2
    solution '' 'if (size == 64) return (char *)mem_heap_lo() + 8;'
    evaluate 1 lab
    has out '^ERROR .*overlaps block 2'
    lacks out 'does not check for this'
}

a_trace_that_cannot_fit_the_heap_limit_gives_no_grade() {
    handout_with_memlib
    solution '' ''
    set_constant MAX_HEAP 100
    evaluate 2 -g lab
    has err 'c.rep:5: 112 bytes are live .* limit of 100 bytes'
    lacks out 'perfidx|Perf index'
}

a_classic_driver_may_have_another_highest_score() {
    handout_with_memlib
    solution '' ''
    echo 'const char *line = "Perf index = %.0f/30 + %.0f/20 = %.0f/50";' >lab/mdriver.c
    evaluate 0 lab
    has out '^Perf index = .* = 42/50$'
}

the_makefiles_macros_and_compiler_are_used() {
    needs clang
    [ "$CC$SANITIZE" = cc ] || skip 'needs the default compiler, with no sanitizer'
    handout_with_memlib
    solution '' '' '_Static_assert(CHUNK == 4096 && __clang__, "");'
    printf 'CC = clang\nCFLAGS += -DCHUNK=4096\n' >>lab/Makefile
    evaluate 0 lab
    exits 1 env CC=gcc "$mdriver" lab
}

a_word_size_that_cannot_be_read_gives_no_grade() {
    needs_64_bits
    handout_with_memlib
    solution '' ''
    printf 'ifeq ($(shell getconf LONG_BIT),64)\nCFLAGS += -m32\nendif\n' >>lab/Makefile
    exits 2 "$mdriver" -g lab
    has err 'no grade .*Give --bits'
    evaluate 0 -g lab
    has out '^perfidx:84$'
}

an_unknown_condition_matters_only_if_it_changes_a_setting() {
    handout_with_memlib
    solution '' ''
    mv lab/Makefile base.mk
    with_branch() { printf 'include ../base.mk\nifeq ($(shell id),0)\nelse ifeq ($(shell who),)\n%s\nendif\n%s\n' "$@" >lab/Makefile; }
    with_branch '$(warning -m32 needs a library)' ''
    evaluate 0 -g lab
    has out '^perfidx:84$'
    with_branch 'CFLAGS += -DDEBUG' ''
    evaluate 2 -g lab
    has err 'no grade .*Replace the call'
    with_branch 'N = 32' 'CFLAGS += -m64 -m$(N)'
    exits 2 "$mdriver" -g lab
    has err 'no grade .*Give --bits'
}

a_formatter_in_the_makefile_is_not_the_compiler() {
    needs clang
    [ "$CC$SANITIZE" = cc ] && ! cc --version | grep -q clang || skip 'needs gcc as the default compiler'
    handout_with_memlib
    solution '' '' 'int __clang__;'
    printf 'mm.o: mm.c\n\tclang-format -i mm.c\n\t$(CC) $(CFLAGS) -c mm.c\n' >>lab/Makefile
    evaluate 0 lab
}

a_missing_32_bit_driver_gives_no_grade_in_a_class() {
    [ "$native" = 64 ] || skip 'needs a 64-bit build'
    mkdir alone class
    cp "$mdriver" alone && touch alone/mdriver-32 # an empty file cannot run
    bump_that 'if (sizeof(void *) == 8) abort();' >class/a.c
    bump '_Static_assert(sizeof(void *) == 4, "");' >class/b.c
    exits 1 alone/mdriver --class class --json "$sample"
    json 'map([.status, .perf_index]) == [["failed", null], ["not built", null]]'
    has err 'no grade for a.c, because .*32-bit'
    exits 1 alone/mdriver --class class --json --bits 64 "$sample"
    json '.[0].perf_index == 0'
}

an_array_size_that_gcc_rejects_without_clang() {
    mkdir bin
    printf '#!/bin/sh\nexit 127\n' >bin/clang && chmod +x bin/clang
    needs gcc
    bump 'int count = 4; int heads[count];' >a.c
    exits 1 env PATH="$PWD/bin:$PATH" CC=gcc "$mdriver" --bits "$native" --json a.c "$sample"
    json '.perf_index == 0 and (.error | test("variably modified"))'
    mkdir class && mv a.c class # in a gradebook, the result must not depend on what is installed
    exits 1 env PATH="$PWD/bin:$PATH" CC=gcc "$mdriver" --bits "$native" --json --class class "$sample"
    json '.[0].perf_index == null'
    has err 'no grade .*Install clang'
}

an_error_in_a_header_is_not_a_missing_macro() {
    handout_with_memlib
    solution '' ''
    echo '#error wrong year' >>lab/config.h
    evaluate 2 lab
    has err 'config.h cannot be read'
}

in_new_folder a_payload_around_a_live_one_fails_although_the_course_misses_it
in_new_folder a_trace_that_cannot_fit_the_heap_limit_gives_no_grade
in_new_folder a_classic_driver_may_have_another_highest_score
in_new_folder the_makefiles_macros_and_compiler_are_used
in_new_folder a_word_size_that_cannot_be_read_gives_no_grade
in_new_folder an_unknown_condition_matters_only_if_it_changes_a_setting
in_new_folder a_formatter_in_the_makefile_is_not_the_compiler
in_new_folder a_missing_32_bit_driver_gives_no_grade_in_a_class
in_new_folder an_array_size_that_gcc_rejects_without_clang
in_new_folder an_error_in_a_header_is_not_a_missing_macro
in_new_folder a_write_past_the_break_is_latent
in_new_folder relying_on_a_zeroed_heap_is_latent
in_new_folder a_fault_after_many_replays_is_latent
in_new_folder a_correct_allocator_has_no_latent_bug
in_new_folder payloads_hold_the_ids_low_byte
in_new_folder damage_fails_although_the_course_misses_it
in_new_folder the_traces_share_one_process_in_order
in_new_folder utilization_is_measured_in_the_second_pass
in_new_folder a_trace_from_outside_the_course_gets_a_larger_heap
in_new_folder the_time_includes_the_courses_mem_sbrk
in_new_folder waiting_is_not_counted_as_time
in_new_folder a_call_that_blocks_is_ended_by_the_wall_clock
in_new_folder a_newer_lab_has_a_new_heap_for_each_trace_and_requires_null_from_realloc_0
in_new_folder the_threshold_and_the_scale_come_from_the_course
in_new_folder a_reference_speed_is_never_guessed
in_new_folder speeds_are_averaged_as_in_the_courses_driver
in_new_folder blocks_above_4_gib_are_checked_at_their_ends
in_new_folder the_makefile_decides_between_32_and_64_bits
in_new_folder the_makefile_gives_the_standard_and_the_optimisation
in_new_folder comments_in_a_handout_change_nothing
in_new_folder only_one_line_has_a_score_out_of_100
in_new_folder a_missing_unzip_gives_no_grade
in_new_folder a_bad_temporary_folder_gives_no_grade
in_new_folder a_failed_mem_init_gives_no_grade
in_new_folder a_team_is_needed_where_the_courses_driver_uses_it
