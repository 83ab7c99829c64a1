#!/bin/sh
# usage: guard.sh MMRUN
# Times three programs that allocate heavily, and prints a Markdown table of how much longer they
# take under mmrun and valgrind. The times alone and under mmrun are the best of five runs, taken
# alternately; valgrind's is one run.
set -e
# shellcheck source=tools/mmrun/bench/programs.sh
. "$(dirname "$0")/programs.sh"
mmrun=$1

milliseconds() {
    start=$(date +%s%N)
    "$@" >/dev/null
    echo $((($(date +%s%N) - start) / 1000000))
}

echo '| Time, where the program alone is 1 | mmrun | valgrind |'
echo '|---|--:|--:|'
for name in perl sqlite3 python3; do
    times=$(
        milliseconds "program_$name" valgrind --log-file=/dev/null
        for _ in 1 2 3 4 5; do
            milliseconds "program_$name" env
            milliseconds "program_$name" "$mmrun" --
        done
    )
    echo "$times" | awk -v name="$name" '
        NR == 1 { valgrind = $1; next }
        NR % 2 == 0 && (!alone || $1 < alone) { alone = $1 }
        NR % 2 == 1 && (!mmrun || $1 < mmrun) { mmrun = $1 }
        END { printf "| %s | %.2f | %.0f |\n", name, mmrun / alone, valgrind / alone }'
done
