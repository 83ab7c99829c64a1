# mmrun --record.
. tests/programs/lib.sh
mdriver=$(cd "$BUILD" && pwd)/mdriver
trace="$tmp/my trace.rep"

# The header's counts are correct, ids are in order, only live blocks are used, and no size is 0.
trace_is_classic() {
    awk 'NR <= 4 { header[NR] = $1; next }
        NF == 0 { next }
        $1 == "a" && ids % 256 == 128 { ids += 128 }
        $1 == "a" ? $2 != ids++ : !live[$2] { wrong = 1 }
        $1 == "f" ? NF != 2 : (NF != 3 || $3 < 1) { wrong = 1 }
        { live[$2] = $1 != "f"; requests++ }
        END { exit wrong || header[1] < 4 || header[2] != ids || header[3] != requests }' "$trace"
    "$mdriver" --bits "$bits" "$trace"
}

# records SCENARIO REQUESTS
records() {
    correct
    cd "$tmp"
    run 0 --record "${trace##*/}" -- "$program" "$1"
    trace_is_classic
    [ "$(sed 1,4d "$trace" | tr '\n' ,)" = "$2" ] || fail "$(cat "$trace")"
}
check records known_calls 'a 0 11,a 1 1,r 0 5000,f 1,a 2 12,f 0,'
check records calls_around_children 'a 0 11,a 1 1,r 0 5000,f 1,a 2 12,f 0,'
check records calls_then_exec 'a 0 4242,f 0,a 1 11,a 2 1,r 1 5000,f 2,a 3 12,f 1,'
check records large_calls 'a 0 1,r 0 1000000,r 0 90000000,r 0 2,f 0,'

records_threads() {
    correct
    run 0 --record "$trace" -- "$program" threads_and_forks
    trace_is_classic
    counts "${trace##*/}" '^r' 80000
}
check records_threads

crash_leaves_the_calls_so_far() {
    correct
    run $((128 + $1)) --record "$trace" -- "$program" calls_then_signal "$1"
    trace_is_classic
    counts "${trace##*/}" '^[af]' 10000
}
check crash_leaves_the_calls_so_far 9
check crash_leaves_the_calls_so_far 11

failed_write_is_an_error() {
    correct
    (
        ulimit -f 100
        run 125 --record "$trace" -- "$program" calls_then_signal 0
    )
    has err 'cannot write .*my trace.rep: File too large$'
    trace_is_classic
}
check failed_write_is_an_error

trace_must_be_writable() {
    correct
    refuses 125 'cannot write /dev/full: .* regular file' --record /dev/full "$program" known_calls
    refuses 125 'cannot write .*: No such file' --record "$tmp/no/trace" "$program" known_calls
}
check trace_must_be_writable

recording_continues() {
    correct
    TRACE=$trace run 0 --record "$trace" -- "$program" "$1"
    chmod 600 "$trace"
    trace_is_classic
    counts "${trace##*/}" '^a [0-9]+ 4242$' 5000
}
check recording_continues calls_as_daemon
check recording_continues calls_after_raw_close

exit_in_a_handler_leaves_a_valid_trace() {
    compile races races.c
    export SAVE_NO_COVERAGE=1
    for _ in 1 2 3 4 5; do
        run 0 --record "$trace" -- "$program" exit_in_handler
        trace_is_classic
    done
}
check exit_in_a_handler_leaves_a_valid_trace

# keeps TEXT STATUS MESSAGE COMMAND...: a file with this text is unchanged after mmrun fails.
# In TEXT, a comma stands for a newline and @ for a zero byte.
keeps() {
    echo "$1" | tr ',@' '\n\0' | tee "$tmp/before" >"$tmp/old"
    status=$2 message=$3
    shift 3
    refuses "$status" "$message" --record "$tmp/old" -- "$@"
    cmp "$tmp/before" "$tmp/old"
}

other_file_is_kept() {
    correct
    keeps "$1" 125 'will not replace .*: it is not a trace' "$program" known_calls
}
for text in 'print(1)' '# only a comment' 1,2,3,4 'a 1 2,and prose' 'a 0 1,@'; do
    check other_file_is_kept "$text"
done

old_trace_is_kept() {
    old='9,1,1,1,a 0 5'
    correct
    keeps "$old" 125 'it is an argument of the program' "$program" known_calls "$tmp/old"
    echo '#!/no/interpreter' >"$tmp/script"
    chmod +x "$tmp/script"
    keeps "$old" 127 'script: the file exists, but its interpreter .* not found' "$tmp/script"
    run 127 --record "$tmp/new.rep" -- "$tmp/script"
    [ ! -e "$tmp/new.rep" ]
    compile own_malloc own_malloc.c
    keeps "$old" 125 'it defines its own malloc' "$program"
    library gone
    compile missing_library host.c "$library"
    rm "$library"
    keeps "$old" 127 'gone.so' "$program"
}
check old_trace_is_kept

any_trace_is_replaced() {
    correct
    for old in tests/traces/*.rep; do
        "$mdriver" --bits "$bits" "$old" >/dev/null 2>&1 || continue
        cat "$old" >"$trace"
        run 0 --record "$trace" -- "$program" known_calls
        counts "${trace##*/}" . 10
    done
    run 0 --record "$trace" -- "$program" no_calls
    run 0 --record "$trace" -- "$program" known_calls
}
check any_trace_is_replaced
