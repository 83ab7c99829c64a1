# The driver's folders depend on each other in one direction only, and each does only its own job.
. tests/lib.sh

# Each part may include headers only from itself and the parts before it.
order='os options trace course allocator replay diagnose analyze evaluate report'

each_part_includes_only_earlier_parts() {
    allowed=
    for part in $order; do
        allowed=$allowed${allowed:+|}$part
        grep -r '#include "driver/' driver/$part* >>"$tmp/all" || true
        grep -r '#include "driver/' driver/$part* | grep -Ev "\"driver/($allowed)[/.]" >>"$tmp/wrong" || true
    done
    [ "$(wc -l <"$tmp/all")" = "$(grep -r '#include "driver/' driver | wc -l)" ]
    has all 'driver/report/'
    lacks wrong .
}

code_that_measures_prints_nothing() {
    grep -rE '\b(printf|puts|putchar|warnx?|perror)\(|(printf\(|, )std(out|err)\b' --include='*.c' driver >"$tmp/prints"
    has prints '^driver/report/'
    lacks prints '^driver/(trace|course|allocator|replay|diagnose|analyze|evaluate)/'
}

code_that_reports_runs_nothing() {
    grep -rE '\b((process|sandbox|compile|symbols|probe|bestfit|profile)_[a-z_]+|replay_trace|[a-z]+_find)\(' \
        --include='*.c' driver >"$tmp/runs"
    has runs '^driver/evaluate/'
    lacks runs '^driver/report/'
}

check each_part_includes_only_earlier_parts
check code_that_measures_prints_nothing
check code_that_reports_runs_nothing
