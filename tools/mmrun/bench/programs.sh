# shellcheck shell=sh disable=SC2016,SC2034 # the variables in quotes are the programs' own
# The programs that the benchmarks run. `program_NAME PREFIX...` runs one in a temporary folder, with
# PREFIX before its command. `input_NAME`, if it exists, first writes the program's input there. NAME is
# the program's name, with each - and . replaced by _.
SINGLE_THREADED='perl python3 lua5.4 gawk jq sqlite3 xmllint clang-format cppcheck bash'
THREADED='perl-threads'

# Debian's own builds, ahead of any wrapper script.
PATH=$(getconf PATH):$PATH
export LC_ALL=C PERL_HASH_SEED=1 PYTHONHASHSEED=1

command_of() { echo "$1" | sed 's/-threads$//; s/^phases-.*/phases/'; }
function_of() { echo "$1_$2" | tr .- __; }

# make_input NAME
make_input() {
    ! command -v "$(function_of input "$1")" >/dev/null || "$(function_of input "$1")"
}

PERL_HASHES='sub work {
    my $sum = 0;
    for (1 .. $_[0]) {
        my %table;
        $table{"key $_"} = [$_, "x" x ($_ % 90)] for 1 .. 60000;
        $sum += length $_->[1] for values %table;
    }
    $sum
}'

program_perl() { "$@" perl -e "$PERL_HASHES print work(16)"; }

program_perl_threads() {
    "$@" perl -Mthreads -e "$PERL_HASHES"' print $_->join for map { threads->create(\&work, 6) } 1, 2'
}

# With its own pools turned off, so that every object comes from malloc.
program_python3() {
    PYTHONMALLOC=malloc "$@" python3 -c '
import json
rows = [{"id": i, "name": str(i) * 3, "tags": [i, i / 2]} for i in range(40000)]
for _ in range(16): rows = json.loads(json.dumps(rows))
print(len(json.dumps(rows)))'
}

program_lua5_4() {
    "$@" lua5.4 -e '
local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
local function count(t) return t[1] and 1 + count(t[1]) + count(t[2]) or 1 end
local kept, sum, words = tree(16), 0, {}
for round = 1, 900 do
    sum = sum + count(tree(12))
    for i = 1, 1000 do words[(round * 1000 + i) % 50000] = ("w" .. i):rep(i % 9 + 1) .. round end
end
print(sum + count(kept))'
}

input_gawk() {
    awk 'BEGIN { for (i = x = 1; i <= 3000000; i++) {
        x = x * 16807 % 2147483647
        printf "w%x%s", x % (i % 7 ? 3000 : 900000), i % 9 ? " " : "\n" } }' >words.txt
}
program_gawk() {
    "$@" gawk '{ for (i = 1; i <= NF; i++) count[toupper($i)]++; lines[$1] = lines[$1] " " NR }
        END { print length(count), length(lines) }' words.txt
}

input_jq() {
    awk 'BEGIN { for (i = 0; i < 100000; i++)
        printf "{\"id\":%d,\"name\":\"user %d\",\"tags\":[\"t%d\",\"u%d\"],\"at\":{\"x\":%d}}\n",
            i, i * 7919, i % 97, i % 13, i % 1000 }' >rows.json
}
program_jq() {
    "$@" jq -cs 'map(. + {label: (.name + "/" + (.tags | join("-")))}) | group_by(.at.x) |
        map(map(.label | length) | add)' rows.json
}

program_sqlite3() {
    "$@" sqlite3 :memory: "
    CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 700000)
        SELECT i, upper(hex(i * 7919)) || replace(printf('%d-%d', i, i), '1', 'one') AS s FROM n;
    CREATE INDEX by_text ON t(s);
    SELECT count(*), length(group_concat(lower(s))) FROM t GROUP BY substr(s, 1, 6)"
}

input_xmllint() {
    awk 'BEGIN { print "<list>"; for (i = 0; i < 360000; i++)
        printf "<item id=\"%d\" kind=\"k%d\"><name>item %d</name><size>%d</size></item>\n",
            i, i % 50, i * 7919, i % 1000; print "</list>" }' >items.xml
}
program_xmllint() {
    "$@" xmllint --xpath 'count(//item[contains(concat(name, @kind), "7k")][size > 99])' items.xml
}

# c_source FUNCTIONS
c_source() {
    awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) printf "struct s%d{int a,b[8];};" \
        "int f%d(struct s%d*p,int n){int t=0;for(int i=0;i<n&&i<8;i++){if(p->b[i]>%d)t+=p->b[i]*p->a;" \
        "else t-=g(p->a,i,\"text\",t+n*%d);}return t;}\n", i, i, i, i, i }'
}

input_clang_format() { c_source 3500 >long.c; }
program_clang_format() { "$@" clang-format --style=LLVM long.c; }

input_cppcheck() { c_source 700 >short.c; }
program_cppcheck() { "$@" cppcheck --quiet --enable=style short.c 2>&1; }

program_bash() {
    "$@" bash -c 'declare -A table
        for ((i = 0; i < 250000; i++)); do key="key $i"; table[${key// /_}]="${key^^}:$((i * i))"; done
        echo ${#table[@]}'
}

# These run phases.c, which `make bench-phases` builds and puts on the PATH.
program_phases_single() { "$@" phases single; }
program_phases_adjacent() { "$@" phases adjacent; }
program_phases_large() { "$@" phases large; }
