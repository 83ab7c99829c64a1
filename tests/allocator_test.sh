# Tests of mm.c as a file to hand in, and of the traces that it is scored on.
. tests/lib.sh

it_builds_alone_as_the_course_does() {
    mkdir "$tmp/course"
    cp mm.c "$tmp/course"
    cat >"$tmp/course/mm.h" <<'EOF'
#include <stdio.h>
int mm_init(void);
void *mm_malloc(size_t), mm_free(void *), *mm_realloc(void *, size_t);
typedef struct { char *teamname, *name1, *id1, *name2, *id2; } team_t;
extern team_t team;
EOF
    cat >"$tmp/course/memlib.h" <<'EOF'
#include <unistd.h>
void *mem_sbrk(int), *mem_heap_lo(void), *mem_heap_hi(void);
size_t mem_heapsize(void), mem_pagesize(void);
EOF
    for flag in -UMM_ALIGNMENT -DMM_ALIGNMENT=16; do
        exits 0 $CC -Wall -Werror -O2 ${BITS:+-m$BITS} $flag -c "$tmp/course/mm.c" -o "$tmp/mm.o"
    done
    exits 1 $CC -DMM_ALIGNMENT=32 -c "$tmp/course/mm.c" -o "$tmp/mm.o"
    has err 'must be 8 or 16'
}

it_follows_the_labs_rules() {
    needs readelf nm
    exits 0 "$BUILD/mdriver" --rules mm.c
    has out 'follows the rules'
}

it_passes_the_default_traces() {
    exits 0 "$BUILD/mdriver" -t traces -vg --check=500
    has out "^correct:$(($(find traces -name '*.rep' ! -name 'short*' | wc -l)))\$"
    has out '^Total +9[0-9]\.[0-9]%'
}

# mm.c with the settings that mmrun --plain uses, and with its assertions on.
it_passes_them_with_long_runs() {
    {
        printf '#undef MM_ALIGNMENT\n#define MM_ALIGNMENT 16\n#define MM_DEBUG\n'
        sed -n 's/^PLAIN_RUN_BYTES =/#define MM_RUN_BYTES/p' tools/mmrun.mk
        cat mm.c
    } >"$tmp/long.c"
    has long.c '^#define MM_RUN_BYTES [0-9]{4}$'
    "$BUILD/tracegen" thin-up 20000 16 200 1 >"$tmp/thin.rep"
    exits 0 "$BUILD/mdriver" --bits "${BITS:-64}" --check=500 "$tmp/long.c" "$tmp/thin.rep" traces/*.rep
}

the_synthetic_traces_are_reproduced() {
    mkdir "$tmp/traces"
    exits 0 env -u MAKEFLAGS make -s -o "$BUILD/tracegen" traces BUILD="$BUILD" TRACES_TO="$tmp/traces"
    for trace in "$tmp"/traces/*.rep; do cmp "$trace" "traces/${trace##*/}"; done
}

# The classic driver wrongly fails a realloc of a block whose id has a low byte of 128 or more.
every_ids_low_byte_is_below_128() {
    awk '/^[arf] / { print ($2 % 256 < 128 ? "safe" : "unsafe") }' traces/*.rep | sort -u >"$tmp/ids"
    [ "$(cat "$tmp/ids")" = safe ]
}

tracegen_refuses_bad_arguments() {
    for arguments in '' 'nonesuch 1 1 1 1' 'grow 0 1 1 1' 'grow 1 9 8 1' 'grow 1 1 1 1x'; do
        exits 2 "$BUILD/tracegen" $arguments
        has err '^  alternate +COUNT pairs'
    done
    exits 1 sh -c '"$0" grow 1 1 1 1 >/dev/full' "$BUILD/tracegen"
}

check it_builds_alone_as_the_course_does
check it_follows_the_labs_rules
check it_passes_the_default_traces
check it_passes_them_with_long_runs
check the_synthetic_traces_are_reproduced
check every_ids_low_byte_is_below_128
check tracegen_refuses_bad_arguments
