# Tests of grading a whole class: exports, the choice of each student's file, limits, and feedback.
. tests/handouts.sh

ring=$project/examples/ring.c

# grade STATUS EXPORT [OPTION...]: grades the class. Saves each row's name and status in $tmp/rows.
grade() {
    status=$1 class=$2
    shift 2
    evaluate "$status" --class "$class" --csv -f "$sample" "$@"
    sed 1d "$tmp/out" | cut -d, -f1,2 | tr '\n' ';' >"$tmp/rows"
}

rows_are() { [ "$(cat "$tmp/rows")" = "$1" ] || fail "not $1 in: $(cat "$tmp/out")"; }

a_flat_export_gets_a_row_for_each_entry() {
    needs zip unzip gzip
    mkdir -p flat work/lab
    bump | tee flat/ames_1_1_mm.c flat/bo_LATE_2_2_mm-1.c flat/fay_6_6_mm.c.txt >work/lab/mm.c
    (cd work && zip -qr ../flat/cy_3_3_lab.zip lab && tar -czf ../flat/di_4_4_lab.tar.gz lab &&
        tar -cf '../flat/ed@host:5_3_handin.tar' lab)
    printf '%%PDF\0' >flat/gus_7_7_report.pdf
    touch flat/.DS_Store
    zip -qj export.zip flat/* flat/.DS_Store
    tar -cf export.tar flat
    for export in flat export.zip export.tar; do
        grade 1 $export
        rows_are "ames_1_1_mm.c,passed;bo_LATE_2_2_mm-1.c,passed;cy_3_3_lab.zip,passed;di_4_4_lab.tar.gz,passed;\
ed@host:5_3_handin.tar,passed;fay_6_6_mm.c.txt,passed;gus_7_7_report.pdf,not built;"
        has out '^gus.*,0,,gus_7_7_report.pdf is not a C file that defines mm_malloc,'
    done
    evaluate 0 flat/di_4_4_lab.tar.gz "$sample"
    has out '^Allocator: flat/di_4_4_lab.tar.gz/lab/mm.c,'
}

each_folder_of_an_export_is_searched() {
    needs zip unzip
    one='moodle/Al Bee_1_assignsubmission_file_'
    mkdir -p "$one" moodle/empty moodle/nested moodle/notes outer/assignment_9_export/submission_12
    bump >"$one/mm (1).c"
    bump >solution.c
    zip -q inner.zip solution.c
    zip -q moodle/nested/outer.zip inner.zip
    echo 'void *mm_malloc(size_t); /* void *mm_malloc(size_t n) { } */' >moodle/notes/test.c
    touch moodle/notes/a.txt
    grade 1 moodle
    rows_are 'Al Bee_1_assignsubmission_file_,passed;empty,not built;nested,passed;notes,not built;'
    has out 'empty contains no files'
    has out 'notes contains no C file that defines mm_malloc, only a.txt, test.c'
    bump >outer/assignment_9_export/submission_12/mm.c
    touch outer/assignment_9_export/submission_metadata.yml
    grade 0 outer
    rows_are 'submission_12,passed;'
    evaluate 0 --class outer --json "$sample"
    json 'length == 1 and .[0].allocator == "submission_12" and .[0].note == null'
}

a_solution_is_chosen_over_a_starter() {
    classic_handout
    mkdir -p class/idle/work class/same/work class/typo
    bump >class/idle/mm.c
    cp "$ring" class/idle/work/mine.c
    cp "$project/examples/segregated.c" lab/mm-textbook.c
    sed 's/$/\r/' lab/mm-textbook.c >class/same/mm.c
    cp "$ring" class/same/work/mine.c
    sed 's/return/retrun/' "$ring" >class/typo/mm.c
    cp lab/mm-textbook.c class/typo
    grade 1 class
    has out '^idle,passed,.*,"next-fit ring.*,"chose work/mine.c from these files: mm.c, work/mine.c"$'
    evaluate 1 --class class --course lab --json
    json 'map(.note | split(" ")[1]) == ["work/mine.c", "work/mine.c", "mm.c"]'
    json '.[2].error | test("^typo/mm.c:[0-9]+")'
}

a_solution_whose_free_starts_with_a_block_is_chosen_again_in_a_regrade() {
    classic_handout
    mkdir -p class/ann/work class/bo
    bump | tee class/ann/mm.c >class/bo/mm.c
    awk '{ print } /^void mm_free/ { getline; print "{ if (!ptr) { return; }" }' "$ring" >class/ann/work/mine.c
    cp "$project/mm.h" lab # it declares team_t
    grep -q 'if (!ptr) {' class/ann/work/mine.c
    evaluate 0 --class class --course lab --json
    json '.[0].note | startswith("chose work/mine.c ")'
    evaluate 0 --course lab class/ann
    has out '^Allocator: class/ann/work/mine.c,'
}

an_export_beside_a_stray_file_still_has_a_row_for_each_student() {
    mkdir -p class/export/submission_1 class/export/submission_2
    bump | tee class/export/submission_1/mm.c >class/export/submission_2/mm.c
    mkdir class/flat class/zoe
    bump | tee class/flat/ann_101_201_mm.c class/flat/bo_102_202_mm.c >class/zoe/zoe_103_203_mm.c
    touch class/notes.txt class/zoe/zoe_103_204_report.pdf
    grade 1 class
    rows_are 'export/submission_1,passed;export/submission_2,passed;flat/ann_101_201_mm.c,passed;flat/bo_102_202_mm.c,passed;notes.txt,not built;zoe,passed;'
}

a_folder_of_traces_or_of_students_gets_no_grade() {
    classic_handout
    mkdir -p class/ann class/bo
    bump | tee class/ann/mm.c >class/bo/mm.c
    evaluate 2 --course lab -g class
    lacks out perfidx
    has err 'class has no mm.c, but has these allocators: ann/mm.c, bo/mm.c.*--class'
    evaluate 2 --course lab -g lab/traces
    lacks out perfidx
}

a_wrong_operand_stops_the_run() {
    mkdir folder
    bump | tee a.c folder/one.c >folder/two.c
    echo 'Please regrade me.' >notes.txt
    for operands in 'a.c a.c notes.txt' notes.txt 'a.c absent.c' 'a.c absent.rep' folder; do
        evaluate 2 --csv $operands
        lacks out .
    done
    has err 'folder has no mm.c, but has one.c, two.c'
    evaluate 2 notes.txt
    has err 'notes.txt:1: '
    has err 'not an allocator, and cannot be read as a trace'
    evaluate 2 --class folder a.c
    mkdir none
    evaluate 2 --class none
    has err 'contains no submissions'
}

a_class_is_graded_by_only_one_handout() {
    classic_handout
    with_memlib
    bump >lab/mm.c
    mkdir class all
    cp -R lab class/a
    cp -R lab all/unchanged
    n=0
    for change in 'echo "#undef UTIL_WEIGHT
#define UTIL_WEIGHT 0" >>config.h' 'echo "CFLAGS += -O3" >>Makefile' 'echo "int x;" >>memlib.c' \
        'echo a 0 800 >traces/b.rep'; do
        rm -rf class/b && cp -R lab class/b
        (cd class/b && eval "$change")
        evaluate 2 --class class --csv
        has err 'would be graded differently.*--course'
        lacks out .
        cp -R class/b "all/$((n += 1))"
    done
    evaluate 0 --class all --course lab --csv
    counts out ',84,' 5
    cp lab/traces/b.rep class/b/traces
    evaluate 0 class/a class/b
    rm class/b/mm.h
    evaluate 2 --class class --csv "$sample"
    has err 'a comes with a handout, and b comes with none'
}

the_gradebook_is_utf_8_and_has_the_team() {
    mkdir class
    bump 'team_t team = {"=A", "Zo\353", "z1", "\303\211mile \355\240\200", "e2"};' >"class/$(printf 'caf\351').c"
    grade 0 class
    has out ',latent,team,note$'
    printf ",\"'=A; Zo\357\277\275 (z1); \303\211mile \357\277\275\357\277\275\357\277\275 (e2)\",\n" >team
    tail -c "$(wc -c <team)" "$tmp/out" | cmp - team
    rows_are "$(printf 'caf\357\277\275.c,passed;')"
}

an_archive_unpacks_only_into_its_folder_and_within_the_size_limit() {
    needs python3 unzip gzip
    mkdir class outside
    bump >mm.c
    python3 -c '
import io, sys, tarfile, zipfile
outside = sys.argv[1]
with tarfile.open("class/escape.tar", "w") as tar:
    tar.add("mm.c")
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, outside
    tar.addfile(link)
    for name in "link/a", outside + "/b", "../" * 9 + outside + "/c":
        tar.addfile(tarfile.TarInfo(name))
with zipfile.ZipFile("class/escape.zip", "w") as zip:
    zip.write("mm.c")
    for name in outside + "/d", "../" * 9 + outside + "/e":
        zip.writestr(zipfile.ZipInfo(name), "")' "$PWD/outside"
    dd if=/dev/null of=zeros bs=1048576 seek=257 2>/dev/null
    tar -Sczf class/large.tgz mm.c zeros
    cp mm.c class/plain.c
    grade 1 class
    has out '^large.tgz,not built,.*over the limit of 256 MiB'
    has out '^plain.c,passed'
    counts out '^escape' 2
    [ "$(echo outside/*)" = 'outside/*' ]
}

a_file_that_includes_itself_is_not_built() {
    printf '#include "self.c"\n#include "self.c"\n' >self.c
    evaluate 1 --csv self.c "$ring" "$sample"
    has out '^self.c,not built,.*nested'
    has out 'ring.c,passed'
}

a_log_is_cut_short_and_removed() {
    bump_that "static int log; if (!log) { FILE *f = fopen(\"$PWD/log\", \"w\"); fseek(f, 60 << 20, SEEK_SET);
        while (log++ < 8) fprintf(f, \"%*d\", 1 << 20, 0); fclose(f); fclose(fopen(\"left\", \"w\")); }" >a.c
    bump_that 'if (system("find \"$TMPDIR\" -name left | grep -q .") == 0) abort();' |
        sed 's/^if (system/static int once; if (!once++ \&\& system/' >b.c
    evaluate 0 --csv a.c b.c "$sample"
    [ "$(wc -c <log)" = $((64 << 20)) ]
}

# The allocator maps one file of 16 MiB 190 times. That counts as 3040 MiB of resident memory, but
# is much faster than filling so many pages.
memory_outside_the_heap_is_limited() {
    [ "$native$SANITIZE" = 64 ] || skip 'needs a 64-bit build with no sanitizer'
    echo '#include <sys/mman.h>' >a.c
    bump_that 'int file = fileno(fopen("pages", "w+"));
        if (ftruncate(file, 16 << 20) != 0) abort();
        for (int i = 0; i < 190; i++) mmap(NULL, 16 << 20, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0);
        sleep(30); abort();' >>a.c
    evaluate 1 --csv --heap 1M --timeout 60 a.c "$ring" "$sample"
    has out '^a.c,failed,.*exceeded the limit of 2048 MiB of memory'
}

# cat ends only when every process that has the pipe open has ended.
an_allocators_children_end_with_it() {
    bump_that 'static int once; if (!once++ && fork() == 0) { sleep(30); write(9, "alive\n", 6); _exit(0); }' >a.c
    { evaluate 0 a.c "$sample" && echo done >&9; } 9>&1 | cat >"$tmp/held"
    [ "$(cat "$tmp/held")" = done ]
}

the_compiler_ends_when_the_driver_is_killed() {
    mkfifo started
    printf '#!/bin/sh\nsh -c "echo >%s/started; sleep 30; echo alive >&9"; exit\n' "$PWD" >slow
    chmod +x slow
    bump >a.c
    {
        CC=$PWD/slow "$mdriver" a.c "$sample" &
        cat started >/dev/null
        kill -9 $!
        echo done >&9
    } 9>&1 | cat >"$tmp/held"
    [ "$(cat "$tmp/held")" = done ]
}

feedback_is_what_the_student_would_see() {
    classic_handout
    with_memlib
    mv lab 'the lab'
    mkdir -p 'my class/A B/lab' 'my class/typo'
    bump 'int heads[2];' >'my class/A B/lab/mm.c'
    bump_that 'if (size == 48) *(volatile int *)8 = 0;' >'my class/crash.c'
    echo 'int oops = ;' >'my class/typo/own.h'
    bump '#include "own.h"' 'void mem_heap_lo(int);' >'my class/typo/mm.c'
    touch 'my class/notes.txt'
    evaluate 1 --course "$PWD/the lab" --class "$PWD/my class" --feedback back
    lacks out 'Points of'
    [ "$(echo back/*)" = 'back/A B.txt back/crash.c.txt back/notes.txt.txt back/typo.txt' ]
    cp back/'A B.txt' "$tmp/sound" && cp back/crash.c.txt "$tmp/crash" && cat back/* >"$tmp/all"
    has crash '^        in mm_malloc \(crash.c:[0-9]+\)'
    has crash '^    gdb --args ./mdriver --no-fork crash.c .*-f traces/b.rep$'
    has all '^own.h:1:[0-9]+: error'
    has all 'notes.txt is not a C file'
    lacks all "$tmp|$project|my class|the lab/|A B"
    cp 'my class/A B/lab/mm.c' 'the lab'
    cd 'the lab'
    without_speeds() { sed -E 's/ 0\.[0-9]{9} +[0-9]+//; s/^[^ ]*: warning/warning/'; }
    "$mdriver" -a --bits "$native" -v --why mm.c 2>&1 | without_speeds >"$tmp/alone"
    has alone 'Points of the score lost'
    without_speeds <"$tmp/sound" | diff - "$tmp/alone"
}

in_new_folder a_flat_export_gets_a_row_for_each_entry
in_new_folder each_folder_of_an_export_is_searched
in_new_folder a_solution_is_chosen_over_a_starter
in_new_folder a_solution_whose_free_starts_with_a_block_is_chosen_again_in_a_regrade
in_new_folder an_export_beside_a_stray_file_still_has_a_row_for_each_student
in_new_folder a_folder_of_traces_or_of_students_gets_no_grade
in_new_folder a_wrong_operand_stops_the_run
in_new_folder a_class_is_graded_by_only_one_handout
in_new_folder the_gradebook_is_utf_8_and_has_the_team
in_new_folder an_archive_unpacks_only_into_its_folder_and_within_the_size_limit
in_new_folder a_file_that_includes_itself_is_not_built
in_new_folder a_log_is_cut_short_and_removed
in_new_folder memory_outside_the_heap_is_limited
in_new_folder an_allocators_children_end_with_it
in_new_folder the_compiler_ends_when_the_driver_is_killed
in_new_folder feedback_is_what_the_student_would_see
