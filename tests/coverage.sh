#!/bin/sh
# usage: coverage.sh BUILD
# Prints the share of each source file's lines that ran, in any object built from it. Fails unless
# the allocator's suites ran every line and branch of mm.c, at one alignment or the other, and the
# tests ran 90% of the other lines. The failing branch of an assertion is not counted.
find "$1" -name '*.gcno' ! -name scaling.gcno -print \
    -exec gcov --stdout --branch-probabilities --branch-counts {} \; 2>/dev/null | awk -F: '
    /^[^ ]*\.gcno$/ { suite = /\/tests\/mm\//; next }
    $3 == "Source" {
        file = $4
        sub(/^(\.\/)+/, "", file)
        ours = file ~ /(^|\/)mm\.c$/ ? suite : file !~ /^(tests|\/)/
    }
    !ours { next }
    /^branch/ && file == "mm.c" && !assertion { ways[line, ++way] += $0 !~ /never|taken 0/ }
    $1 ~ /^ *([0-9]+\*?|#####)$/ {
        line = $2 + 0
        ran[file, line] += $1 + 0
        assertion = /REQUIRE/
        way = 0
    }
    END {
        for (key in ways) {
            branches++
            if (!ways[key]) { print "mm.c:" key + 0 ": a branch was not taken"; missed++ }
        }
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
