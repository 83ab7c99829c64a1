# mmrun, as its user sees it. The Makefile sets MMRUN in the builds that can run it.
. tests/lib.sh
[ -n "$MMRUN" ] || {
    echo "skip mmrun: needs glibc 2.35 or later, and no sanitizer or emulator"
    exit
}
ABORTED=134
mdriver=$(cd "$BUILD" && pwd)/mdriver
# shellcheck disable=SC3045 # every shell on Linux has it
ulimit -c 0

# compile NAME SOURCE [FLAG...]: builds a program of tests/programs as a student would, once.
compile() {
    program="$tmp/my programs; \$(exit)/$1" source=tests/programs/$2 compiler="$CC -std=c11"
    shift 2
    case $source in *.cpp) needs c++ && compiler='c++ -std=c++17 -fsized-deallocation' ;; esac
    mkdir -p "${program%/*}"
    [ -e "$program" ] || $compiler ${BITS:+-m$BITS} -D_GNU_SOURCE -g -w -fno-builtin -pthread \
        -rdynamic "$@" "$source" -o "$program"
}
misuse() { compile misuse misuse.c; }
proper() { compile proper proper.c; }
operators() { compile operators operators.cpp; }

# run STATUS ARG...: mmrun with these arguments ends with that status.
run() {
    status=$1
    shift
    exits "$status" "$MMRUN" "$@"
}

# place COMMENT: a pattern for the line of the last program compiled that ends with this comment.
place() { echo "\\(.*/${source##*/}:$(grep -n "// $1\$" "$source" | cut -d: -f1)\\)\$"; }

needs_system_word_size() {
    [ "${BITS:-$(getconf LONG_BIT)}" = "$(getconf LONG_BIT)" ] ||
        skip "the system's programs have another word size"
}

# ---- Proper programs run as they would without it.

runs_cleanly() {
    proper
    run 0 -- "$program" "$1"
    lacks err .
}
check runs_cleanly every_function
check runs_cleanly impossible_requests

same_as_plain() {
    exits 0 "$@"
    cat "$tmp/out" "$tmp/err" >"$tmp/plain"
    has plain .
    run 0 -- "$@"
    cat "$tmp/out" "$tmp/err" | cmp - "$tmp/plain"
}

scenario_is_unchanged() {
    $1
    same_as_plain "$program" "$2"
}
own_operators() { compile own_operators operators.cpp -DOWN_OPERATORS; }
check scenario_is_unchanged proper threads_and_forks
check scenario_is_unchanged operators every_operator
check scenario_is_unchanged operators run_out_of_memory
check scenario_is_unchanged own_operators every_operator

plugin_of_a_c_program_can_throw() {
    compile plugin operators.cpp -shared -fPIC
    plugin=$program
    proper
    same_as_plain "$program" load_plugin "$plugin" run_out_of_memory
}
check plugin_of_a_c_program_can_throw

# shellcheck disable=SC2016 # the variables are perl's
tool_is_unchanged() {
    needs "$1"
    needs_system_word_size
    case $1 in
    sqlite3) set -- sqlite3 :memory: 'SELECT group_concat(hex(value)) FROM generate_series(1, 9999)' ;;
    python3) set -- python3 -c 'import json, os; print(json.dumps([*range(9999)]), os.system("ls"))' ;;
    perl) set -- perl -e '$h{$_ x 3}++ for 1..9999; print sort(keys %h), `ls`' ;;
    git) set -- git grep --no-index --threads=2 -n mem_ -- '*.h' ;;
    gcc) set -- gcc -O2 -S -o - mm.c ;;
    esac
    same_as_plain "$@"
}
for tool in sqlite3 python3 perl git gcc; do
    check tool_is_unchanged $tool
done

input_and_status_pass_through() {
    needs_system_word_size
    echo 'echo hello; echo aside >&2; exit 42' | run 42 sh -s
    has out '^hello$'
    has err '^aside$'
}
check input_and_status_pass_through

signals_pass_through() {
    needs_system_word_size
    mkfifo "$tmp/ready"
    # shellcheck disable=SC2016
    "$MMRUN" -- sh -c 'trap "exit 7" USR1; : >"$0"; while :; do :; done' "$tmp/ready" &
    cat "$tmp/ready"
    kill -USR1 $!
    exits 7 wait $!
}
check signals_pass_through

# ---- Misuse.

# stops MESSAGE SIZE SCENARIO [ARG...]: an empty SIZE means that no block is to blame.
stops() {
    message=$1 size=$2
    shift 2
    misuse
    run $ABORTED -- "$program" "$@"
    has err "^mmrun: misuse: $message"
    if [ -z "$size" ]; then
        lacks err 'the block has'
    else
        has err "^  the block has $size bytes?, "
        needs addr2line
        has err "allocated in make_block $(place 'the site')"
    fi
}
check stops 'free of a block that is already freed' 24 free_twice
check stops 'free of a block that is already freed' 24 free_twice_much_later
check stops 'free of a block that is already freed' 24 free_after_realloc_moved
check stops 'realloc of a block that is already freed' 24 realloc_freed
check stops 'malloc_usable_size of a block that is already freed' 24 measure_freed
for into in 1 16 32 100; do
    check stops "free of a pointer that was moved $into bytes? into a block" 100 free_moved $into
done
check stops 'realloc of a pointer that was moved 16 bytes into a block' 100 realloc_moved
check stops 'free of a pointer that is not from the heap' '' free_argument text
check stops 'realloc of a pointer that is not from the heap' '' realloc_argument text
check stops 'free of a pointer that is in the heap but in no live block' '' free_moved_and_freed
for size in 0 1 8 13 32 100000; do
    check stops 'write after the end of a block, found at free' $size damage_then_free $size $size
done
check stops 'write after the end of a block, found at free' 8 damage_then_free 8 15
check stops 'write before the start of a block, found at free' 8 damage_then_free 8 -1
check stops 'write before the start of a block, found at free' 8 damage_then_free 8 -8
check stops 'write after the end of a block, found at realloc' 5 damage_then_realloc 5 5
check stops 'write after the end of a block, found at exit' 32 damage_then_exit 32 32
check stops 'write before the start of a block, found at exit' 5 damage_then_exit 5 -1
check stops 'write after the end of a block, found at exit' 5 damage_then_quit 5 5
check stops 'free_sized with the wrong size: 23' 24 free_with_wrong_size
check stops 'free of a block that is already freed' 24 close_all_but_stderr

report_survives_closed_stderr() {
    stops 'free of a block that is already freed' 24 close_stderr "$tmp/data"
    lacks data .
}
check report_survives_closed_stderr

report_names_the_faulty_call() {
    stops 'free of a block that is already freed' 24 free_twice
    has err "found in free_twice $(place 'the second free')"
}
check report_names_the_faulty_call

report_at_exit_keeps_the_output() {
    stops 'write after the end' 5 damage_then_exit 5 5
    has out '^output so far$'
}
check report_at_exit_keeps_the_output

children_are_checked() {
    misuse
    run 0 -- "$program" damage_in_child 5 5
    has err 'write after the end of a block'
    needs_system_word_size
    # shellcheck disable=SC2016
    run $ABORTED -- sh -c '"$0" free_twice 2>&-; exit $?' "$program"
    has err 'already freed'
}
check children_are_checked

aligned_sized_free_is_checked() {
    misuse
    run $ABORTED -- "$program" free_aligned_with_wrong_size
    has err 'free_aligned_sized with the wrong size: 64$'
}
check aligned_sized_free_is_checked

site_of_a_copy_is_in_the_program() {
    needs addr2line
    misuse
    run $ABORTED -- "$program" overrun_copy
    has err "allocated in overrun_copy $(place "strdup's site")"
    run $ABORTED -- "$program" overrun_copy start
    has err "allocated in overrun_copy $(place "strndup's site")"
}
check site_of_a_copy_is_in_the_program

sized_delete_is_checked() {
    needs addr2line
    operators
    run $ABORTED -- "$program" delete_through_base
    has err 'delete with the wrong size: 8$'
    has err 'the block has 40 bytes'
    has err "allocated in delete_through_base $(place 'the site')"
}
check sized_delete_is_checked

site_without_debug_information() {
    needs addr2line
    compile fixed_address misuse.c -g0 -no-pie
    run $ABORTED -- "$program" free_twice
    has err 'allocated in make_block \(.*/fixed_address\+0x[0-9a-f]+\)$'
}
check site_without_debug_information

site_without_binutils() {
    misuse
    exits $ABORTED env PATH=/nowhere "$MMRUN" -- "$program" free_twice
    has err 'allocated in \?\? \(.*/misuse\+0x[0-9a-f]+\)$'
}
check site_without_binutils

# ---- --leaks

leaks_are_listed_largest_first() {
    needs addr2line
    proper
    run 0 --leaks -- "$program" leak_some
    grep -E 'bytes|leak_some' "$tmp/err" | tr '\n' '|' | sed 's/([^|]*\//(\//g' >"$tmp/list"
    line() { echo " +from leak_some $(place "$1" | sed 's/\.\*//; s/\$$//')\\|"; }
    has list "^mmrun: proper: never freed: 5103 bytes in 5 blocks\\|\
  5000 bytes in 1 block\\|$(line 'the large leak')\
  96 bytes in 3 blocks\\|$(line 'the small leak')\
  7 bytes in 1 block\\|$(line 'the leak through libc')\
mmrun: proper: still held by the runtime: 0 bytes in 0 blocks\\|\$"
}
check leaks_are_listed_largest_first

runtime_is_no_leak() {
    $1
    run 0 --leaks -- "$program" "$2"
    has err ': no leaks$'
    has err ': still held by the runtime: [1-9][0-9]* bytes in [0-9]+ blocks?$'
    counts out . 1
}
check runtime_is_no_leak proper leak_nothing
check runtime_is_no_leak operators every_operator

runtime_hooks_are_run() {
    operators
    run 0 --leaks -- "$program" run_out_of_memory
    has err 'still held by the runtime: 0 bytes in 0 blocks$'
}
check runtime_hooks_are_run

# ---- --limit

# heap_holds LEAST MOST KIB [OPTION...]: that many blocks of this size fit.
heap_holds() {
    least=$1 most=$2 size=$3
    shift 3
    proper
    run 0 "$@" -- "$program" fill_heap "$size"
    [ "$(cat "$tmp/out")" -ge "$least" ]
    [ "$(cat "$tmp/out")" -le "$most" ]
}
check heap_holds 30 34 30 --limit 1M
check heap_holds 7 8 30 --limit=262144

default_heap_is_the_largest() {
    case ${BITS:-$(getconf LONG_BIT)} in
    32) heap_holds 15 16 64000 ;;
    *) heap_holds 63 65 64000 ;;
    esac
}
check default_heap_is_the_largest

heap_that_cannot_be_reserved() {
    proper
    # shellcheck disable=SC3045
    ulimit -v 500000
    run 125 -- "$program" known_calls
    has err 'cannot reserve a heap .* try a lower --limit'
    run 0 --limit 1M -- "$program" known_calls
}
check heap_that_cannot_be_reserved

# ---- --record

trace="$tmp/my trace.rep"

# The header's counts are true, ids are dense, only live blocks are used, and no size is 0.
trace_is_classic() {
    awk 'NR <= 4 { header[NR] = $1; next }
        NF == 0 { next }
        $1 == "a" ? $2 != ids++ : !live[$2] { wrong = 1 }
        $1 == "f" ? NF != 2 : (NF != 3 || $3 < 1) { wrong = 1 }
        { live[$2] = $1 != "f"; requests++ }
        END { exit wrong || header[1] < 4 || header[2] != ids || header[3] != requests }' "$trace"
    "$mdriver" "$trace"
}

# records SCENARIO REQUESTS
records() {
    proper
    cd "$tmp"
    run 0 --record "${trace##*/}" -- "$program" "$1"
    trace_is_classic
    [ "$(sed 1,4d "$trace" | tr '\n' ,)" = "$2" ] || fail "$(cat "$trace")"
}
check records known_calls 'a 0 11,a 1 1,r 0 5000,f 1,a 2 12,f 0,'
check records calls_around_children 'a 0 11,a 1 1,r 0 5000,f 1,a 2 12,f 0,'
check records calls_then_exec 'a 0 4242,f 0,a 1 11,a 2 1,r 1 5000,f 2,a 3 12,f 1,'

records_threads() {
    proper
    run 0 --record "$trace" -- "$program" threads_and_forks
    trace_is_classic
    counts "${trace##*/}" '^r' 80000
}
check records_threads

crash_leaves_the_calls_so_far() {
    proper
    run $((128 + $1)) --record "$trace" -- "$program" calls_then_signal "$1"
    trace_is_classic
    counts "${trace##*/}" '^[af]' 10000
}
check crash_leaves_the_calls_so_far 9
check crash_leaves_the_calls_so_far 11

failed_write_is_an_error() {
    proper
    ulimit -f 100
    run 125 --record "$trace" -- "$program" calls_then_signal 0
    has err 'cannot write .*my trace.rep: File too large$'
    trace_is_classic
}
check failed_write_is_an_error

# ---- What it refuses.

refuses() {
    status=$1 message=$2
    shift 2
    run "$status" "$@"
    has err "$message"
    lacks out .
}
check refuses 125 'no program given' --leaks
check refuses 125 'try mmrun --help' --no-such-option true
for limit in '' 0 -1 12X 5G 99999999999999999999; do
    check refuses 125 "limit takes a size .* not '$limit'" --limit "$limit" true
done
check refuses 127 'no-such-program: No such file' no-such-program
check refuses 126 'mm.c: Permission denied' ./mm.c

trace_must_be_writable() {
    proper
    refuses 125 'cannot write /dev/full: .* regular file' --record /dev/full "$program" known_calls
    refuses 125 'cannot write .*: No such file' --record "$tmp/no/trace" "$program" known_calls
}
check trace_must_be_writable

# Before the program runs, and before an old trace is overwritten.
cannot_check() {
    echo precious >"$tmp/old.rep"
    refuses 125 "cannot check .*: $1" --leaks --record "$tmp/old.rep" -- "$2"
    lacks err 'no leaks'
    has old.rep '^precious$'
}

static_program() { compile static own_malloc.c -static -Dmalloc=unused; }

static_program_is_refused() {
    static_program
    cannot_check 'it is statically linked' "$program"
    ln -s "$program" "$tmp/interpreter"
    echo "#! $tmp/interpreter -x" >"$tmp/script"
    chmod +x "$tmp/script"
    cannot_check 'it is statically linked' "$tmp/script"
}
check static_program_is_refused

static_child_is_named() {
    static_program
    static=$program
    proper
    run 0 -- "$program" start_in_every_way "$static"
    counts err 'cannot check .*/static: it is statically linked$' 4
}
check static_child_is_named

setuid_program_is_refused() {
    proper
    cp "$program" "$tmp/setuid"
    chmod u+s "$tmp/setuid"
    cannot_check 'it is setuid' "$tmp/setuid"
}
check setuid_program_is_refused

# foreign_program_is_refused OFFSET MESSAGE: with that byte of its ELF header changed.
foreign_program_is_refused() {
    proper
    cp "$program" "$tmp/foreign"
    echo | dd of="$tmp/foreign" bs=1 seek="$1" conv=notrunc
    cannot_check "$2" "$tmp/foreign"
}
check foreign_program_is_refused 4 'its word size is not'
check foreign_program_is_refused 18 'it is built for another processor'

own_malloc_is_refused() {
    compile own_malloc own_malloc.c
    refuses 125 'it has a malloc of its own' "$program"
}
check own_malloc_is_refused

help_agrees_with_the_manual() {
    run 0 --version
    has out '^mmrun [0-9]+\.[0-9]+\.[0-9]+$'
    run 0 --help
    grep -Eo -- '--[a-z]+' "$tmp/out" | sort -u >"$tmp/options"
    grep '^| `-' docs/mmrun.md | cut -d'|' -f2 | grep -Eo -- '--[a-z]+' | sort | diff - "$tmp/options"
}
check help_agrees_with_the_manual

# ---- Another allocator.

students_allocator_serves_the_heap() {
    make -s BUILD="$tmp/build" MM=tests/programs/bump_mm.c CFLAGS=-O0 "$tmp/build/bin/mmrun"
    MMRUN=$tmp/build/bin/mmrun
    proper
    run 0 -- "$program" known_calls
    has out '^mm_malloc\([0-9]+\)$'
    run 125 -- "$program" calls_then_exec
    has err 'mm.c returned .*, which is misaligned'
    refuses 125 'mm_init failed on a heap of 4 bytes' --limit 4 -- "$program" known_calls
    export NEVER_FREE=1
    run 125 -- "$program" known_calls
    has err "bump_mm.c:[0-9]+: .*mm_free.*: assertion 'ptr != NULL.*' failed"
}
check students_allocator_serves_the_heap
