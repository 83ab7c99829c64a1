# What mmrun does both with its guard and under --plain.
. tests/programs/lib.sh

# ---- Correct programs behave as they do without mmrun.

runs_cleanly() {
    correct
    run 0 -- "$program" "$1"
    lacks err .
}
check_both runs_cleanly every_function
check_both runs_cleanly impossible_requests

same_as_without_mmrun() {
    exits 0 "$@"
    cat "$tmp/out" "$tmp/err" >"$tmp/alone"
    has alone .
    run 0 -- "$@"
    cat "$tmp/out" "$tmp/err" | cmp - "$tmp/alone"
}

scenario_is_unchanged() {
    $1
    same_as_without_mmrun "$program" "$2"
}
own_operators() { compile own_operators operators.cpp -DOWN_OPERATORS; }
check_both scenario_is_unchanged correct threads_and_forks
check_both scenario_is_unchanged operators every_operator
check_both scenario_is_unchanged operators run_out_of_memory
check_both scenario_is_unchanged own_operators every_operator

plugin_of_a_c_program_can_throw() {
    compile plugin operators.cpp -shared -fPIC
    plugin=$program
    correct
    same_as_without_mmrun "$program" load_plugin "$plugin" run_out_of_memory
}
check_both plugin_of_a_c_program_can_throw

# shellcheck disable=SC2016 # the variables are perl's
tool_is_unchanged() {
    needs "$1"
    needs_system_word_size
    case $1 in
    sqlite3) set -- sqlite3 :memory: \
        'SELECT group_concat(hex(value)) FROM generate_series(1, 9999)' ;;
    python3) set -- python3 -c \
        'import json, os; print(json.dumps([*range(9999)]), os.system("ls"))' ;;
    perl) set -- perl -e '$h{$_ x 3}++ for 1..9999; print sort(keys %h), `ls`' ;;
    git) set -- git grep --no-index --threads=2 -n mem_ -- '*.h' ;;
    gcc) set -- gcc -O2 -S -o - memlib.c ;;
    esac
    same_as_without_mmrun "$@"
}
for tool in sqlite3 python3 perl git gcc; do
    check_both tool_is_unchanged $tool
done

input_and_status_pass_through() {
    needs_system_word_size
    echo 'echo hello; echo aside >&2; exit 42' | run 42 sh -s
    has out '^hello$'
    has err '^aside$'
}
check_both input_and_status_pass_through

signals_pass_through() {
    needs_system_word_size
    run 0 -- true # fail early if mmrun cannot start, or the read below would block
    rm -f "$tmp/ready"
    mkfifo "$tmp/ready"
    # shellcheck disable=SC2016
    "$MMRUN" ${mode:+"$mode"} -- \
        sh -c 'trap "exit 7" USR1; : >"$0"; while :; do :; done' "$tmp/ready" &
    cat "$tmp/ready"
    kill -USR1 $!
    exits 7 wait $!
}
check_both signals_pass_through

inner_mmrun_replaces_outer() {
    misuse
    LD_PRELOAD='libm.so.6 libdl.so.2' run $ABORTED -- "$MMRUN" -- "$program" free_twice
    has err 'already freed'
    needs_system_word_size
    LD_PRELOAD='libm.so.6 libdl.so.2' run 0 -- "$MMRUN" -- printenv LD_PRELOAD
    has out '^[^:]*libmmrun.so:libm.so.6:libdl.so.2$'
}
check plain inner_mmrun_replaces_outer

# ---- Other allocators in the process.

no_block_reaches_libc() {
    library plugin
    compile host host.c
    run 0 -- "$program" "$1" "$library"
    lacks err .
}
check_both no_block_reaches_libc exchange_with_deepbind_plugin
check_both no_block_reaches_libc exchange_with_libc

libc_symbols_are_redirected() {
    compile host host.c
    run 0 -- "$program" libc_symbols_are_redirected "$@"
}
check_both libc_symbols_are_redirected mallinfo mallinfo2 malloc_info malloc_stats malloc_trim
check_both libc_symbols_are_redirected popen __register_atfork

linked_allocator_runs_or_is_refused() {
    library other_malloc -DOWN_MALLOC
    compile other_malloc_host host.c "$library"
    run 0 -- "$program" use_only_malloc
    refuses 125 'free was called with .*/other_malloc.so defines its own malloc' \
        "$program" look_up_entry_point
    compile other_malloc_caller host.c "$library" -DCALL_ENTRY_POINT
    refuses 125 'it uses make from .*/other_malloc.so, a library that defines its own malloc' \
        "$program" call_entry_point
}
check_both linked_allocator_runs_or_is_refused

library_operators_are_used() {
    compile operators.so operators.cpp -shared -fPIC -DOWN_OPERATORS -Wl,-z,now,--hash-style=sysv
    library=$program
    correct
    run 0 -- "$program" load_plugin "$library" own_operators_are_used
    compile operators_host operators.cpp "$library"
    run 0 -- "$program" own_operators_are_used
    run 0 -- "$program" every_operator
}
check_both library_operators_are_used

# ---- Memory.

memory_check() {
    compile memory memory.c
    run 0 -- "$program" "$@"
}
check_both memory_check untouched 1 700000
check_both memory_check untouched 1000 1000
check_both memory_check untouched 2000 120
check_both memory_check untouched_after_realloc
check_both memory_check freed_memory_is_returned 256
check_both memory_check freed_memory_is_returned 65536
check_both memory_check freed_is_reused
check_both memory_check threshold_rises
check_both memory_check sizes_of_all_kinds
check_both memory_check statistics

malloc_info_describes_the_heap_in_use() {
    memory_check print_malloc_info
    read -r heap free large <"$tmp/err"
    counts out "^<system type=.current. size=.$heap./>$" 2
    counts out "^<total type=.rest. count=.0. size=.$free./>$" 2
    has out "^<total type=.mmap. count=.1. size=.$large./>$"
}
check_both malloc_info_describes_the_heap_in_use

memory_check_if_native() {
    grep -q mm_aligned_alloc mm.c || skip "needs a native mm.c"
    memory_check "$@"
}
check plain memory_check_if_native small_blocks_make_room_for_large_ones
check plain memory_check_if_native small_blocks_are_trimmed

resident_size_is_at_most_a_quarter_above_glibcs() {
    compile memory memory.c
    exits 0 "$program" unused_buffers "$@"
    glibc=$(cat "$tmp/out")
    memory_check unused_buffers "$@"
    [ "$(cat "$tmp/out")" -le $((glibc * 5 / 4)) ] || fail "$(cat "$tmp/out") bytes, and $glibc on glibc"
}
check plain resident_size_is_at_most_a_quarter_above_glibcs 2000 8 0
check plain resident_size_is_at_most_a_quarter_above_glibcs 3000 100 0
check plain resident_size_is_at_most_a_quarter_above_glibcs 500 32 200

memory_check_if_64_bit() {
    needs_64_bits
    [ "$1" != heap_past_4_gib ] || grep -q mm_aligned_alloc mm.c || skip "needs a native mm.c"
    memory_check "$@"
}
check_both memory_check_if_64_bit block_past_4_gib
check_both memory_check_if_64_bit heap_past_4_gib

# blocks_that_fit LEAST MOST KIB [OPTION...]: between LEAST and MOST blocks of KIB KiB fit.
blocks_that_fit() {
    least=$1 most=$2 size=$3
    shift 3
    correct
    run 0 "$@" -- "$program" fill_heap "$size"
    [ "$(cat "$tmp/out")" -ge "$least" ]
    [ "$(cat "$tmp/out")" -le "$most" ]
}
check_both blocks_that_fit 30 34 30 --limit 1M
check_both blocks_that_fit 7 8 30 --limit=262144
check_both blocks_that_fit 9 10 1000 --limit 10M

address_space_is_used() {
    correct
    compile memory memory.c
    # shellcheck disable=SC3045
    ulimit -v 400000
    run 0 -- "$program" room_for_a_mapping
    blocks_that_fit 370 400 1000
    blocks_that_fit 3000 4000 100
}
check_both address_space_is_used
