# Tests of make dist, install and uninstall, and of the library example in docs/library.md.
# Everything is built from the source archive. Each test uses the files that earlier tests made.
. tests/lib.sh
[ -z "$SANITIZE$EMULATOR" ] || {
    echo "skip install: a build with a sanitizer or for an emulator is not meant to be installed"
    exit
}
unset MAKEFLAGS MAKELEVEL
prefix="$tmp/my prefix"

build() { make -s CC="$CC" BITS="$BITS" CFLAGS=-O0 "$@"; }
files_in() { (cd "$1" && find . ! -type d | sort); }

archive_unpacks_into_one_folder() {
    needs tar gzip
    [ ! -e .git ] || needs git
    build dist BUILD="$tmp/build" DIST_TO="$tmp"
    mkdir "$tmp/unpacked"
    tar -xzf "$tmp"/malloclab-*.tar.gz -C "$tmp/unpacked"
    [ "$(ls -A "$tmp/unpacked")" = "$(basename "$tmp"/malloclab-*.tar.gz .tar.gz)" ]
    mv "$tmp"/unpacked/* "$tmp/sources"
    files_in "$tmp/sources" >"$tmp/listing"
    has listing '^./mm.c$'
    lacks listing '^./(build|\.git)/'
}
check archive_unpacks_into_one_folder

in_sources() {
    [ -d "$tmp/sources" ] || skip "needs the archive"
    cd "$tmp/sources"
}

install_is_staged_and_undone() {
    in_sources
    stage="$tmp/Tom's stage"
    build install DESTDIR="$stage" PREFIX=/opt/lab
    files_in "$stage/opt/lab" >"$tmp/staged"
    for file in bin/mdriver ${MMRUN:+bin/mmrun} lib/libmm.a include/malloclab/mm.h traces/*.rep; do
        has staged "/$file\$"
    done
    grep -x 'prefix=/opt/lab' "$stage/opt/lab/lib/pkgconfig/malloclab.pc"

    touch "$stage/opt/lab/share/malloclab/traces/mine.rep"
    build uninstall DESTDIR="$stage" prefix=/opt/lab
    [ "$(files_in "$stage")" = ./opt/lab/share/malloclab/traces/mine.rep ]
    [ ! -e "$stage/opt/lab/include/malloclab" ]
}
check install_is_staged_and_undone

a_tilde_means_home() {
    in_sources
    export HOME="$tmp/home"
    build install 'PREFIX=~/.local'
    grep -x "prefix=$HOME/.local" "$HOME/.local/lib/pkgconfig/malloclab.pc"
}
check a_tilde_means_home

cflags_come_from_the_environment() {
    exits 0 env CFLAGS=-DPACKAGED make -n check BUILD="$tmp/dry"
    has out '-DPACKAGED .*mdriver.c'
    has out 'tests/run.sh'
}
check cflags_come_from_the_environment

make_dist_gives_the_same_files_after_a_build() {
    in_sources
    build dist
    tar -tzf malloclab-*.tar.gz | sed '/\/$/d; s/^[^/]*/./' | sort | diff - "$tmp/listing"
}
check make_dist_gives_the_same_files_after_a_build

installed_driver_runs_without_the_sources() {
    in_sources
    build install PREFIX="$prefix"
    cd /
    rm -r "$tmp/sources"
    exits 0 env PATH="$prefix/bin" mdriver -v
    has out ' coalesce.rep$'
    has out '^Perf index = '
}
check installed_driver_runs_without_the_sources

installed() { [ -d "$prefix" ] || skip "needs the installation"; }

installed_driver_uses_the_mm_c_in_the_current_folder() {
    installed
    mkdir "$tmp/lab"
    sed 's/size > INT_MAX - 2 \* HEADER/sizeof(void *) == 8/' examples/bump.c >"$tmp/lab/mm.c"
    cp tests/traces/classic.rep "$tmp/lab"
    cd "$tmp/lab"
    if [ -e "$prefix/lib/malloclab/mdriver-32" ] || [ "$BITS" = 32 ]; then status=0 bits=32; else status=1 bits=64; fi
    exits $status env -u CC PATH="$prefix/bin:$PATH" mdriver classic.rep
    has out "^Allocator: mm.c, $bits-bit\$"
}
check installed_driver_uses_the_mm_c_in_the_current_folder

library_links_into_a_shared_library() {
    installed
    echo 'void *mm_malloc(unsigned long); void *get(void) { return mm_malloc(1); }' >"$tmp/user.c"
    $CC ${BITS:+-m$BITS} -shared -fPIC "$tmp/user.c" "$prefix/lib/libmm.a" -o "$tmp/user.so"
}
check library_links_into_a_shared_library

installed_mmrun_runs_anywhere() {
    installed
    [ -n "$MMRUN" ] || skip "needs glibc 2.35 or later"
    [ "$(od -j4 -N1 "$prefix/bin/mmrun")" = "$(od -j4 -N1 /bin/ls)" ] || skip "ls has another word size"
    ln -s "$prefix/bin/mmrun" "$tmp/link"
    cd "$prefix"
    exits 0 "$tmp/link" --record "$tmp/ls.rep" -- ls
    has out '^share$'
    lacks err .
    exits 0 bin/mdriver -g -f "$tmp/ls.rep"
    has out '^correct:1$'
    has ls.rep '^a 0 '
    exits 0 "$tmp/link" --plain -- ls
    has out '^share$'
}
check installed_mmrun_runs_anywhere

# example_runs LANGUAGE COMPILER
example_runs() {
    installed
    needs pkg-config "${2%% *}"
    # shellcheck disable=SC2016 # those are Markdown's backquotes
    sed -n '/^```c$/,/^```$/p' docs/library.md | sed '1d; $d' >"$tmp/example.$1"
    [ "$(wc -l <"$tmp/example.$1")" -le 10 ]
    flags=$(PKG_CONFIG_PATH="$prefix/lib/pkgconfig" pkg-config --cflags --libs malloclab)
    cd "$tmp"
    eval "$2 ${BITS:+-m$BITS} -Wall -Wextra -Werror example.$1 $flags -o example"
    exits 0 ./example
    read -r block _ _ _ _ _ arena <out
    [ $((block - arena)) -ge 0 ]
    [ $((block - arena)) -lt 65536 ]
}
check example_runs c "$CC"
check example_runs cpp c++
