# mm.c needs at most 1.25 times the heap of a plain best fit, in each of its builds.
. tests/lib.sh

random_programs_stay_within_the_bound() {
    exits 0 "$BUILD/patterns-$1" 0 32
    has out '^(2[0-9]|3[0-2]) programs: .* 0 above 1.25$'
}

check random_programs_stay_within_the_bound 8
check random_programs_stay_within_the_bound 16
check random_programs_stay_within_the_bound long
