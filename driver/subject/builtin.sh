#!/bin/sh
# usage: builtin.sh WORK NAME COMPILER TARGET-FLAGS FLAG...
# Makes the allocator in the file NAME one that can be linked into the driver. WORK/allocator.o is
# its code, and WORK/about.c what the driver needs in order to name it and to compile it again.
# TARGET-FLAGS, which are one word, are not used again.
set -e
work=$1 name=$2 compiler=$3 target=$4
shift 4
here=$(dirname "$0")
beside=$(dirname "$name")
build() {
    step=$1
    shift
    # shellcheck disable=SC2086
    sh "$here/kit/build.sh" "$step" "$work" "$beside" '' "$compiler" $target "$@"
}

mkdir -p "$work"
cat "$name" >"$work/source"
printf %s "$name" >"$work/name"
(CDPATH='' cd -- "$beside" && printf %s "$PWD") >"$work/folder"
for flag; do
    case $flag in --coverage | -pg | -flto*) ;; *) printf '%s\n' "$flag" ;; esac
done >"$work/flags"
sh "$here/kit/build.sh" copy "$name" <"$work/source" >"$work/copy.c"
build survey "$@" -fno-sanitize=all
build object "$@" -fno-sanitize=all
known=rules
sh "$here/kit/rules.sh" "$work/plain.o" "$name" scalars >"$work/rules" 2>/dev/null || known=
build compile -w "$@" -MM -MP -MT "$work/allocator.o" >"$work/headers"
mv "$work/headers" "$work/allocator.d"

# Only its exports and the compiler's names stay global. Otherwise a helper called log or err would
# take the place of libc's in the driver. (With DWARF 5, clang's assembler warns of its own output.)
build compile -Wall "$@" -gdwarf-4 -fno-lto -S -o "$work/global.s"
awk '$1 !~ /^\.(globa?l|private_extern)$/ || $2 ~ /^__|mdriver_exports/' "$work/global.s" >"$work/local.s"
read -r _ _ compiler <"$work/choice"
# shellcheck disable=SC2086
$compiler $target -w -c "$work/local.s" -o "$work/allocator.o"
sh "$here/embed.sh" embedded_builtin "$work" name folder flags source $known >"$work/about.c"
