#!/bin/sh
# usage: coverage.sh BUILD
# Prints the share of each source file's lines that ran, in any object built from it. Fails unless
# mm_test took every line and branch of mm.c, and the tests took 90% of the other lines.
# mm.o is left out: the copy of mm.c that counts is the one inside mm_test.
find "$1" -name '*.gcno' ! -name mm.gcno ! -name scaling.gcno \
    -exec gcov --stdout --branch-probabilities --branch-counts {} \; 2>/dev/null | awk -F: '
    $3 == "Source" { file = $4; sub(/^(\.\/)+/, "", file); ours = file !~ /^(tests|\/)/ }
    !ours { next }
    /^branch/ && file == "mm.c" {
        branches++
        if ($0 ~ /never|taken 0/) { print "mm.c:" line ": a branch was not taken"; missed++ }
    }
    $1 ~ /^ *([0-9]+\*?|#####)$/ { line = $2 + 0; ran[file, line] += $1 + 0 }
    END {
        for (key in ran) {
            split(key, part, SUBSEP)
            lines[part[1]]++
            taken[part[1]] += ran[key] > 0
            if (part[1] == "mm.c" && ran[key] == 0) { print "mm.c:" part[2] ": did not run"; missed++ }
        }
        for (file in lines) {
            printf "%-28s %5.1f%% of %d lines\n", file, 100 * taken[file] / lines[file], lines[file] | "sort"
            if (file != "mm.c") { all += lines[file]; all_taken += taken[file] }
        }
        close("sort")
        printf "mm.c: %d lines and %d branches, %d missed\n", lines["mm.c"], branches, missed
        printf "The rest: %.1f%% of %d lines\n", 100 * all_taken / all, all
        exit !(branches > 0 && missed == 0 && all_taken >= 0.9 * all)
    }'
