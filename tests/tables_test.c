/* The text that the driver prints for a run: its tables, its score and its warnings. */
#include <string.h>

#include "driver/report/comparison.h"
#include "driver/report/notes.h"
#include "driver/report/text.h"
#include "tests/driver/sample.h"

static void print(void)
{
    CAPTURE(text_print(&options, &e));
}

/* Several allocators, each a copy of the current sample. They are valid until the next call. */
static evaluation_t *copies(size_t count)
{
    static evaluation_t *all;
    free(all);
    all = must_calloc(count, sizeof *all);
    while (count > 0)
        all[--count] = e;
    return all;
}

static void each_allocators_table_has_its_own_times(void)
{
    options.show_libc = true;
    print();
    CHECK(has(printed, "libc malloc:\n.*\n"
                       " 0 +yes +- +1000 +0.0020* +500 +one.rep\n"
                       " 1 +yes +- +3000 +0.00150* +2000 +two.rep\n"
                       "Total +- +4000 +0.00350* +1143\n"));
    CHECK(has(printed, "mm malloc:\n.*\n"
                       " 0 +yes +75.0% +1000 +0.010* +100 +one.rep\n"
                       " 1 +yes +25.0% +3000 +0.00750* +400 +two.rep\n"
                       "Total +50.0% +4000 +0.01750* +229\n"));
}

static void speeds_are_compared_by_their_geometric_mean(void)
{
    print();
    CHECK(has(printed, "mm +libc +libpeer.so +name\n +100 +500 +200 +one.rep\n"
                       " +400 +2000 +800 +two.rep\n +200 +1000 +400 .*\n +1.00 +0.20 +0.50 "));
    sample_fails(0, FAULT_NULL);
    print();
    CHECK(has(printed, "name\n +400 +2000 +800 +two.rep\n +400 +2000 +800 "));
    sample_fails(1, FAULT_NULL);
    print();
    CHECK(lacks(printed, "libpeer"));
}

static void libc_alone_is_compared_only_on_request(void)
{
    e.timed = FIRST_PEER;
    print();
    CHECK(lacks(printed, "one.rep"));
    options.show_libc = true;
    print();
    CHECK(has(printed, "^ +100 +500 +one.rep$"));
}

static void the_index_is_a_sum_or_the_lesser_part(void)
{
    options.grade = true;
    print();
    CHECK(has(printed, "^Perf index = 30 .util. \\+ 15 .thru. = 45/100$"));
    CHECK(has(printed, "^correct:2\nperfidx:45$"));
    e.course.constants.lesser = true;
    print();
    CHECK(has(printed, "^Perf index = 50 .util. & 38 .thru. = 38/100$"));
}

static void a_failed_trace_has_no_figures_and_leaves_no_total(void)
{
    options.show_libc = options.grade = true;
    sample_fails(1, FAULT_NULL);
    print();
    CHECK(has(printed, "libc malloc:\n.*\n.*\n 1( +-){5} +two.rep\nTotal( +-){4}\n"));
    CHECK(has(printed, "mm malloc:\n.*\n.*\n 1 +no( +-){4} +two.rep\nTotal( +-){4}\n"));
    CHECK(has(printed, "^Terminated with 1 errors\ncorrect:1\nperfidx:0$"));
}

static void a_skipped_trace_counts_for_nothing(void)
{
    options.show_table = options.grade = true;
    outcomes[1].kind = OUTCOME_SKIPPED;
    print();
    CHECK(has(printed, "^ 1( +-){5} +two.rep\nTotal +75.0% +1000 "));
    CHECK(has(printed, "^correct:1\nperfidx:52$")); /* 45 + 40 / 6 */
    outcomes[0].kind = OUTCOME_SKIPPED;
    print();
    CHECK(lacks(printed, "Perf index|nan"));
}

static void an_allocator_that_is_not_built_is_one_error(void)
{
    options.grade = true;
    e.bits = 0;
    e.error = "the reason";
    print();
    CHECK(has(printed, "^Terminated with 1 errors\ncorrect:0\nperfidx:0$"));
    CHECK(same(warned, "the reason\n"));
    e.trouble = true;
    print();
    CHECK(lacks(printed, "correct:|perfidx:") && has(warned, "^the reason$"));
}

static void set_team(const char *const fields[TEAM_FIELDS])
{
    options.skip_team = false;
    e.course.has_team = e.inspection.has_team = true;
    for (size_t i = 0; i < TEAM_FIELDS; i++)
        snprintf(e.inspection.team[i], INSPECTED_TEXT, "%s", fields[i]);
    print();
}

static void the_team_has_a_line_for_each_member(void)
{
    set_team((const char *[]){"T", "A", "a", "B", "b"});
    CHECK(has(printed, "^Team Name:T\nMember 1 :A:a\nMember 2 :B:b$") && same(warned, ""));
    set_team((const char *[]){"T", "A", "a", "B", ""});
    CHECK(has(printed, "^Member 2 :B:$"));
    set_team((const char *[]){"T", "A", "a", "", "b"});
    CHECK(has(printed, "^Member 2 ::b$"));
    set_team((const char *[]){"T", "A", "a", "", ""});
    CHECK(lacks(printed, "Member 2"));
}

static void a_team_needs_a_name_and_a_first_member(void)
{
    for (size_t empty = 0; empty < 3; empty++) {
        const char *fields[] = {"T", "A", "a", "B", "b"};
        fields[empty] = "";
        set_team(fields);
        CHECK(has(warned, "warning: .*team"));
    }
    e.inspection.later = true;
    print();
    CHECK(same(warned, ""));
    e.inspection.later = e.course.has_team = false;
    print();
    CHECK(same(warned, ""));
}

static void shrinking_is_reported_with_its_counts_and_limits(void)
{
    options.shrink_path = "small.rep";
    e.shrink_tried = true;
    print();
    CHECK(has(warned, "repeat.*small.rep") && lacks(printed, "small.rep"));
    e.shrunk = (shrunk_t){.before = 70, .after = 1};
    print();
    CHECK(has(printed, " 70 .* 1, .*small.rep$") && lacks(printed, "--heap|time limit"));
    e.shrunk = (shrunk_t){70, 4, 3, 4096};
    print();
    CHECK(has(printed, " 3 s") && has(printed, "--heap 4096"));
}

static void every_rule_violation_is_named(void)
{
    sample_breaks_rules();
    print();
    CHECK(has(warned, "warning.*first violation\n.*warning.*second violation$"));
    CAPTURE(text_print_rules(&e));
    CHECK(same(printed, "first violation\nsecond violation\n"));
    e.violations.count = 0;
    e.error = "the reason";
    CAPTURE(text_print_rules(&e));
    CHECK(same(printed, "") && has(warned, "the reason"));
}

/* ---- Several allocators ---- */

static void each_allocator_has_a_row_and_its_remarks(void)
{
    outcome_t passes[] = {outcomes[0], outcomes[1]};
    evaluation_t *const all = copies(4);
    sample_fails(1, FAULT_NULL);
    sample_breaks_rules();
    all[0].outcomes = all[3].outcomes = passes;
    all[0].bits = all[1].bits = 32;
    all[1].source.name = "a-longer-name.c";
    all[2] = (evaluation_t){.source.name = "typo.c", .error = "first line\nsecond line"};
    all[3].source.name = "rules.c";
    all[3].violations = e.violations;
    CAPTURE(comparison_print(&options, all, 4));
    CHECK(has(printed, "^lab {14}passed +32 +2/2 +50.0% +229 +45$"));
    CHECK(has(printed, "^a-longer-name.c  failed +32 +1/2 +- +- +0$"));
    CHECK(has(printed, "^typo.c +not built( +-){4} +0$"));
    CHECK(
        has(printed, "^typo.c:\n +first line\n\nrules.c:\n.*first violation\n.*second violation$"));
    CHECK(lacks(printed, "^lab:|one.rep"));
}

static void traces_of_one_name_share_a_row_only_between_handouts(void)
{
    char *paths[] = {"copy/two.rep", "copy/new.rep", NULL};
    evaluation_t *const all = copies(2);
    all[1].traces.paths.items = paths;
    options.show_table = true;
    CAPTURE(comparison_print(&options, all, 2));
    CHECK(has(printed, "trace\n +75.0% +100 +- +one.rep\n +25.0% +400 +- +two.rep\n"
                       " +- +75.0% +100 +two.rep\n +- +25.0% +400 +new.rep\n\n"));
    all[0].course.folder = all[1].course.folder = "handout";
    CAPTURE(comparison_print(&options, all, 2));
    CHECK(has(printed, "one.rep\n +25.0% +400 +75.0% +100 +two.rep\n +- +25.0% +400 +new.rep\n\n"));
}

static void why_is_answered_for_each_that_was_built(void)
{
    evaluation_t *const all = copies(2);
    all[1] = (evaluation_t){.source.name = "typo.c", .error = "the reason"};
    options.why = true;
    static waste_t waste;
    outcomes[0].waste = &waste;
    CAPTURE(comparison_print(&options, all, 2));
    CHECK(has(printed, "^lab:\n\n.*heap") && lacks(printed, "--why"));
}

/* ---- Notes ---- */

static void print_course(void)
{
    CAPTURE(notes_print_courses(&e, 1));
}

static void a_handouts_constants_are_repeated(void)
{
    constants_t *const c = &e.course.constants;
    e.course.folder = "handout";
    c->heap_limit = 5 << 19;
    print_course();
    CHECK(has_figures(printed, "16 2.5 60 0 600") && lacks(printed, "NDEBUG|lower"));
    e.course.traces.count = 7;
    e.course.bits = 32;
    e.course.ndebug = c->weighted = true;
    c->min_space = 0.25;
    c->max_space = 0.75;
    c->min_speed = 4000;
    print_course();
    CHECK(has_figures(printed, "16 2.5 7 32 60 25 75 4 600") && has(printed, "-m32.*-DNDEBUG"));
    e.course.bits = 64;
    c->lesser = true;
    print_course();
    CHECK(has_figures(printed, "16 2.5 7 25 75 4 600") && has(printed, "lower.* and speed"));
}

static void a_handout_is_named_as_the_user_knows_it(void)
{
    e.course.folder = ".";
    print_course();
    CHECK(has(printed, "in this folder"));
    e.source = (source_t){.name = "a.zip", .file = "a.zip/mm.c", .path = "x/mm.c", .beside = "x"};
    e.course.folder = "x";
    print_course();
    CHECK(has(printed, "in a.zip:"));
    e.source.builtin = true;
    print_course();
    CHECK(has(printed, "in x:"));
    e.source.builtin = false;
    e.course.folder = "y";
    print_course();
    CHECK(has(printed, "in y:"));
}

static const char *warnings(void)
{
    CAPTURE(notes_print_warnings(&options, copies(2), 2));
    CHECK(strchr(warned, '\n') == strrchr(warned, '\n')); /* each is given once */
    return *warned != '\0' ? strchr(warned, ':') : warned;
}

static void the_word_size_warning_counts_failures_at_each_size(void)
{
    e.size_note = (word_size_note_t){SIZE_BETTER_AS_32, 0, 0};
    CHECK(has(warnings(), "lab/mm.c builds as 32-bit"));
    e.size_note = (word_size_note_t){SIZE_BETTER_AS_32, 1, 1};
    CHECK(has(warnings(), "passes as 32-bit.* two.rep "));
    e.size_note.failures = 2;
    sample_fails(0, FAULT_NULL);
    CHECK(has_figures(warnings(), "2 64 1 32"));
    outcomes[1].kind = OUTCOME_REFUSED;
    CAPTURE(notes_print_warnings(&options, &e, 1));
    CHECK(has(warned, " 2 .*64.* 1 .*32"));
    outcomes[0].kind = OUTCOME_VALID;
    CAPTURE(notes_print_warnings(&options, &e, 1));
    CHECK(has(warned, "passes as 32-bit"));
}

static void an_option_that_could_not_be_used_gets_a_warning(void)
{
    CHECK(same(warnings(), ""));
    e.timed = FIRST_PEER;
    CHECK(has(warnings(), "--vs .*lab/mm.c"));
    options.peers.count = 0;
    options.check_every = 1;
    CHECK(has(warnings(), "--check .*lab/mm.c"));
    options.peers.count = 1;
    e.bits = 0;
    CHECK(same(warnings(), ""));
}

static void kept_state_is_reported_for_the_first_trace_that_passed(void)
{
    outcomes[0].result.growth[PASS_FIRST] = outcomes[1].result.growth[PASS_FIRST] = 8;
    CHECK(has(warnings(), "set/one.rep.*mm_init"));
    outcomes[0].kind = OUTCOME_FAILED;
    CHECK(has(warnings(), "set/two.rep.*mm_init"));
}

int main(void)
{
    RUN(each_allocators_table_has_its_own_times);
    RUN(speeds_are_compared_by_their_geometric_mean);
    RUN(libc_alone_is_compared_only_on_request);
    RUN(the_index_is_a_sum_or_the_lesser_part);
    RUN(a_failed_trace_has_no_figures_and_leaves_no_total);
    RUN(a_skipped_trace_counts_for_nothing);
    RUN(an_allocator_that_is_not_built_is_one_error);
    RUN(the_team_has_a_line_for_each_member);
    RUN(a_team_needs_a_name_and_a_first_member);
    RUN(shrinking_is_reported_with_its_counts_and_limits);
    RUN(every_rule_violation_is_named);
    RUN(each_allocator_has_a_row_and_its_remarks);
    RUN(traces_of_one_name_share_a_row_only_between_handouts);
    RUN(why_is_answered_for_each_that_was_built);
    RUN(a_handouts_constants_are_repeated);
    RUN(a_handout_is_named_as_the_user_knows_it);
    RUN(the_word_size_warning_counts_failures_at_each_size);
    RUN(an_option_that_could_not_be_used_gets_a_warning);
    RUN(kept_state_is_reported_for_the_first_trace_that_passed);
}
