# The driver fails each broken allocator, at the right line and for the right reason.
. tests/lib.sh

broken=$BUILD/tests/mdriver-broken
sample=tests/traces/classic.rep

# The request of 77 bytes, on line 4, triggers most of the bugs.
trace=$tmp/trigger.rep
printf '%s\n' 'a 7 40' 'a 8 24' 'a 200 16' 'a 9 77' 'a 10 8' 'f 8' 'r 7 9000' 'r 7 8000' 'f 200' \
    'f 9' 'f 7' >"$trace"

# The same trace, with two thousand harmless requests added.
awk 'function noise(from) { for (i = from; i < from + 500; i++) print "a", i, 8 + i % 9 * 8 }
    NR == 1 { noise(1000) } NR == 7 { noise(2000) } { print }
    END { for (i = 1000; i < 1500; i++) print "f", i "\nf", i + 1000 }' "$trace" >"$tmp/long.rep"

# fails FAULT LINE PATTERN [OPTION...]: the driver must report that error at that line of the trace.
# Its output is saved in $tmp/report. The trace that --shrink writes must fail for the same reason.
fails() {
    export FAULT="$1"
    line=$2 pattern=$3
    shift 3
    exits 1 "$broken" -a "$@" -f "$trace"
    has out "^ERROR \\[trace 0, line $line\\]: $pattern"
    has out "^    The failing request is $trace:$line: "
    has out "^    gdb --args $broken --no-fork .*-f $trace\$"
    has out '^Terminated with 1 errors$'
    cp "$tmp/out" "$tmp/report"

    case $FAULT in hang | timed-* | tenth-init) long=$trace ;; *) long=$tmp/long.rep ;; esac
    export ASAN_OPTIONS=detect_leaks=0 # for speed
    # The next two runs get no compiler, so they do not search for the source line again. The
    # exception is tenth-init, for which the driver is slower without a compiler.
    case $FAULT in tenth-init) compiler=$CC ;; *) compiler=/nowhere ;; esac
    exits 1 env CC="$compiler" "$broken" -a "$@" -f "$long" --shrink "$tmp/small.rep"
    has out '^Shrank [0-9]+ requests to [1-3], in '
    exits 1 env CC="$compiler" "$broken" -a "$@" -f "$tmp/small.rep"
    has out "^ERROR .*$(echo "$pattern" | grep -Eo 'SIG[A-Z]+|overlaps|aligned|outside|returned|overwrote|preserve|exit|timed out|failed' | tail -n 1)"
    lacks err 'rep: warning'
}

bad='mm_malloc\(77\) for block 9'

wrong_return_values_are_caught() {
    fails init 1 'mm_init failed'
    fails null 4 "$bad returned NULL\$"
    fails misalign 4 "$bad returned a payload that is not aligned to 8 bytes"
    fails outside 4 "$bad returned a payload that is partly or wholly outside the heap's 192 bytes"
    fails enclose 4 "$bad returned a payload that overlaps block 200"
    fails overlap 4 "$bad returned a payload that overlaps block 200"
    has report '^    Block 9 has 77 bytes at heap offset 88 .*, allocated at trace line 4$'
    has report '^    Block 200 has 16 bytes at heap offset 88 .*, allocated at trace line 3$'
}

damage_is_traced_to_its_cause() {
    fails flip 4 "$bad overwrote byte 5 of block 200's payload, at heap offset 93 "
    has report 'first noticed at trace line 9'
    has report ' --break 4 '
    fails free-scribbles 6 "mm_free\\(block 8\\) overwrote byte 0 of block 10's payload"
    has report 'first noticed at trace line 11'
}

realloc_must_keep_every_byte() {
    fails realloc-zeroes 7 'mm_realloc\(block 7, 9000\) did not preserve byte 0 of block 7'
    fails realloc-drops-byte 7 'mm_realloc\(block 7, 9000\) did not preserve byte 39 of block 7'
    fails realloc-in-place 8 'mm_realloc\(block 7, 8000\) did not preserve byte 7999 of block 7'
    has report 'allocated at trace line 1, resized at line 8$'
}

writes_outside_the_heap_are_caught() {
    fails past-break 4 "$bad wrote outside the heap, at heap offset 192 .*, past the heap's end at 192"
    fails well-past-break 4 "$bad wrote outside the heap, at heap offset 5192 .*, past the heap's end"
    fails write-then-grow 4 "$bad wrote outside the heap, at an address that was past the heap's end"
    fails before-heap 4 "$bad wrote outside the heap, at heap offset -1 .*, before"
    fails far-past-break 4 "$bad crashed with SIGSEGV .* at heap offset 1000192 .*, past the heap's end"
}

later_passes_are_checked_too() {
    fails second-init 4 "$bad overwrote"
    has report 'this failure is in the second pass'
    fails tenth-init 4 "$bad overwrote"
    has report 'this failure is in the pass after timing'
    fails timed-crash 4 "$bad crashed with SIGSEGV"
    fails timed-idle 11 'something at or before this line returned a wrong block'
    fails timed-init 1 'mm_init failed'
    has report 'this failure is in the timed pass'
}

crashes_exits_and_hangs_name_their_line() {
    fails null-pointer 4 "$bad crashed with SIGSEGV .* at NULL\\+16"
    fails unchecked-sbrk 4 "$bad crashed with SIGSEGV .* out of memory, .* limit is 256 MiB"
    fails abort 4 "$bad crashed with SIGABRT"
    fails killed 4 "$bad crashed with SIGKILL"
    fails recurse 4 "$bad crashed with SIGSEGV"
    fails exit 4 "$bad called exit\\(0\\)"
    fails free-exits 6 'mm_free\(block 8\) called exit\(3\)'
    has report '^    Block 8 has 24 bytes at heap offset 56 .*, allocated at trace line 2$'
    fails hang 4 "$bad timed out: it did not return within 0.5 s" --timeout 0.05
}

check_names_the_first_bad_line() {
    fails inconsistent 4 "mm_check, called after $bad, returned 0" --check
    fails inconsistent 4 "mm_check, called after $bad, returned 0" --check=7
    has report 'first noticed at trace line 7'
    fails check-crashes 1 'mm_check, called after .* crashed with SIGABRT' --check
    FAULT=inconsistent
    exits 0 "$broken" -f "$trace"
    FAULT=count-checks
    exits 0 "$broken" --check=5 -f "$trace"
    counts out '^checked$' 3 # after requests 5, 10 and 11
}

odd_but_correct_allocators_pass() {
    printf '%s\n' 'a 0 0' 'a 1 0' 'r 128 300' 'r 128 500' 'r 0 8' 'f 1' 'r 128 0' 'r 5 0' 'f -1' >"$tmp/odd.rep"
    for FAULT in none null-for-0 reinit; do
        export FAULT
        exits 0 "$broken" --touch -f "$tmp/odd.rep"
    done
}

other_traces_still_run_after_a_failure() {
    export FAULT=abort
    exits 0 "$broken" -vg $sample "$trace" $sample
    has out '^ERROR \[trace 1, line 4\]'
    has out '^ 1 +no +- +- +- +-  trigger.rep$'
    counts out ' yes ' 2
    lacks out 'Perf index'
    [ "$(tail -n 2 "$tmp/out" | tr '\n' ' ')" = 'correct:2 perfidx:0 ' ]
}

output_to_a_pipe_is_not_lost_or_repeated() {
    FAULT=exit "$broken" "$trace" "$trace" 2>&1 | cat >"$tmp/out"
    counts out '^Team Name:broken' 1
    counts out '^(last words){2}$' 1
    counts out '^ERROR' 2
}

json_is_alone_on_standard_output() {
    export FAULT=chatter
    exits 0 "$broken" --json -V "$trace"
    lacks out 'chatter|Team|Reading'
    has err chatter
    FAULT=flip
    exits 2 "$broken" --json "$trace" -f "$tmp/absent"
    has out '"perf_index": null,'
    has out '"valid": false, "requests": 11, .*"util": null, .*"error": "ERROR .*overwrote.*\\n'
    has out '"requests": null, .*"error": ".*absent: No such file'
}

the_map_is_drawn_up_to_a_failure() {
    for FAULT in abort init; do
        export FAULT
        exits 1 "$broken" --map "$tmp/map.svg" "$trace"
        has map.svg 'up to the failure'
        lacks map.svg 'nan|inf'
    done
}

shrink_writes_nothing_without_a_failure() {
    exits 0 "$broken" --shrink "$tmp/none.rep" "$trace"
    has err 'was not written'
    [ ! -e "$tmp/none.rep" ]
}

shrink_shows_progress_only_on_a_terminal() {
    needs script
    export FAULT=flip
    exits 1 script -qec "$broken --shrink $tmp/small.rep $trace" /dev/null
    has out 'Shrinking: 2 requests'
    exits 1 "$broken" --shrink "$tmp/small.rep" "$trace"
    lacks err Shrinking
}

the_printed_command_traps_before_the_request() {
    export FAULT=abort
    odd="$tmp/it's \$(false) odd.rep"
    cp "$trace" "$odd"
    exits 1 "$broken" --heap 1M "$odd"
    command=$(sed -n 's/^    gdb --args //p' "$tmp/out")
    exits 133 sh -c "ulimit -c 0; $command; exit" # SIGTRAP comes before the abort
    FAULT=flip
    exits 1 "$broken" --no-fork "$trace"
    has out 'line 9\]: something at or before this line overwrote byte 5 of block 200'
}

check wrong_return_values_are_caught
check damage_is_traced_to_its_cause
check realloc_must_keep_every_byte
check writes_outside_the_heap_are_caught
check later_passes_are_checked_too
check crashes_exits_and_hangs_name_their_line
check check_names_the_first_bad_line
check odd_but_correct_allocators_pass
check other_traces_still_run_after_a_failure
check output_to_a_pipe_is_not_lost_or_repeated
check json_is_alone_on_standard_output
check the_map_is_drawn_up_to_a_failure
check shrink_writes_nothing_without_a_failure
check shrink_shows_progress_only_on_a_terminal
check the_printed_command_traps_before_the_request
