# The flags and headers that an allocator is built with, and the forms that its functions may take.
. tests/operands.sh

echo 'a 0 8' >"$tmp/one.rep"
one=$tmp/one.rep

any_lab() {
    printf '#define %s\n' "$@"
    cat "$project/tests/allocators/any_lab.c"
}

only_debug_turns_optimisation_off_and_assertions_on() {
    bump_that '
#if defined __OPTIMIZE__ && !defined MM_DEBUG && !defined NDEBUG
    puts("release");
#elif !defined __OPTIMIZE__ && defined MM_DEBUG
    puts("debug");
#endif' >mm.c
    evaluate 0 mm.c "$one"
    has out '^release$'
    evaluate 0 --debug mm.c "$one"
    has out '^debug$'
}

the_built_in_allocator_is_compiled_again_for_debug() {
    exits 2 env CC=/nowhere "${mdriver%/*}/tests/mdriver-bump" -a --bits "$native" --debug "$one"
    has out 'not built'
}

only_a_negative_result_from_mm_init_is_a_failure() {
    bump | awk '/return 0;/ && !done++ { sub(/0/, "1") } 1' >one.c
    bump | awk '/return 0;/ && !done++ { sub(/0/, "-2") } 1' >minus.c
    evaluate 1 --csv one.c minus.c "$one"
    has out '^one.c,passed'
    has out '^minus.c,failed.*mm_init'
}

each_required_function_is_named() {
    bump | sed 's/^int mm_init/int other/' >init.c
    bump | sed 's/^void \*mm_malloc/void *mm_malloc_2/' >malloc.c
    evaluate 1 --csv init.c malloc.c "$one"
    has out '^init.c,not built.*mm_init is not'
    has out '^malloc.c,not built.*mm_malloc is not'
}

a_checker_may_take_any_kind_of_number_and_mm_check_comes_first() {
    n=0
    for type in unsigned _Bool size_t; do
        bump "int mm_checkheap($type n) { return n == 0 && mem_heapsize() == 0; }" >"$((n += 1)).c"
    done
    bump 'int mm_check(void) { return mem_heapsize() ? 0 : -1; } int mm_checkheap(int n) { return 1; }' >both.c
    evaluate 1 --csv --check ./*.c "$one"
    counts out '^./[123].c,failed.*mm_checkheap, called' 3
    has out '^./both.c,failed.*mm_check, called'
}

renaming_malloc_or_calloc_fixes_the_address() {
    [ "$native$SANITIZE" = 64 ] || skip 'needs a 64-bit process with that address free'
    ready='READY (mem_heap_lo() == (void *)0x800000000)'
    any_lab "$ready" 'malloc mm_malloc' >malloc.c
    any_lab "$ready" 'calloc mm_calloc' >calloc.c
    any_lab "$ready" >neither.c
    evaluate 1 --csv malloc.c calloc.c neither.c "$one"
    counts out '^.alloc.c,passed' 2
    has out '^neither.c,failed'
}

a_header_is_found_in_a_folder_whose_name_starts_with_a_dash() {
    mkdir ./-lab
    echo '#define EXTRA 1' >./-lab/extra.h
    { echo '#include "extra.h"' && echo '#include <mm.h>' &&
        bump 'extern inline int one(void) { return EXTRA; } int (*use)(void) = one;'; } >./-lab/mm.c
    evaluate 0 "$one" -- -lab
    has out 'Perf index'
}

errors_are_reported_for_the_headers_that_fit_best() {
    { any_lab BOOL_INIT && echo 'int x = oops;'; } >mm.c
    evaluate 1 mm.c "$one"
    counts err 'error:' 1
    has err 'oops'
}

a_crash_while_loading_counts_as_not_built() {
    bump '__attribute__((constructor)) static void start(void) { __builtin_trap(); }' >mm.c
    evaluate 1 mm.c "$one"
    has err '^mm.c: error: .*loaded'
}

the_team_is_read_in_order() {
    bump 'team_t team = {"T", "A", "a", "B", "b"};' >mm.c
    exits 0 "$mdriver" --bits "$native" mm.c "$one"
    counts out '^(Team Name:T|Member 1 :A:a|Member 2 :B:b)$' 3
}

the_least_nested_visible_mm_c_in_a_zip_is_used_even_in_upper_case() {
    needs zip unzip
    mkdir -p .git a/deep b z/deep
    echo 'not C' | tee .git/mm.c a/deep/mm.c >z/deep/mm.c
    bump >b/MM.C
    chmod 400 b/MM.C
    zip -qr0 in.zip .git a b z
    evaluate 0 in.zip "$one"
    has out '^Allocator: in.zip/b/MM.C'
    LC_ALL=C sed 's/nothing else/nothing ELSE/' in.zip >changed.zip
    evaluate 1 changed.zip "$one"
    has err 'damaged'
    exits 2 env PATH=/nowhere "$mdriver" --bits "$native" in.zip "$one"
    has err 'unzip.*install'
}

the_built_in_allocators_source_is_quoted_from_any_folder() {
    echo 'a 0 77' >trigger.rep
    exits 1 env FAULT=null-pointer "${mdriver%/*}/tests/mdriver-broken" -a --bits "$native" trigger.rep
    has out 'in flip \(broken.c:[0-9]+\): \*byte = '
}

rules_exits_with_2_for_a_file_that_does_not_compile() {
    echo 'int x = oops;' >mm.c
    evaluate 2 --rules mm.c
    has err 'oops'
}

every_other_call_that_manages_memory_is_named() {
    needs readelf
    calls='cfree free_sized free_aligned_sized pvalloc malloc_trim mallopt mmap64 mprotect madvise
        shmget shmat shmdt shm_open syscall strndup wcsdup asprintf vasprintf open_memstream
        mem_init_at mem_observe __libc_malloc'
    for call in $calls my_malloc freeze; do echo "void $call(void); void use_$call(void) { $call(); }"; done >mm.c
    echo 'volatile struct { int i; } a; _Atomic struct { int i; } b; static struct { int i; } team;' >>mm.c
    evaluate 1 --rules mm.c
    for call in $calls; do has out " $call is a function that the lab forb"; done
    counts out '^mm.c:25: (a|b|team) is .* struct' 3
    counts out . 25
}

the_exit_status_is_the_worst_of_all_allocators() {
    echo 'int x = oops;' >typo.c
    evaluate 1 typo.c "$project/examples/bump.c" "$one"
    has out '^typo.c +not built'
}

a_tie_between_word_sizes_goes_to_64_bits() {
    needs_32_bits
    bump_that 'if (size == 77 || (sizeof(void *) == 8 && size == 78)) return NULL;' >mm.c
    echo 'a 0 77' >both.rep
    echo 'a 0 78' >wide.rep
    exits 1 "$mdriver" --csv mm.c mm.c both.rep "$one"
    counts out '^mm.c,failed,64,' 2
    lacks err 32-bit
    exits 0 "$mdriver" -a mm.c "$one" wide.rep "$one" wide.rep
    has err 'passes as 32-bit but fails wide.rep'
    exits 1 "$mdriver" -a --no-fork mm.c wide.rep
    has out '^Allocator: mm.c, 64-bit'
    exits 0 "$mdriver" --json --no-fork --bits 32 mm.c wide.rep
    json '.bits == 32'
}

a_library_may_have_any_known_prefix_and_is_set_to_keep_its_pages() {
    for prefix in mi_ tc_ ''; do
        printf '%s\n' 'char *getenv(); int printf(const char *, ...); static char bytes[99];' \
            "void *${prefix}malloc() { return bytes; } void ${prefix}free() {} void *${prefix}realloc() { return bytes; }" \
            '__attribute__((constructor)) static void tell(void) { printf("%s %s %s %s\n", getenv("MALLOC_CONF"),
            getenv("MIMALLOC_PURGE_DELAY"), getenv("TCMALLOC_RELEASE_RATE"), getenv("GLIBC_TUNABLES")); }' |
            $CC ${BITS:+-m$BITS} -std=gnu11 -w -fno-builtin -shared -fPIC -x c - -o "lib$prefix.so"
    done
    exits 0 env MALLOC_CONF=mine GLIBC_TUNABLES=glibc.malloc.check=0 "${mdriver%/*}/tests/mdriver-bump" -a \
        --vs ./libmi_.so --vs ./libtc_.so --vs ./lib.so "$one"
    has out '^mine -1 0 glibc.rtld.optional_static_tls=[0-9]+:glibc.malloc.check=0$'
    has out ' libmi_.so +libtc_.so +lib.so '
}

in_new_folder only_debug_turns_optimisation_off_and_assertions_on
in_new_folder the_built_in_allocator_is_compiled_again_for_debug
in_new_folder only_a_negative_result_from_mm_init_is_a_failure
in_new_folder each_required_function_is_named
in_new_folder a_checker_may_take_any_kind_of_number_and_mm_check_comes_first
in_new_folder renaming_malloc_or_calloc_fixes_the_address
in_new_folder a_header_is_found_in_a_folder_whose_name_starts_with_a_dash
in_new_folder errors_are_reported_for_the_headers_that_fit_best
in_new_folder a_crash_while_loading_counts_as_not_built
in_new_folder the_team_is_read_in_order
in_new_folder the_least_nested_visible_mm_c_in_a_zip_is_used_even_in_upper_case
in_new_folder the_built_in_allocators_source_is_quoted_from_any_folder
in_new_folder rules_exits_with_2_for_a_file_that_does_not_compile
in_new_folder every_other_call_that_manages_memory_is_named
in_new_folder the_exit_status_is_the_worst_of_all_allocators
in_new_folder a_tie_between_word_sizes_goes_to_64_bits
in_new_folder a_library_may_have_any_known_prefix_and_is_set_to_keep_its_pages
