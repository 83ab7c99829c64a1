# Tests of the Makefile. They run in a copy of the project, with examples/ring.c as its mm.c.
. tests/lib.sh

existing_driver_32=$(cd "$BUILD" && pwd)/mdriver-32
unset MAKEFLAGS MFLAGS MAKELEVEL MM BUILD SANITIZE CPPFLAGS LDFLAGS LDLIBS
mkdir "$tmp/project" "$tmp/a student"
cp -R Makefile mdriver.c memlib.c ./*.h driver tools "$tmp/project"
cp examples/ring.c "$tmp/project/mm.c"
cp tests/traces/classic.rep examples/bump.c "$tmp"
project=$PWD
cd "$tmp/project" || exit
theirs="$tmp/a student/mm.c"

# run_make STATUS ARG...: runs make with this build's compiler, and does not build mdriver-32.
run_make() {
    status=$1
    shift
    exits "$status" make -j2 CC="$CC" BITS="$BITS" DRIVER_32= "$@"
}

# A change of flags rebuilds the whole driver. So the tests use the same flags as `make debug`, and
# the only one that needs others (`make profile`) runs last.
flags='CFLAGS=-O0 -g3 -DDEBUG -DMM_DEBUG'
build() { run_make 0 "$flags" "$@"; }

# overwrite [LINE...]: replaces mm.c with the bump allocator and those lines. The file gets an old
# date, as if it had been unpacked from an archive.
overwrite() {
    { cat "$tmp/bump.c" && printf '%s\n' "$@"; } >mm.c
    touch -t 200001010000 mm.c
}

only_what_changed_is_rebuilt() {
    build
    lacks out '.{81}'
    lacks err .
    exits 0 ./mdriver --check "$tmp/classic.rep"
    has out 'next-fit ring'
    build
    lacks out '^(cc|link) '
    touch driver/report/map.h
    build
    has out 'driver/report/map.c'
    lacks out 'driver/trace/trace.c'
}

the_zip_contains_only_mm_c() {
    needs zip unzip
    build
    [ "$(unzip -Z1 malloc-handin.zip)" = mm.c ]
    echo '/* edited */' >>mm.c
    exits 0 make malloc-handin.zip
    unzip -p malloc-handin.zip mm.c | cmp - mm.c
    exits 0 make malloc-handin.zip MM="$tmp/bump.c"
    [ "$(unzip -Z1 malloc-handin.zip)" = mm.c ]
    unzip -p malloc-handin.zip mm.c | cmp - "$tmp/bump.c"
}

make_succeeds_without_zip() {
    mkdir "$tmp/bare"
    ln -s "$(command -v sed)" "$(command -v awk)" "$tmp/bare"
    exits 0 env PATH="$tmp/bare" "$(command -v make)" malloc-handin.zip
    counts out . 1
    has out 'install zip'
}

a_failed_build_removes_the_old_driver() {
    echo 'not C' >"$tmp/bad.c"
    for file in "$tmp/bad.c" "$tmp/absent.c"; do
        build mdriver
        touch mmrun
        run_make 2 "$flags" mdriver MM="$file"
        [ ! -e mdriver ]
        [ -e mmrun ]
    done
}

the_driver_names_its_file_and_notices_an_edit() {
    mkdir "$tmp/own"
    echo '#define PADDING 0' >"$tmp/own/sizes.h"
    { echo '#include "sizes.h"' && sed 's/(HEADER + (size/(PADDING + HEADER + (size/' "$tmp/bump.c"; } >"$tmp/own/v1.c"
    build mdriver MM="$tmp/own/v1.c"
    exits 0 ./mdriver -av "$tmp/classic.rep"
    has out '^Allocator: .*/own/v1.c, built in, (32|64)-bit$'
    has out '^Total +69.4%'
    lacks err .
    echo '#define PADDING 8' >"$tmp/own/sizes.h"
    build mdriver MM="$tmp/own/v1.c"
    echo >>"$tmp/own/v1.c"
    exits 0 ./mdriver -av "$tmp/classic.rep"
    has out '^Total +65.3%'
    has err 'v1.c has changed since this driver was built'
}

install_accepts_only_our_allocator() {
    run_make 2 "$flags" install PREFIX="$tmp/prefix"
    has err "not this project's allocator"
    run_make 2 "$flags" install PREFIX="$tmp/prefix" MM="$tmp/bump.c"
    has err 'leave out MM'
    [ ! -e "$tmp/prefix" ]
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

the_rules_check_uses_the_type_of_each_global() {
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
int mm_init(void) { return 0; } void *mm_malloc(size_t n) { return 0; } void mm_free(void *p) {}
int sum(void) { int local[2] = {1, 2}; return local[1] + __func__[0] + puts("sbrk(1)"); }
EOF
    run_make 2 -s "$flags" rules MM="$theirs"
    for violation in '5: table .* array' '6: hidden .* struct' '8: heads .* array' '9: either .* union' \
        '10: each .* array' '12: cache .* array' ' malloc is a function that the lab forb' ' mmap is a function that the lab forb' ' a compound'; do
        has out "mm.c:.*$violation"
    done
    counts out 'mm.c:' 9
    build rules MM="$tmp/bump.c"
    has out 'follows the rules'
}

gdb_stops_before_the_request() {
    needs gdb
    overwrite 'inline int one(void) { return 1; } int two(void) { return one() + 1; }'
    run_make 0 debug
    exits 0 gdb -nx -batch -ex run -ex 'break mm_realloc' -ex continue \
        --args ./mdriver --no-fork --break 7 "$tmp/classic.rep"
    has out 'SIGTRAP'
    has out 'mm_realloc \(ptr=0x[0-9a-f]+, size=300\) at .*mm.c:'
}

gprof_counts_the_allocators_calls() {
    needs gprof
    cp "$project/config.h" .
    overwrite
    echo 'int main(void) { return 0; }' | $CC -pg -x c - -o "$tmp/pg" || skip 'this libc cannot profile'
    run_make 0 profile RARELY_RUN=% # compiles faster: only the allocator gets -O2
    exits 0 ./mdriver "$tmp/classic.rep"
    exits 0 gprof -bp mdriver gmon.out
    has out ' [0-9]{3,} .* mm_malloc$'
}

help_lists_the_targets() {
    exits 0 make help
    for target in all debug profile rules bench lint clean; do has out "^  $target +[a-z]"; done
}

the_checker_may_be_called_anywhere() {
    echo '#undef MM_DEBUG' >mm.c # the call must compile in a release build too
    sed 's/^    const size_t cls = class_for(size);/    assert(mm_check());\n&/' "$project/mm.c" >>mm.c
    grep -q 'assert(mm_check' mm.c
    build mdriver
    lacks err .
    exits 0 ./mdriver "$tmp/classic.rep"
}

# same_result_both_ways FILE STATUS: the file must get that status and the same figures, whether it
# is built into the driver or given as an argument.
same_result_both_ways() {
    build mdriver MM="$1"
    [ ! -e "$existing_driver_32" ] || cp "$existing_driver_32" build # faster than building it again
    for operand in '' "$1"; do
        ./mdriver --csv ${operand:+"$operand"} "$tmp/classic.rep" 2>/dev/null | cut -d, -f1-6,9
    done >"$tmp/rows"
    counts rows "^$1,$2," 2
    [ "$(sort -u "$tmp/rows" | wc -l)" = 2 ]
}

a_file_gets_the_same_result_built_in_or_as_an_argument() {
    mkdir "$tmp/lab"
    cp mm.h memlib.h "$tmp/lab"
    sed 's/ALIGNMENT 8/ALIGNMENT 16/' config.h >"$tmp/lab/config.h"
    cp "$tmp/bump.c" "$tmp/lab/mm.c"
    same_result_both_ways "$tmp/lab/mm.c" failed
    echo 'int list_size(void) { return 0; }' >"$tmp/lab/list.c"
    { echo 'int list_size(void);' && sed 's/return 0;/return list_size();/' "$tmp/bump.c"; } >"$tmp/lab/mm.c"
    cp config.h "$tmp/lab/config.h"
    same_result_both_ways "$tmp/lab/mm.c" passed
    [ -e build/mdriver-32 ] || return 0
    { cat "$tmp/bump.c" && echo '_Static_assert(sizeof(void *) == 4, "");'; } >"$tmp/narrow.c"
    same_result_both_ways "$tmp/narrow.c" passed,32
}

the_preprocessor_reads_config_h() {
    sed 's|^#define ALIGNMENT 8|#define ALIGNMENT (2 * 8) /* as malloc has */|' "$project/config.h" >config.h
    { cat "$project/examples/segregated.c" && echo '_Static_assert(MM_ALIGNMENT == 16, "");'; } >mm.c
    build mdriver
    exits 0 ./mdriver "$tmp/classic.rep"
    exits 1 ./mdriver "$tmp/bump.c" "$tmp/classic.rep"
    has out 'not aligned to 16'
}

check only_what_changed_is_rebuilt
check the_zip_contains_only_mm_c
check make_succeeds_without_zip
check a_failed_build_removes_the_old_driver
check the_driver_names_its_file_and_notices_an_edit
check a_careless_file_builds_with_our_headers
check the_rules_check_uses_the_type_of_each_global
check gdb_stops_before_the_request
check install_accepts_only_our_allocator
check help_lists_the_targets
check the_checker_may_be_called_anywhere
check a_file_gets_the_same_result_built_in_or_as_an_argument
check the_preprocessor_reads_config_h
check gprof_counts_the_allocators_calls
