# Helpers for the suites that add a bug to an allocator, and check the driver's explanation of it.
. tests/plant.sh

trace=$tmp/random.rep
random_trace 400 400 >"$trace"

# fails SED-COMMAND...: adds the bug, and saves the driver's explanation as one line in $tmp/said.
# The driver tries only its own word size, which saves a second build.
fails() {
    plant "$@"
    exits 1 $mdriver --bits "$bits" --timeout "${timeout:-5}" "$tmp/mine.c" $trace
    sed -n '/^Cause: /,/^$/p' "$tmp/out" | grep . >"$tmp/cause" || fail "no cause: $(cat "$tmp/out")"
    [ "$(wc -l <"$tmp/cause")" -le 15 ] || fail "over 15 lines: $(cat "$tmp/out")"
    sed -n 2p "$tmp/cause" | grep -q '^        in ' || fail "no source line: $(cat "$tmp/out")"
    sed 's/\(heap offset -*[0-9]*\) (0x[0-9a-f]*)/\1/g' "$tmp/cause" | tr -s '\n ' ' ' >"$tmp/said"
    # A sanitizer stops an out-of-bounds memcpy itself, so there the two builds may fail differently.
    [ -n "$SANITIZE" ] || lacks said 'fails in a different way'
}

# at FUNCTION TEXT: finds the first line of that function in mine.c that contains the text. Prints
# a pattern that matches "FUNCTION (mine.c:LINE)".
at() {
    awk -v name="$1" -v text="$2" '
        /^[a-z].*\)$/ { inside = index($0, name "(") }
        inside && index($0, text) { print name " \\(mine.c:" NR "\\)"; exit }' "$tmp/mine.c" |
        grep . || echo 'no such line'
}

says() { has said "$*"; }
unwritten='bytes at heap offset [0-9]+, which the allocator had never written, and used the value 0x(a5)+[a-z ]*\. in'
over_payload="bytes at heap offset [0-9]+, over block [0-9]+'s live payload, starting at byte [0-9]+\\. in"
