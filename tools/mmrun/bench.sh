#!/bin/sh
# usage: tools/mmrun/bench.sh MMRUN
# Times three programs that allocate heavily, and prints a Markdown table. The plain and mmrun times
# are the best of five runs, taken in turns; valgrind's is one run.
set -e
mmrun=$1

milliseconds() {
    start=$(date +%s%N)
    "$@" >/dev/null
    echo $((($(date +%s%N) - start) / 1000000))
}

row() {
    name=$1
    shift
    times=$(
        milliseconds valgrind --log-file=/dev/null "$@"
        for _ in 1 2 3 4 5; do
            milliseconds "$@"
            milliseconds "$mmrun" -- "$@"
        done
    )
    echo "$times" | awk -v name="$name" '
        NR == 1 { valgrind = $1; next }
        NR % 2 == 0 && (!plain || $1 < plain) { plain = $1 }
        NR % 2 == 1 && (!mmrun || $1 < mmrun) { mmrun = $1 }
        END { printf "| %s | %d | %d | %d | %.2f | %.1f |\n", name, plain, mmrun, valgrind,
              mmrun / plain, valgrind / mmrun }'
}

echo '| Program | Plain (ms) | mmrun (ms) | valgrind (ms) | mmrun / plain | valgrind / mmrun |'
echo '|---|--:|--:|--:|--:|--:|'

# shellcheck disable=SC2016 # the variables are perl's
row 'perl: hashes of arrays' perl -e '
    for (1..20) { my %h; $h{"key $_"} = [$_, "x" x ($_ % 90)] for 1..30000 }'

row 'sqlite3: text functions and an index' sqlite3 :memory: "
    CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 300000)
        SELECT i, upper(hex(i * 7919)) || replace(printf('%d-%d', i, i), '1', 'one') AS s FROM n;
    CREATE INDEX by_text ON t(s);
    SELECT count(*), length(group_concat(lower(s))) FROM t GROUP BY substr(s, 1, 6)"

# The interpreter itself, in case python3 is a wrapper script; and with its own pools turned off.
python=$(python3 -c 'import sys; print(sys.executable)')
export PYTHONMALLOC=malloc
row 'python3: JSON, every object from malloc' "$python" -c '
import json
rows = [{"id": i, "name": str(i) * 3, "tags": [i, i / 2]} for i in range(20000)]
for _ in range(10): rows = json.loads(json.dumps(rows))'
