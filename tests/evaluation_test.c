/* Tests an evaluation's score, and that serializing an evaluation keeps every field. */
#include <math.h>

#include "tests/driver/sample.h"

static void every_outcome_but_a_skip_is_valid_or_an_error(void)
{
    for (outcome_kind_t kind = OUTCOME_VALID; kind <= OUTCOME_SKIPPED; kind++) {
        const bool error = kind != OUTCOME_VALID && kind != OUTCOME_SKIPPED;
        outcomes[1].kind = kind;
        const score_t score = evaluation_score(&e);
        CHECK(score.valid == (kind == OUTCOME_VALID ? 2 : 1) && score.errors == error);
        CHECK(score.refused == (kind == OUTCOME_REFUSED) && evaluation_passed(&e) == !error);
        CHECK((score.points.total == 0) == error);
    }
}

static void an_empty_heap_has_no_utilization(void)
{
    CHECK(outcome_util(&(outcome_t){0}) == 0);
}

static void substitute_traces_are_scored_by_our_formula(void)
{
    e.course.constants.util_weight = 1;
    CHECK(fabs(evaluation_score(&e).points.util - 50) < 1e-9);
    e.traces.searched = "elsewhere";
    CHECK(fabs(evaluation_score(&e).points.util - 50 * course_our_constants().util_weight) < 1e-9);
}

static evaluation_t got;

static void send(void)
{
    enter_new_folder();
    evaluation_save("sent", &e);
    got = evaluation_load("sent");
}

static bool same_list(const list_t *a, const list_t *b)
{
    return a->count == b->count && same(a->items[b->count - 1], b->items[b->count - 1]) &&
           a->items[a->count] == NULL;
}

static void the_source_is_sent(void)
{
    e.source = (source_t){"name", "file", "", "beside", "note", {sample_peers, 1}, true, true};
    send();
    CHECK(same(got.source.name, "name") && same(got.source.file, "file"));
    CHECK(same(got.source.note, "note"));
    CHECK(same(got.source.path, "") && same(got.source.beside, "beside"));
    CHECK(same_list(&got.source.flags, &e.source.flags) && got.source.builtin &&
          got.source.changed);
}

static void the_course_is_sent(void)
{
    e.course.folder = "folder";
    e.course.trace_folder = "traces";
    e.course.traces = (list_t){sample_paths, 2};
    e.course.scored = e.course.ndebug = e.course.has_team = true;
    e.course.clang = e.course.since_2014 = e.course.needs_team = true;
    e.course.flags = (list_t){sample_peers, 1};
    e.course.memlib = "memlib";
    e.course.reference = 9;
    e.course.bits = 32;
    e.course.globals = GLOBALS_ANY;
    send();
    CHECK(same(got.course.folder, "folder") && same(got.course.trace_folder, "traces"));
    CHECK(same_list(&got.course.traces, &e.course.traces) && got.course.constants.alignment == 16);
    CHECK(got.course.scored && got.course.ndebug && got.course.has_team);
    CHECK(got.course.clang && got.course.since_2014 && got.course.needs_team &&
          got.course.reference == 9);
    CHECK(same_list(&got.course.flags, &e.course.flags) && same(got.course.memlib, "memlib"));
    CHECK(got.course.bits == 32 && got.course.globals == GLOBALS_ANY);
}

static void the_set_of_traces_is_sent(void)
{
    e.traces.sources = (list_t){sample_violations, 2};
    e.traces.missing = (list_t){sample_peers, 1};
    e.traces.kind = SET_EVERY_FILE;
    e.traces.intended_kind = SET_LAB;
    e.traces.folder = "folder";
    e.traces.searched = "searched";
    send();
    CHECK(same_list(&got.traces.paths, &e.traces.paths) && got.traces.kind == SET_EVERY_FILE);
    CHECK(same_list(&got.traces.sources, &e.traces.sources) && got.traces.intended_kind == SET_LAB);
    CHECK(same_list(&got.traces.missing, &e.traces.missing));
    CHECK(same(got.traces.folder, "folder") && same(got.traces.searched, "searched"));
}

static void each_outcome_is_sent(void)
{
    static clues_t clues = {.symbol_count = 3, .symbols[MAX_SITES - 1].line = 4};
    static waste_t waste = {.growth_no_split = true};
    sample_fails(1, FAULT_HANG);
    outcomes[1].course_view = COURSE_ONLY;
    outcomes[1].course_line = 8;
    outcomes[1].remark.line = 6;
    outcomes[1].clues = &clues;
    outcomes[0].waste = &waste;
    send();
    const outcome_t *const o = &got.outcomes[1];
    CHECK(o->kind == OUTCOME_FAILED && o->requests == 3000 && o->peak_bytes == 100);
    CHECK(o->heap_bytes == 400 && o->seconds[LIBC] == outcomes[1].seconds[LIBC]);
    CHECK(o->course_view == COURSE_ONLY && o->course_line == 8);
    CHECK(o->remark.line == 6 && o->result.fault.kind == FAULT_HANG);
    CHECK(o->clues->symbols[MAX_SITES - 1].line == 4 && o->waste == NULL);
    CHECK(got.outcomes[0].clues == NULL && got.outcomes[0].waste->growth_no_split);
}

static void all_else_that_was_found_is_sent(void)
{
    sample_breaks_rules();
    e.error = "error";
    e.trouble = e.shrink_tried = e.inspection.has_team = true;
    e.conditions = CONDITIONS_COURSE;
    e.size_note.failures = 5;
    e.profile.traces = 6;
    e.shrunk.after = 7;
    send();
    CHECK(got.bits == NATIVE_BITS && got.timed == 3 && same(got.error, "error"));
    CHECK(got.trouble && got.shrink_tried && got.inspection.has_team && got.rules_checked);
    CHECK(got.size_note.failures == 5 && got.profile.traces == 6 && got.shrunk.after == 7);
    CHECK(same_list(&got.violations, &e.violations) && got.conditions == CONDITIONS_COURSE);
}

static void only_a_time_limit_that_was_given_can_make_the_grade_0(void)
{
    sample_fails(0, FAULT_SLOW);
    outcomes[1].kind = OUTCOME_NO_TIME;
    e.uncertainty = evaluation_find_uncertainty(&options, &e);
    CHECK(e.uncertainty == UNCERTAIN_BUDGET && !evaluation_has_grade(&e));
    options.budget_given = true;
    CHECK(evaluation_find_uncertainty(&options, &e) == UNCERTAIN_NONE);
    options.budget_given = false;
    sample_fails(1, FAULT_NULL);
    CHECK(evaluation_find_uncertainty(&options, &e) == UNCERTAIN_NONE);
}

int main(void)
{
    RUN(only_a_time_limit_that_was_given_can_make_the_grade_0);
    RUN(every_outcome_but_a_skip_is_valid_or_an_error);
    RUN(an_empty_heap_has_no_utilization);
    RUN(substitute_traces_are_scored_by_our_formula);
    RUN(the_source_is_sent);
    RUN(the_course_is_sent);
    RUN(the_set_of_traces_is_sent);
    RUN(each_outcome_is_sent);
    RUN(all_else_that_was_found_is_sent);
}
