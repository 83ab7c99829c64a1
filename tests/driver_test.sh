# The driver's command line and reports, on allocators that are correct.
. tests/lib.sh

ring=$(cd "$BUILD/tests" && pwd)/mdriver-ring bump=${ring%ring}bump
sample=tests/traces/classic.rep

# names_in LIST: prints the names in that list in config.h.
names_in() { sed -n "/define $1/,/^\$/p" config.h | grep -o '"[^"]*"' | tr -d '"'; }

# fill FOLDER LIST: writes a small trace for each name in the list.
fill() {
    mkdir -p "$1"
    for name in $(names_in "$2"); do echo 'a 0 8' >"$1/$name"; done
}

prints_the_courses_lines() {
    # The bump allocator takes 112 + 64 + 312 + 16 bytes, and 350 / 504 is 69.4%.
    exits 0 "$bump" -vgf $sample
    has out '^Results for mm malloc:$'
    has out '^trace +valid +util +ops +secs +Kops +name$'
    has out '^ 0 +yes +69\.4% +7 +0\.[0-9]*[1-9][0-9]* +[0-9]+  classic\.rep$'
    has out '^Total +69\.4% +7 +[0-9.]+ +[0-9]+$'
    has out '^Perf index = 42 \(util\) \+ [0-9]+ \(thru\) = [0-9]+/100$'
    counts out 'correct:' 1
    index=$(sed -n 's|^Perf index.*= \(.*\)/100|\1|p' "$tmp/out")
    [ "$(tail -n 2 "$tmp/out" | tr '\n' ' ')" = "correct:1 perfidx:$index " ]
}

utilization_is_the_plain_mean() {
    echo 'a 0 8' >"$tmp/half.rep"
    exits 0 "$bump" --verbose --file "$PWD/$sample" "$tmp/half.rep"
    has out '^ 1 +yes +50\.0% +1 '
    has out '^Total +59\.7% +8 '
}

details_are_printed_only_on_request() {
    exits 0 "$ring" -f $sample
    has out '^Team Name:next-fit ring$'
    lacks out 'Results|Reading|correct'
    lacks err .
    exits 0 "$ring" -Vf $sample
    has out '^Results for mm malloc:$'
    exits 0 "$ring" -aVlf $sample
    lacks out 'Team|Member'
    has out "^Reading tracefile: $sample"
    has out '^Results for libc malloc:$'
    has out '^ 0 +yes +- +7 '
}

a_missing_team_is_only_a_warning() {
    exits 0 "$bump" -f $sample
    has err 'warning: .*team'
    exits 0 "$bump" -af $sample
    lacks err .
}

help_and_manual_list_the_same_options() {
    exits 0 "$ring" --version
    has out '^mdriver \(malloclab\) [0-9]+\.[0-9]+'
    exits 0 "$ring" -h
    grep -o -- '--[a-z-]*' "$tmp/out" | sort -u >"$tmp/helped"
    grep '^| `-' docs/driver.md | cut -d '|' -f 2 | grep -o -- '--[a-z-]*' | sort -u >"$tmp/manual"
    has helped shrink
    diff "$tmp/helped" "$tmp/manual"
}

# refuses PATTERN ARG...: with those arguments, the driver must exit with 2 and that message.
refuses() {
    pattern=$1
    shift
    exits 2 "$bump" -af $sample "$@"
    has err "$pattern"
}

bad_options_are_refused() {
    refuses 'try .* --help' -x
    refuses 'needs a size' --heap 12X
    refuses 'needs a size' --heap 0
    refuses 'this build can address' --heap 1e30
    refuses 'needs a number of seconds' --timeout -1
    refuses 'needs a number of seconds' --timeout nan
    refuses 'whole number' --check=0
    refuses 'needs an mm_check or mm_checkheap' --check
    refuses 'classic.rep:2: there is no request here' --break 2
    refuses 'cannot be used with --no-fork' --no-fork --shrink "$tmp/small.rep"
    refuses 'draws one trace' -f $sample --map "$tmp/map.svg"
    refuses 'need different files' --map "$tmp/both" --shrink "$tmp/both"
    refuses 'cannot write' --map "$tmp/nowhere/map.svg"
    refuses 'cannot write' --map /dev/full
}

an_output_never_replaces_a_trace() {
    cp $sample "$tmp/mine.rep"
    ln -s mine.rep "$tmp/link"
    for option in --map --shrink; do
        exits 2 "$ring" -f "$tmp/mine.rep" $option "$tmp/link"
        has err 'would overwrite'
    done
    cmp $sample "$tmp/mine.rep"
}

every_sample_has_its_right_values() {
    exits 0 "$ring" --json --check --touch -t tests/traces
    has err '^Using every trace in tests/traces$'
    lacks err warning
    counts out '"name": ".*"valid": true, "requests": 7, "peak_bytes": 350,' 7
    [ "$(grep -o '"file": "[^"]*' "$tmp/out" | sed 's|.*/||' | tr '\n' ' ')" = \
        'classic.rep cmu2014.rep cmu2016.rep mit stanford.script two-number.rep windows.rep ' ]
}

the_first_complete_set_in_a_folder_is_used() {
    fill "$tmp/set" LAB_TRACEFILES
    echo 'not a trace' >"$tmp/set/other.rep"
    exits 0 "$ring" -vgt "$tmp/set/"
    has out "^Using the lab's traces in"
    [ "$(awk '/ yes / { print $NF }' "$tmp/out")" = "$(names_in LAB_TRACEFILES)" ]
    fill "$tmp/set" DEFAULT_TRACEFILES
    exits 0 "$ring" -vt "$tmp/set"
    has out '^Using the default traces in'
    mkdir "$tmp/empty"
    exits 2 "$ring" -t "$tmp/empty"
    has err 'no traces in'
    exits 2 "$ring" -t "$tmp/absent"
    has err 'absent: No such file'
}

finds_its_own_traces_from_any_folder() {
    mkdir -p "$tmp/prefix/bin" "$tmp/prefix/share/malloclab/traces"
    cp $sample "$tmp/prefix/share/malloclab/traces"
    cp "$ring" "$tmp/prefix/bin/mdriver"
    cd /
    exits 0 "$tmp/prefix/bin/mdriver" -v
    has out 'yes.*classic.rep'
    mv "$tmp/prefix/share/malloclab/traces" "$tmp/prefix/bin"
    exits 0 "$tmp/prefix/bin/mdriver"
    has out 'Using .*prefix/bin/traces$'
    rm -r "$tmp/prefix/bin/traces"
    exits 2 "$tmp/prefix/bin/mdriver"
    has err 'name a folder with -t'
}

a_bad_file_fails_alone_and_gives_no_grade() {
    printf 'a 0 8\nf 0\nf 0\n' >"$tmp/twice.rep"
    printf 'a 0 1000000000\na 1 1000000000\n' >"$tmp/huge.rep"
    printf '1\n9\na 0 8\n' >"$tmp/cut.rep"
    exits 2 "$ring" -vg -f "$tmp/twice.rep" -f "$tmp/absent.rep" "$tmp/huge.rep" -f tests "$tmp/cut.rep"
    has err 'twice.rep:3: id 0 is freed a second time'
    has err 'absent.rep: No such file'
    has err 'huge.rep:2: .*limit of 1073741824'
    has err 'tests:1: Is a directory'
    counts err 'cut.rep: warning: .* 9 requests.* 1' 1
    has out '^ 4 +yes'
    has out '^Terminated with 4 errors$'
    lacks out perfidx
}

bad_traces_are_refused_with_little_memory() {
    [ -z "$SANITIZE" ] || skip 'a sanitizer cannot start under ulimit -v'
    printf '99\n4000000000\n4000000000\n1\na 0 8\n' >"$tmp/large-header.rep"
    printf '99\n50000000\n1\n1\na 4000000000 8\n' >"$tmp/sparse.rep"
    ulimit -v 65536
    exits 2 "$ring" "$tmp/large-header.rep" -f /dev/zero -f "$ring"
    has err 'large-header.rep:5: .*limit is 50000000'
    counts err ':1: .*binary file' 2
    exits 0 "$ring" "$tmp/sparse.rep"
    exits 2 "$ring" --heap 1G $sample
    has err 'cannot reserve a heap'
}

the_labs_limit_is_for_the_labs_traces() {
    # The bump allocator needs 24 MB for this.
    printf '99\n1\n3\n1\nr 0 8000000\nr 0 8000000\nr 0 8000000\n' | tee "$tmp/t.rep" >"$tmp/realloc-bal.rep"
    exits 1 "$bump" -a "$tmp/realloc-bal.rep"
    has out '^ERROR .*returned NULL: out of memory.* limit is 20 MiB '
    exits 0 "$bump" -av "$tmp/t.rep"
    has out '^Total +33.3%'
    echo 'a 0 2000' >"$tmp/t.rep"
    exits 1 "$bump" -a --heap 1.5KiB "$tmp/t.rep"
    has out 'limit is 1536 bytes '
}

an_incomplete_set_of_traces_gives_no_grade() {
    fill "$tmp/most" LAB_TRACEFILES
    rm "$tmp/most/binary2-bal.rep" "$tmp/most/expr-bal.rep"
    exits 0 "$ring" -t "$tmp/most"
    has err "is missing 2 of the lab's traces.*: expr-bal.rep, binary2-bal.rep\$"
    exits 2 "$ring" -gt "$tmp/most"
    lacks out 'correct:|perfidx:|Perf index'
    has err 'no grade'
}

an_output_replaces_only_a_file_of_the_same_kind() {
    mkdir "$tmp/kinds"
    cp $sample "$tmp/kinds/short1.rep"
    cp $sample "$tmp/kinds/short2.rep"
    cp examples/bump.c "$tmp/kinds/mm.c"
    cd "$tmp/kinds"
    for option in --map --shrink; do
        for name in short1.rep mm.c -v; do exits 2 "$ring" $option $name short2.rep; done
    done
    cmp short1.rep short2.rep
    cmp mm.c "$OLDPWD/examples/bump.c"
    for _ in once again; do exits 1 "$ring" --heap 100 --map map.svg --shrink small.rep short1.rep; done
    cp map.svg old.svg
    exits 2 "$ring" --map map.svg absent.rep
    cmp map.svg old.svg
    [ "$(echo *)" = 'map.svg mm.c old.svg short1.rep short2.rep small.rep' ]
}

names_are_escaped_in_json_and_svg() {
    needs python3
    odd=$(printf '%s/<a> & "b" \\ \303\251\360\237\230\200\t\377.rep' "$tmp")
    cp $sample "$odd"
    exits 0 "$bump" --json -vg --map "$tmp/map.svg" -f "$odd"
    python3 -c 'import json, sys, xml.etree.ElementTree as xml
report = json.load(open(sys.argv[1]))
trace, = report["traces"]
assert trace["name"] == "<a> & \"b\" \\ \xe9\U0001f600\t\ufffd.rep"
assert (trace["heap_bytes"], trace["error"]) == (504, None) and trace["seconds"] > 0
assert abs(trace["util"] - 350 / 504) < 1e-9 and 42 <= report["perf_index"] <= 82
assert "<a> & \"b\" \\ \xe9" in "".join(xml.parse(sys.argv[2]).getroot().itertext())
' "$tmp/out" "$tmp/map.svg"
}

the_map_shows_where_blocks_were() {
    # The heap has 792 bytes, so each row of the map is 4 bytes. Block 0 fills rows 2 to 99 for two
    # requests, and block 1 fills the rows above them.
    awk 'BEGIN { print "a 0 392\na 1 384\nf 0"; for (i = 0; i < 100; i++) print "f -1" }' >"$tmp/two.rep"
    exits 0 "$bump" --map "$tmp/map.svg" "$tmp/two.rep"
    has map.svg '98\.0% utilization of a heap of 792 bytes<'
    has map.svg 'peak: 776 live bytes at line 2<'
    has map.svg "d='M0 0M0 2h2M0 3h2.*M0 99h2M1 102h102.*M1 197h102'"
}

the_map_of_a_long_trace_stays_small() {
    awk 'BEGIN { for (i = 0; i < 50000; i++) print "a", i, 1 + i * i % 60 "\nf", int(i / 2) * 2 + 50000 * (i % 2) }' >"$tmp/long.rep"
    exits 0 "$bump" --map "$tmp/map.svg" "$tmp/long.rep"
    has map.svg '>100000<'
    [ "$(wc -c <"$tmp/map.svg")" -lt 2000000 ]
}

# library NAME SOURCE: compiles the source into the shared library $tmp/NAME.
library() {
    printf '#include <stdlib.h>\n%s\n' "$2" | $CC ${BITS:+-m$BITS} -w -shared -fPIC -x c - -o "$tmp/$1"
}
malloc_and_realloc='void *je_realloc(void *p, size_t n) { return realloc(p, n); }
    void *je_malloc(size_t n) { return malloc(n); }'

another_allocator_is_timed_beside_ours() {
    library libpeer.so "$malloc_and_realloc void je_free(void *p) { free(p); }"
    exits 0 "$ring" --vs "$tmp/libpeer.so" --json tests/traces/stanford.script
    has out '"name": "libpeer.so", "seconds": [0.]*[1-9]'
    has err '^ +mm +libc +libpeer.so +name$'
    has err "^ +1\\.00 +[0-9.]+ +[0-9.]+ +mm's speed divided by each"

    needs jq
    mkdir "$tmp/bench" && cp $sample "$tmp/bench"
    exits 0 sh tools/bench/bench.sh "$ring" examples/bump.c "$tmp/bench" "$tmp/libpeer.so" libabsent.so
    counts out '^Left out libabsent.so' 1
    counts out '^\| Trace \| mm util \| bump util \| mm \| bump \| libc \| peer \|$' 2
    counts out '^\| (classic.rep|Mean.*) \| [0-9.]+% \| 69.4% (\| [0-9]+\.[0-9] ){4}\|$' 4
}

touch_writes_payloads_and_a_crash_in_a_library_names_that_library() {
    library libspy.so "$malloc_and_realloc void je_free(void *p) { if (p && *(char *)p == 1) abort(); free(p); }"
    printf 'r 0 64\nf 0\n' >"$tmp/one.rep"
    exits 1 "$ring" --touch --vs "$tmp/libspy.so" "$tmp/one.rep"
    has out "^ERROR .*line 2.*libspy.so's free\\(block 0\\) crashed with SIGABRT"
    has out 'gdb .* --touch --vs .*libspy.so'
}

glibc_tunables_has_no_empty_entry() {
    library libtell.so "$malloc_and_realloc void je_free(void *p) { free(p); } int puts(const char *);
        __attribute__((constructor)) void tell(void) { puts(getenv(\"GLIBC_TUNABLES\")); }"
    exits 0 env GLIBC_TUNABLES= "$ring" --vs "$tmp/libtell.so" $sample
    has out '^glibc.rtld.optional_static_tls=[0-9]+$'
}

a_library_without_an_allocator_is_refused() {
    library libhalf.so "$malloc_and_realloc"
    refuses 'does not define malloc, free and realloc' --vs "$tmp/libhalf.so"
    refuses 'cannot load libabsent.so' --vs libabsent.so
}

every_speed_is_its_requests_over_its_seconds() {
    seq 500 | sed 's/.*/a & 8/' >"$tmp/many.rep"
    exits 0 "$ring" -l --json "$tmp/many.rep" "$tmp/many.rep"
    awk '/ yes |^Total/ { sub(/ many.rep/, ""); ratio = $(NF - 2) / $(NF - 1) / 1000 / $NF
        print (ratio > 0.99 && ratio < 1.01 ? "right" : "wrong") }' "$tmp/err" >"$tmp/rows"
    counts rows right 6
    json '.kops * ([.traces[].seconds] | add) - 1 | fabs < 1e-6'
}

the_built_in_allocator_needs_no_tool() {
    exits 0 env PATH=/nowhere CC=/nowhere "$ring" --json --check $sample
    json '.status == "passed" and .rules == []'
}

shrink_does_not_overwrite_its_input() {
    exits 1 "$ring" --heap 100 --shrink "$tmp/shrunk.rep" $sample
    exits 2 "$ring" --heap 100 --shrink "$tmp/shrunk.rep" "$tmp/shrunk.rep"
    has err 'would overwrite the trace'
}

check prints_the_courses_lines
check utilization_is_the_plain_mean
check details_are_printed_only_on_request
check a_missing_team_is_only_a_warning
check help_and_manual_list_the_same_options
check bad_options_are_refused
check an_output_never_replaces_a_trace
check every_sample_has_its_right_values
check the_first_complete_set_in_a_folder_is_used
check finds_its_own_traces_from_any_folder
check a_bad_file_fails_alone_and_gives_no_grade
check bad_traces_are_refused_with_little_memory
check the_labs_limit_is_for_the_labs_traces
check an_incomplete_set_of_traces_gives_no_grade
check an_output_replaces_only_a_file_of_the_same_kind
check names_are_escaped_in_json_and_svg
check the_map_shows_where_blocks_were
check the_map_of_a_long_trace_stays_small
check another_allocator_is_timed_beside_ours
check touch_writes_payloads_and_a_crash_in_a_library_names_that_library
check glibc_tunables_has_no_empty_entry
check a_library_without_an_allocator_is_refused
check every_speed_is_its_requests_over_its_seconds
check the_built_in_allocator_needs_no_tool
check shrink_does_not_overwrite_its_input
