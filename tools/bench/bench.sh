#!/bin/sh
# usage: bench.sh MDRIVER FOLDER LIBRARY...
# Times mm.c beside libc and the libraries, without and with --touch, and prints Markdown tables.
set -e
mdriver=$1 folder=$2
shift 2

# Leaves "--vs LIBRARY" in the arguments for each library that loads.
for library; do
    shift
    if why=$(echo 'a 0 1' | "$mdriver" -a --vs "$library" -f /dev/stdin 2>&1); then
        set -- "$@" --vs "$library"
    else
        printf 'Left out %s (%s)\n\n' "$library" "$why"
    fi
done

# Turns the driver's tables into one, with speeds in millions of requests a second.
markdown() {
    awk '
        function row(label, util, divisor, format,    i) {
            gsub(/\|/, "\\|", label)
            printf "| %s | %s |", label, util
            for (i = 1; i <= columns; i++)
                printf " " format " |", $i / divisor
            print ""
        }
        /^Results for mm/ { section = "util"; getline; next }
        /^Kops of each/ {
            section = "speed"
            getline
            columns = NF - 1
            printf "| Trace | Utilization |"
            for (i = 1; i <= columns; i++) {
                if ($i != "libc")
                    gsub(/^lib|(_minimal)?\.so.*/, "", $i)
                printf " %s |", $i
                rule = rule "---:|"
            }
            print "\n|---|---:|" rule
            next
        }
        NF == 0 { section = "" }
        section == "util" { util[traces++] = $1 == "Total" ? $2 : $3 }
        section == "speed" {
            label = $0
            for (i = 1; i <= columns; i++)
                sub(/^ *[^ ]+ +/, "", label)
            if (rows < traces)
                row(rows == traces - 1 ? "Mean (geometric for speed)" : label, util[rows + 0], 1000, "%.1f")
            else
                row(label, "", 1, "%.2f")
            rows++
        }'
}

table() {
    printf 'Millions of requests a second, %s:\n\n' "$1"
    shift
    report=$("$mdriver" -avl -t "$folder" "$@") || { printf '%s\n' "$report" >&2 && exit 1; }
    printf '%s\n' "$report" | markdown
}

table 'with payloads untouched' "$@"
echo
table 'writing each block and reading it before its free' --touch "$@"
