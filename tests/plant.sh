# Helpers for the suites that add bugs to examples/segregated.c, or into the file in $original.
. tests/lib.sh

mdriver="$BUILD/mdriver -a"
bits=$(($(echo __SIZEOF_POINTER__ | $CC ${BITS:+-m$BITS} -E -P -) * 8))

# plant SED-COMMAND...: copies that file to $tmp/mine.c, and edits the copy with the commands.
plant() {
    cp "${original:-examples/segregated.c}" "$tmp/mine.c"
    edit_mine "$@"
}

# edit_mine SED-COMMAND...: each command must change something in $tmp/mine.c.
edit_mine() {
    for edit; do
        sed "$edit" "$tmp/mine.c" >"$tmp/edited.c"
        ! cmp -s "$tmp/mine.c" "$tmp/edited.c" || fail "changes nothing: $edit"
        mv "$tmp/edited.c" "$tmp/mine.c"
    done
}

# random_trace REQUESTS LARGEST: prints a trace of random requests. Every awk prints the same trace.
random_trace() {
    awk -v requests="$1" -v largest="$2" '
        function below(n) { seed = (seed * 75 + 74) % 65537; return seed % n }
        BEGIN {
            for (i = 0; i < requests; i++) {
                id = below(requests / 8)
                size = 1 + below(below(2) ? 24 : largest)
                if (!live[id]) { print "a", id, size; live[id] = 1 }
                else if (below(4) == 0) print "r", id, size
                else { print "f", id; live[id] = 0 }
            }
        }'
}
