# mmrun's guard and its command line, tested as a user runs them.
. tests/programs/lib.sh

# ---- Misuse.

# stops MESSAGE SIZE SCENARIO [ARG...]: an empty SIZE means that the report names no block.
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
check stops 'free was called with a block that is already freed' 24 free_twice
check stops 'free was called with a block that is already freed' 24 free_twice_much_later
check stops 'free was called with a block that is already freed' 50000000 free_large_twice
check stops 'free was called with a block that is already freed' 24 free_after_realloc_moved
check stops 'realloc was called with a block that is already freed' 24 realloc_freed
check stops 'malloc_usable_size was called with a block that is already freed' \
    24 usable_size_of_freed
for into in 1 16 32 100; do
    check stops "free was called with a pointer that is $into bytes? after the start of a block" \
        100 free_interior $into
done
check stops 'realloc was called with a pointer that is 16 bytes after the start of a block' \
    100 realloc_interior
check stops 'free was called with a pointer that is not from the heap' '' free_argument text
check stops 'realloc was called with a pointer that is not from the heap' '' realloc_argument text
check stops 'free was called with a pointer that is in the heap but not in an allocated block' \
    '' free_interior_of_freed
for size in 0 1 8 13 32 100000 1000000; do
    check stops 'write after the end of a block, found at free' $size damage_then_free $size $size
done
check stops 'write after the end of a block, found at free' 8 damage_then_free 8 15
check stops 'write before the start of a block, found at free' 8 damage_then_free 8 -1
check stops 'write before the start of a block, found at free' 8 damage_then_free 8 -8
check stops 'write after the end of a block, found at realloc' 5 damage_then_realloc 5 5
check stops 'write after the end of a block, found at exit' 32 damage_then_exit 32 32
check stops 'write before the start of a block, found at exit' 5 damage_then_exit 5 -1
check stops 'write after the end of a block, found at exit' 5 damage_then_immediate_exit 5 5
check stops 'write after the end of a block, found at exit' 5 damage_then_quick_exit 5 5
check stops 'write after the end of a block, found at exit' 500000 damage_then_exit 500000 500000
check stops 'free_sized was called with the wrong size: 23' 24 free_with_wrong_size
check stops 'free was called with a block that is already freed' 24 close_all_but_stderr

report_survives_closed_stderr() {
    stops 'free was called with a block that is already freed' 24 close_stderr "$tmp/data"
    lacks data .
}
check report_survives_closed_stderr

report_names_the_faulty_call() {
    stops 'free was called with a block that is already freed' 24 free_twice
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
    has err 'free_aligned_sized was called with the wrong size: 64$'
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
    has err 'delete was called with the wrong size: 8$'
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

# with_addr2line TOOL ARG...: runs mmrun with TOOL as the only addr2line in PATH.
with_addr2line() {
    needs "$1"
    mkdir -p "$tmp/$1"
    ln -sf "$(command -v "$1")" "$tmp/$1/addr2line"
    folder=$tmp/$1
    shift
    exits "$1" env PATH="$folder" "$MMRUN" "$2" "$program" "$3" "$4"
}

function_without_a_symbol_is_not_named() {
    misuse
    with_addr2line "$1" $ABORTED -- free_twice
    has err "allocated in make_block $(place 'the site')"
    library stripped -s
    compile host host.c
    with_addr2line "$1" 0 --leaks leak_in_plugins "$library"
    has err 'allocated in \?\? \(.*/stripped.so\+0x[0-9a-f]+\)$'
    has err 'from make \(.*/stripped.so\+0x[0-9a-f]+\)$'
}
check function_without_a_symbol_is_not_named addr2line
check function_without_a_symbol_is_not_named llvm-addr2line

stray_pointer_is_not_unmapped() {
    misuse
    run $ABORTED -- "$program" free_argument text
    has err 'free was called with a pointer that is not an allocated block'
}
check plain stray_pointer_is_not_unmapped

# ---- --leaks

unloaded_plugins_are_named() {
    needs addr2line
    library first -g0
    library other -g0
    compile host host.c
    cd "${program%/*}"
    run 0 --leaks -- "$program" leak_in_plugins ./first.so ./other.so ./first.so
    tr '\n' ' ' <"$tmp/err" >"$tmp/list"
    has list '64 bytes in 2 blocks +allocated in make_unexported \(/[^+]*/first.so\+'
    has list '32 bytes in 1 block +allocated in make_unexported \(/[^+]*/other.so\+'
}
check unloaded_plugins_are_named

leaks_are_listed_largest_first() {
    needs addr2line
    correct
    run 0 --leaks -- "$program" leak_some
    grep -E 'bytes|leak_some' "$tmp/err" | tr '\n' '|' | sed 's/([^|]*\//(\//g' >"$tmp/list"
    line() { echo " +from leak_some $(place "$1" | sed 's/\.\*//; s/\$$//')\\|"; }
    has list "^mmrun: correct: never freed: 5103 bytes in 5 blocks\\|\
  5000 bytes in 1 block\\|$(line 'the large leak')\
  96 bytes in 3 blocks\\|$(line 'the small leak')\
  7 bytes in 1 block\\|$(line 'the leak through libc')\
mmrun: correct: still held by the runtime: 0 bytes in 0 blocks\\|\$"
}
check leaks_are_listed_largest_first

runtime_blocks_are_not_leaks() {
    $1
    run 0 --leaks -- "$program" "$2"
    has err ': no leaks$'
    has err ': still held by the runtime: [1-9][0-9]* bytes in [0-9]+ blocks?$'
    counts out . 1
}
check runtime_blocks_are_not_leaks correct leak_nothing
check runtime_blocks_are_not_leaks operators every_operator

runtime_hooks_are_run() {
    operators
    run 0 --leaks -- "$program" run_out_of_memory
    has err 'still held by the runtime: 0 bytes in 0 blocks$'
}
check runtime_hooks_are_run

# ---- Options and programs that mmrun rejects.

check refuses 125 'no program given' --leaks
check refuses 125 'try mmrun --help' --no-such-option true
for limit in '' 0 -1 12X 99999999999999999999; do
    check refuses 125 "limit takes a size .* not '$limit'" --limit "$limit" true
done
check refuses 125 'plain cannot be used with --leaks or --record' --plain --leaks true
check refuses 125 'plain cannot be used with --leaks or --record' --record unused.rep --plain true
check refuses 127 'no-such-program: No such file' no-such-program
check refuses 126 'mm.c: Permission denied' ./mm.c

file_in_path_must_be_executable() {
    exits 126 env PATH="$PWD:/nowhere" "$MMRUN" mm.c
    has err 'mm.c: Permission denied'
    exits 127 env PATH="$PWD" "$MMRUN" ''
}
check file_in_path_must_be_executable

# cannot_check REASON PROGRAM: mmrun stops before it runs the program or overwrites an old file.
cannot_check() {
    echo original >"$tmp/old.rep"
    refuses 125 "cannot check .*: $1" --leaks --record "$tmp/old.rep" -- "$2"
    lacks err 'no leaks'
    has old.rep '^original$'
}

static_program() { compile static own_malloc.c -static -Dmalloc=unused; }

static_program_is_refused() {
    static_program
    cannot_check 'it is statically linked' "$program"
    ln -s "$program" "$tmp/interpreter"
    echo "#! $tmp/interpreter -x" >"$tmp/script"
    chmod +x "$tmp/script"
    cannot_check 'its interpreter .*/interpreter is statically linked' "$tmp/script"
}
check static_program_is_refused

static_child_runs_without_a_message() {
    static_program
    needs_system_word_size
    run 0 -- sh -c '"$0"; echo ran' "$program"
    has out '^ran$'
    lacks err .
}
check_both static_child_runs_without_a_message

setuid_program_is_refused() {
    correct
    cp "$program" "$tmp/setuid"
    chmod u+s "$tmp/setuid"
    cannot_check 'it is setuid' "$tmp/setuid"
}
check setuid_program_is_refused

# foreign_program_is_refused OFFSET MESSAGE: changes the byte at OFFSET in a program's ELF header.
foreign_program_is_refused() {
    correct
    cp "$program" "$tmp/foreign"
    echo | dd of="$tmp/foreign" bs=1 seek="$1" conv=notrunc
    cannot_check "$2" "$tmp/foreign"
}
check foreign_program_is_refused 4 "it is not a $bits-bit program"
check foreign_program_is_refused 18 'it is built for another processor'

own_malloc_is_refused() {
    compile own_malloc own_malloc.c
    refuses 125 'it defines its own malloc' "$program"
}
check_both own_malloc_is_refused

# ---- Children under --plain.

# child_runs COMMAND...: the command runs as a child, and after an exec by the first program.
# shellcheck disable=SC2016
child_runs() {
    needs_system_word_size
    for script in '"$@" && echo ran' 'echo ran; exec "$@"'; do
        run 0 -- sh -c "$script" sh "$@"
        counts out '^ran$' 1
        lacks err .
    done
}

child_with_own_malloc_runs() {
    compile own_malloc own_malloc.c
    child_runs "$program"
    cp "$program" "$tmp/deleted"
    exec 5<"$tmp/deleted"
    rm "$tmp/deleted"
    child_runs /proc/self/fd/5
}
check plain child_with_own_malloc_runs

child_with_linked_allocator_runs() {
    library other_malloc -DOWN_MALLOC
    compile other_malloc_host host.c "$library"
    child_runs "$program" look_up_entry_point
    compile other_malloc_caller host.c "$library" -DCALL_ENTRY_POINT
    child_runs "$program" call_entry_point
}
check plain child_with_linked_allocator_runs

child_with_sanitizer_runs() {
    { compile "$1" host.c -fsanitize="$1" && "$program" use_only_malloc; } ||
        skip "needs -fsanitize=$1"
    child_runs "$program" use_only_malloc
}
for sanitizer in address leak thread; do
    check plain child_with_sanitizer_runs $sanitizer
done

setuid_child_runs() {
    compile host host.c
    cp "$program" "$tmp/setuid"
    chown nobody "$tmp/setuid" || skip "needs to be root"
    chmod u+s "$tmp/setuid"
    child_runs "$tmp/setuid" use_only_malloc
}
check plain setuid_child_runs

only_the_child_with_another_malloc_loses_the_library() {
    needs_system_word_size
    library other_malloc -DOWN_MALLOC
    cp "$library" "$tmp/other_malloc.so"
    # shellcheck disable=SC2016
    run 0 -- sh -c 'LD_PRELOAD="libm.so.6 $LD_PRELOAD:$0" printenv LD_PRELOAD
        printenv LD_PRELOAD' "$tmp/other_malloc.so"
    has out '^libm.so.6:[^:]*/other_malloc.so$'
    has out '^[^:]*libmmrun-plain.so$'
}
check plain only_the_child_with_another_malloc_loses_the_library

# ---- Other preloaded libraries.

# wrapper_is_called_once FUNCTION SCENARIO
wrapper_is_called_once() {
    compile wrappers.so wrappers.c -shared -fPIC
    cp "$program" "$tmp/wrappers.so"
    compile host host.c
    exits 0 env LD_PRELOAD="$tmp/wrappers.so" "$MMRUN" ${mode:+"$mode"} -- "$program" "$2"
    counts err . 1
    has err "^$1\$"
}
check_both wrapper_is_called_once mmap map_memory

popen_may_be_wrapped() {
    needs_system_word_size
    wrapper_is_called_once popen call_popen
}
check_both popen_may_be_wrapped

help_agrees_with_the_manual() {
    run 0 --version
    has out '^mmrun [0-9]+\.[0-9]+\.[0-9]+$'
    run 0 --help
    grep -Eo -- '--[a-z]+' "$tmp/out" | sort -u >"$tmp/options"
    grep '^| `-' docs/mmrun.md | cut -d'|' -f2 | grep -Eo -- '--[a-z]+' | sort |
        diff - "$tmp/options"
}
check help_agrees_with_the_manual

# ---- Another allocator.

build_with() {
    make -s BUILD="$tmp/build" BITS="$BITS" MM="$1" CFLAGS=-O0 "$tmp/build/bin/mmrun"
}

student_allocator_is_used() {
    build_with tests/programs/bump_mm.c
    MMRUN=$tmp/build/bin/mmrun
    correct
    run 0 -- "$program" known_calls
    has out '^mm_malloc\([0-9]+\)$'
    run 125 -- "$program" calls_then_exec
    has err 'mm.c returned a block at .* that is not aligned to 8 bytes'
    refuses 125 'mm_init failed with a --limit of 4 bytes' --limit 4 -- "$program" known_calls
    export NEVER_FREE=1
    run 125 -- "$program" known_calls
    has err "bump_mm.c:[0-9]+: .*mm_free.*: assertion 'ptr != NULL.*' failed"
}
check_both student_allocator_is_used

lab_alignment_is_padded() {
    build_with examples/bump.c
    MMRUN=$tmp/build/bin/mmrun
    correct
    run 0 -- "$program" every_function
    run 0 -- "$program" impossible_requests
    compile memory memory.c
    run 0 -- "$program" sizes_of_all_kinds
    run 0 -- "$program" statistics
}
check_both lab_alignment_is_padded

# failed_build_leaves_no_mmrun GOOD BAD: GOOD is the previous test's file, which saves a build.
failed_build_leaves_no_mmrun() {
    build_with "$1"
    [ -e "$tmp/build/bin/mmrun" ]
    exits 2 build_with "$2"
    [ ! -e "$tmp/build/bin/mmrun" ]
}

incomplete_file_leaves_no_mmrun() {
    echo 'int mm_init(void) { return 0; }' >"$tmp/incomplete.c"
    failed_build_leaves_no_mmrun examples/bump.c "$tmp/incomplete.c"
}
check incomplete_file_leaves_no_mmrun

# builds_and_runs FILE: mmrun builds with it, and runs a program in both modes.
builds_and_runs() {
    build_with "$1"
    MMRUN=$tmp/build/bin/mmrun
    correct
    for mode in '' --plain; do run 0 -- "$program" every_function; done
}

allocator_for_a_later_lab_works() {
    { printf '#define %s\n' BOOL_INIT NO_REALLOC 'SBRK mm_sbrk' && cat tests/allocators/any_lab.c &&
        echo '/* It has no mm_aligned_alloc, mm_usable_size or mm_used_bytes. */'; } >"$tmp/later.c"
    builds_and_runs "$tmp/later.c"
}
check allocator_for_a_later_lab_works

missing_file_leaves_no_mmrun() { failed_build_leaves_no_mmrun "$tmp/later.c" "$tmp/missing.c"; }
check missing_file_leaves_no_mmrun

native_helpers_may_have_any_name() {
    echo 'static int lock, arena; static int usable_size(void) { return lock + arena; }' |
        cat mm.c - >"$tmp/named.c"
    builds_and_runs "$tmp/named.c"
    nm "$tmp/build/preload/tools/mmrun/plain/plain.o" >"$tmp/names"
    has names 'U mm_malloc'
}
check native_helpers_may_have_any_name

mdriver_runs_under_mmrun() {
    run 0 -- "$BUILD/tests/mdriver-bump" -av tests/traces/classic.rep
    has out '^Total +69.4%'
}
check mdriver_runs_under_mmrun
