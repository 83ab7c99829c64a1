# The Makefile, in a copy of the project whose mm.c is the ring.
. tests/lib.sh

unset MAKEFLAGS MFLAGS MAKELEVEL MM BUILD SANITIZE CPPFLAGS LDFLAGS LDLIBS
mkdir "$tmp/project" "$tmp/a student"
cp -R Makefile mdriver.c memlib.c ./*.h driver "$tmp/project"
cp tests/allocators/ring.c "$tmp/project/mm.c"
cp tests/traces/classic.rep tests/allocators/bump.c "$tmp"
cd "$tmp/project" || exit
theirs="$tmp/a student/mm.c"

build() { exits 0 make -j2 CC="$CC" BITS="$BITS" CFLAGS=-O0 "$@"; }

# Overwrites mm.c with the bump allocator and these lines, dated long ago as an unpacked file is.
overwrite() {
    { cat "$tmp/bump.c" && printf '%s\n' "$@"; } >mm.c
    touch -t 200001010000 mm.c
}

only_what_changed_is_rebuilt() {
    build
    exits 0 ./mdriver --check "$tmp/classic.rep"
    has out 'next-fit ring'
    build
    lacks out ' -o '
    touch driver/report/map.h
    build
    has out 'driver/report/map.c'
    lacks out 'driver/trace/trace.c'
}

the_zip_holds_only_mm_c() {
    needs zip unzip
    build
    [ "$(unzip -Z1 malloc-handin.zip)" = mm.c ]
    echo '/* edited */' >>mm.c
    exits 0 make malloc-handin.zip MM="$tmp/bump.c"
    unzip -p malloc-handin.zip mm.c | cmp - mm.c
}

make_succeeds_without_zip() {
    exits 0 env PATH="$tmp/nowhere" "$(command -v make)" malloc-handin.zip
    counts out . 1
    has out 'install zip'
}

only_the_labs_mm_check_is_called() {
    for definition in 'static int mm_check(void) { return 0; }' 'void mm_check(int verbose) {}' \
        'int mm_check(int verbose) { return 0; }' 'int mm_check(void);' 'int mm_check;'; do
        overwrite "$definition"
        build mdriver
        exits 2 ./mdriver --check "$tmp/classic.rep"
        has err 'non-static .int mm_check\(void\)'
    done
    overwrite 'int mm_check() { return 0; }'
    build mdriver
    exits 1 ./mdriver --check "$tmp/classic.rep"
}

a_careless_file_builds_with_our_headers() {
    echo '#error not this one' | tee "$tmp/a student/memlib.h" >"$tmp/a student/mm.h"
    {
        printf '\357\273\277#define ALIGNMENT 8\r\n'
        cat "$tmp/bump.c"
        echo 'team_t team = {"careless", "", 0, "", "", "sixth"};'
        echo 'static char mm_dump; void mm_calloc(void) { int p = &mm_dump; getpid(); puts(""); }'
        echo 'int err; int log(int n) { return n; }'
    } >"$theirs"
    build mdriver MM="$theirs"
    has err 'a student/mm.c:[0-9]+:[0-9]+: warning'
    exits 0 ./mdriver "$tmp/classic.rep"
    has out 'Team Name:careless'
    exits 2 ./mdriver -l "$tmp/classic.rep" --map "$tmp/no/such/folder"
    exits 0 ./mdriver -l "$tmp/classic.rep"
}

rules_go_by_type() {
    needs readelf nm
    cat >"$theirs" <<'EOF'
#include <stdlib.h>
#include <sys/mman.h>
#include "mm.h"
typedef const struct { char c; } tiny_t;
static const char table[1] = {1};
static tiny_t hidden;
extern int heads[];
int heads[4];
union { int i; } either;
_Thread_local int each[2];
int *literal = (int[]){1, 2};
void *get(void) { static void *cache[2]; return cache[0] ? malloc(1) : mmap(0, 1, 0, 0, 0, 0); }
/* Allowed, like the words "static int array[9]" and "calloc(1, 1)" in a comment: */
team_t team = {"", "", "", "", ""};
long double wide; int (*row)[8]; tiny_t *pointer;
int sum(void) { int local[2] = {1, 2}; return local[1] + __func__[0] + puts("sbrk(1)"); }
EOF
    exits 2 make -s CC="$CC" BITS="$BITS" rules MM="$theirs"
    for breach in '5: table .* array' '6: hidden .* struct' '8: heads .* array' '9: either .* union' \
        '10: each .* array' '12: cache .* array' ' malloc is a forb' ' mmap is a forb' ' a compound'; do
        has out "mm.c:.*$breach"
    done
    counts out 'mm.c:' 9
    build rules MM="$tmp/bump.c"
    has out 'keeps the rules'
}

gdb_stops_before_the_request() {
    needs gdb
    overwrite 'inline int one(void) { return 1; } int two(void) { return one() + 1; }'
    build debug
    exits 0 gdb -nx -batch -ex run -ex 'break mm_realloc' -ex continue \
        --args ./mdriver --no-fork --break 7 "$tmp/classic.rep"
    has out 'SIGTRAP'
    has out 'mm_realloc \(ptr=0x[0-9a-f]+, size=300\) at .*project/mm.c:'
}

gprof_sees_the_allocator() {
    needs gprof
    build profile
    exits 0 ./mdriver "$tmp/classic.rep"
    exits 0 gprof -bp mdriver gmon.out
    has out ' [0-9]{3,} .* mm_malloc$'
}

help_lists_the_targets() {
    exits 0 make help
    for target in all debug profile rules bench lint clean; do has out "^  $target +[a-z]"; done
}

check only_what_changed_is_rebuilt
check the_zip_holds_only_mm_c
check make_succeeds_without_zip
check only_the_labs_mm_check_is_called
check a_careless_file_builds_with_our_headers
check rules_go_by_type
check gdb_stops_before_the_request
check gprof_sees_the_allocator
check help_lists_the_targets
