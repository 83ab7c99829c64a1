# Helpers that make small course handouts, for the suites that test grading.
. tests/operands.sh

# allocator 'MACRO VALUE'...: prints tests/allocators/any_lab.c with those macros.
allocator() {
    [ $# = 0 ] || printf '#define %s\n' "$@"
    cat "$project/tests/allocators/any_lab.c"
}
print_renaming_macros() { printf '#ifdef DRIVER\n#define calloc mm_calloc\n#else\n#error no DRIVER\n#endif\n'; }

# handout INIT-TYPE SIZE-TYPE SBRK-DECLARATION 'MACRO VALUE'...: makes a handout in the folder lab.
# Each of its three traces allocates one block and frees it. (A trace that leaves blocks allocated
# takes longer to time.) The last two columns give any_lab.c's utilization.
#
#     trace   counts for        UNIT 16   UNIT 8
#     a.rep   space and speed   1/2       2/3
#     b.rep   space only        3/4       6/7
#     c.rep   speed only        7/8       14/15
handout() {
    mkdir -p lab/traces
    printf '#include <%s.h>\n' stdbool stdint stdio unistd | tee lab/mm.h >lab/memlib.h
    echo "$1 mm_init(void); void *mm_malloc($2), mm_free(void *), *mm_realloc(void *, $2);" >>lab/mm.h
    echo "void $3, *mem_heap_lo(void);" >>lab/memlib.h
    shift 3
    printf '#define %s\n' 'TRACEDIR "/nowhere/"' 'DEFAULT_TRACEFILES "a.rep", "b.rep", "c.rep"' "$@" >lab/config.h
    printf '1\n1\n2\n16\na 0 16\nf 0\n' >lab/traces/a.rep
    printf '2\n1\n2\n48\na 0 48\nf 0\n' >lab/traces/b.rep
    printf '3\n1\n2\n112\na 0 112\nf 0\n' >lab/traces/c.rep
    printf 'all:\n\ttouch %s/ran\n# CFLAGS = -m32\n' "$PWD" >lab/Makefile
    [ "$native" = 64 ] || echo 'CFLAGS = -m32' >>lab/Makefile
}

# classic_handout [SIZE-TYPE [SBRK-TYPE]]: makes a handout of the original lab.
classic_handout() {
    handout int "${1:-size_t}" "*mem_sbrk(${2:-int})" 'ALIGNMENT 8' 'MAX_HEAP (1 << 10)' \
        'UTIL_WEIGHT .90' 'AVG_LIBC_THRUPUT 1E0'
}

needs_64_bits() { [ "$native" = 64 ] || skip 'these labs are 64-bit'; }
util_is() { json "(.util - ($1) | fabs) < 1e-9"; }
at_address='READY (mem_heap_lo() == (void *)0x800000000)'
[ -z "$SANITIZE" ] || at_address='READY 1' # the sanitizer uses that address

# with_memlib [LINE...]: gives the handout a memlib.c, which starts with those lines.
with_memlib() { { printf '%s\n' "$@" && cat "$project/tests/allocators/course_memlib.c"; } >lab/memlib.c; }

# set_constant NAME VALUE: defines the macro again in the handout's config.h.
set_constant() { printf '#undef %s\n#define %s %s\n' "$1" "$1" "$2" >>lab/config.h; }

# ratio_handout SBRK-DECLARATION 'HEAP-MACRO VALUE': makes a handout that scores speed as a ratio to
# the speed of a reference allocator.
ratio_handout() {
    handout bool size_t "$1" 'ALIGNMENT 16' "$2" 'UTIL_WEIGHT .60' 'MIN_SPACE 0.5' 'MAX_SPACE 0.75' \
        'MIN_SPEED_RATIO 0.0' 'MAX_SPEED_RATIO 1e-9'
}
