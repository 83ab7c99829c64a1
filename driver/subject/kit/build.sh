#!/bin/sh
# How any allocator is compiled, whether by the driver or by make.
#
# build.sh copy NAME <SOURCE >COPY
#     The text to compile: away from the headers beside it, but still called NAME in messages.
# build.sh survey WORK BESIDE HANDOUT COMPILER FLAG...
#     Finds which headers WORK/copy.c builds with, and what it defines. Or it prints why
#     not. BESIDE and HANDOUT are folders, or empty.
# build.sh compile WORK BESIDE HANDOUT COMPILER FLAG...
#     After that, compiles the allocator with its adapter. The flags say into what.
# build.sh object WORK BESIDE HANDOUT COMPILER FLAG...
#     After the survey too, compiles it alone into WORK/plain.o, for rules.sh.
set -e
export LC_ALL=C

if [ "$1" = copy ]; then
    printf '#line 1 "%s"\n' "$(printf %s "$2" | tr '\r\n' '??' | sed 's/[\\"]/\\&/g')"
    exec sed "1s/^$(printf '\357\273\277')//" # a byte-order mark
fi

step=$1 work=$2 beside=${3:-$2} handout=$4 compiler=$5
shift 5
kit=$(dirname "$0")

# run VERSION FLAG...: version 0 has the headers that came with the file, and lone/versions.h
# names the others.
run() {
    case $1 in 0) headers=${handout:-$beside} ;; *) headers=$kit/lone ;; esac
    # A function that is just "inline" must be defined even where it is not inlined.
    inline=-fgnu89-inline
    ! grep -Eq 'extern[[:space:]]+inline' "$work/copy.c" || inline=
    chosen=$(($1 == 0 ? 1 : $1))
    shift
    # shellcheck disable=SC2086 # the compiler may be several words
    $compiler -std=gnu11 $inline -fno-common -DDRIVER -DMM_LAB_INTERFACE_ONLY \
        -DMDRIVER_VERSION=$chosen -include "$kit/lenient.h" \
        -iquote "$headers" -iquote "$beside" -iquote "$kit/lone" -iquote "$kit/../../.." \
        -I "$headers" "$@"
}

# plainly VERSION FLAG...: so that the output has all that the text has.
plainly() {
    # Without this, clang leaves out unused statics.
    case $($compiler --version 2>&1) in *clang*) set -- "$@" -femit-all-decls ;; esac
    run "$@" -w -O0 -g -fno-builtin -fno-lto "$work/copy.c"
}

# Assembly is read, since nm may not know a cross compiler's objects. Some systems put an
# underscore before every name.
has() { grep -Eq "^_?$1:" "$work/survey.s"; }

refuse() {
    printf '%s\n' "$1" >&2
    exit 1
}

if [ "$step" = object ]; then
    read -r version list compiler <"$work/choice"
    plainly "$version" "$@" -c -o "$work/plain.o"
    exit
fi

if [ "$step" = compile ]; then
    for name in mm_init mm_malloc mm_free; do
        has $name || refuse "$(sed 's/^#line 1 "//; s/"$//; q' "$work/copy.c"): error: $name is not defined"
    done
    read -r version list compiler <"$work/choice"
    for folder in "$handout" "$beside"; do
        if [ "$list" = yes ] && [ -f "$folder/list.c" ]; then
            case " $* " in *' -shared '*) set -- "$folder/list.c" "$@" ;; esac
            break
        fi
    done
    run "$version" -fvisibility=hidden "$work/unit.c" "$@"
    exit
fi

if [ -n "$handout" ]; then
    versions=0
elif [ -f "$beside/mm.h" ] && ! cmp -s "$beside/mm.h" "$kit/../../../mm.h"; then
    versions='0 1 2 3 4 5 6'
else
    versions='1 2 3 4 5 6'
fi

# Leaves in WORK/errors those of the version that fits best: it has the file's types, and the fewest.
try_versions() {
    fewest=
    for version in $versions; do
        plainly "$version" "$@" -S -o "$work/survey.s" 2>"$work/said" && return
        count=$(grep -c 'error' "$work/said") || true
        ! grep -Eq 'conflicting types for .mm_(init|malloc)' "$work/said" || count=$((count + 1000))
        if [ "$count" -lt "${fewest:-$((count + 1))}" ]; then
            fewest=$count
            mv "$work/said" "$work/errors"
        fi
    done
    return 1
}

if ! try_versions "$@"; then
    errors=$(cat "$work/errors")
    # CMU builds with clang, which lets a const give the size of a global array.
    case $errors in *'variably modified'*) ;; *) refuse "$errors" ;; esac
    command -v clang >/dev/null ||
        refuse "error: a const gives the size of a global array, which needs clang: install it
$errors"
    compiler=clang
    try_versions "$@" || refuse "$(cat "$work/errors")"
fi

list=no
for name in $(awk '$1 ~ /^(call[lq]?|bl)$/ { print $2 }' "$work/survey.s" | grep -Eo '^_?list_[a-z_]+' | sort -u); do
    has "$name" || list=yes
done

{
    for name in mm_realloc mm_check mm_checkheap; do
        ! has $name || echo "#define MDRIVER_HAS_$name"
    done
    ! has team || echo '#define MDRIVER_HAS_team'
    echo "#define MDRIVER_LATER $(grep -Eq '^[[:space:]]*#[[:space:]]*if.*[^_[:alnum:]]DRIVER' \
        "$work/copy.c" && echo 1 || echo 0)"
    printf '#include "%s"\n' driver/subject/kit/exports.h copy.c driver/subject/kit/adapter.h
} >"$work/unit.c"
echo "$version $list $compiler" >"$work/choice"
