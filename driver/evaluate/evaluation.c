#include "evaluation.h"

#include <stdlib.h>

#include "driver/os/compiler.h"

double outcome_util(const outcome_t *outcome)
{
    const wide_t heap_bytes = outcome->heap_bytes;
    return heap_bytes == 0 ? 0 : (double)outcome->peak_bytes / (double)heap_bytes;
}

double outcome_kops(const outcome_t *outcome, size_t who)
{
    return (double)outcome->requests / outcome->seconds[who] / 1e3;
}

size_t evaluation_outcome_count(const evaluation_t *e)
{
    return e->bits != 0 ? e->traces.paths.count : 0;
}

constants_t evaluation_constants(const evaluation_t *e)
{
    return sets_is_substitute(&e->traces) ? course_our_constants() : e->course.constants;
}

static totals_t totals_of(const evaluation_t *e, const constants_t *constants, size_t who)
{
    measurement_t *const all = must_calloc(evaluation_outcome_count(e), sizeof *all);
    size_t count = 0;
    for (const outcome_t *o = e->outcomes; o < e->outcomes + evaluation_outcome_count(e); o++)
        if (o->kind == OUTCOME_VALID)
            all[count++] =
                (measurement_t){o->remark.weight, o->requests, outcome_util(o), o->seconds[who]};
    const totals_t totals = score_totals(constants, all, count);
    free(all);
    return totals;
}

score_t evaluation_score(const evaluation_t *e)
{
    score_t score = {0};
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        const outcome_kind_t kind = e->outcomes[i].kind;
        score.valid += kind == OUTCOME_VALID;
        score.refused += kind == OUTCOME_REFUSED;
        score.errors += kind != OUTCOME_VALID && kind != OUTCOME_SKIPPED;
    }
    if (score.errors != 0 || score.valid == 0)
        return score;
    const constants_t constants = evaluation_constants(e);
    for (size_t who = 0; who < e->timed; who++)
        score.totals[who] = totals_of(e, &constants, who);
    score.points = score_points(&constants, score.totals[MM], e->course.reference);
    score.libc_points =
        score_points_against(&constants, score.totals[MM], score.totals[LIBC].speed);
    return score;
}

bool evaluation_passed(const evaluation_t *e)
{
    return e->bits != 0 && evaluation_score(e).errors == 0;
}

bool evaluation_lacks_reference(const evaluation_t *e)
{
    return evaluation_passed(e) && evaluation_constants(e).relative && e->course.reference == 0;
}

uncertainty_t evaluation_find_uncertainty(const options_t *options, const evaluation_t *e)
{
    size_t slow = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        const outcome_t *const o = &e->outcomes[i];
        if (o->kind == OUTCOME_NO_TIME ||
            (o->kind == OUTCOME_FAILED && o->result.fault.kind == FAULT_SLOW))
            slow++;
        else
            wrong += o->kind == OUTCOME_FAILED;
    }
    const bool is_graded = e->course.folder != NULL || options->class_path != NULL;
    if (e->course.flags_unknown)
        return UNCERTAIN_FLAGS;
    if (is_graded && e->error != NULL && compile_should_try_clang(&e->course, e->error) &&
        !compiler_is_clang((compiler_t){"clang", ""}))
        return UNCERTAIN_NO_CLANG;
    if (e->course.bits_unknown && options->bits == 0)
        return UNCERTAIN_BITS;
    if (slow != 0 && wrong == 0 && !options->budget_given)
        return UNCERTAIN_BUDGET;
    if ((wrong != 0 || e->error != NULL) && e->size_note.kind == SIZE_32_NOT_TRIED && is_graded)
        return UNCERTAIN_NO_32_BIT;
    return wrong != 0 && e->conditions == CONDITIONS_NO_MEMLIB && !options->strict
               ? UNCERTAIN_NO_MEMLIB
               : UNCERTAIN_NONE;
}

bool evaluation_has_grade(const evaluation_t *e)
{
    return !e->trouble && e->uncertainty == UNCERTAIN_NONE && evaluation_score(e).refused == 0 &&
           sets_is_gradable(&e->traces) && e->size_note.kind != SIZE_COURSE_UNAVAILABLE &&
           !evaluation_lacks_reference(e);
}

static void serialize_outcome(stream_t stream, outcome_t *outcome)
{
    SERIALIZE(stream, outcome->kind);
    SERIALIZE(stream, outcome->remark);
    SERIALIZE(stream, outcome->requests);
    SERIALIZE(stream, outcome->peak_bytes);
    SERIALIZE(stream, outcome->heap_bytes);
    SERIALIZE(stream, outcome->seconds);
    SERIALIZE(stream, outcome->result);
    SERIALIZE(stream, outcome->course_view);
    SERIALIZE(stream, outcome->course_line);
    outcome->clues = serialize_pointer(stream, outcome->clues, sizeof *outcome->clues);
    outcome->waste = serialize_pointer(stream, outcome->waste, sizeof *outcome->waste);
}

static void serialize_evaluation(stream_t stream, evaluation_t *e)
{
    source_serialize(stream, &e->source);
    course_serialize(stream, &e->course);
    sets_serialize(stream, &e->traces);
    SERIALIZE(stream, e->bits);
    serialize_text(stream, &e->error);
    serialize_text(stream, &e->warnings);
    SERIALIZE(stream, e->trouble);
    SERIALIZE(stream, e->size_note);
    SERIALIZE(stream, e->uncertainty);
    SERIALIZE(stream, e->conditions);
    SERIALIZE(stream, e->inspection);
    SERIALIZE(stream, e->rules_checked);
    serialize_list(stream, &e->violations);
    SERIALIZE(stream, e->timed);
    if (!stream.writing && e->bits != 0)
        e->outcomes = must_calloc(evaluation_outcome_count(e), sizeof *e->outcomes);
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        serialize_outcome(stream, &e->outcomes[i]);
    SERIALIZE(stream, e->profile);
    SERIALIZE(stream, e->shrink_tried);
    SERIALIZE(stream, e->shrunk);
}

void evaluation_save(const char *path, evaluation_t *e)
{
    const stream_t stream = serialize_open(path, true);
    serialize_evaluation(stream, e);
    serialize_close(stream);
}

evaluation_t evaluation_load(const char *path)
{
    evaluation_t e = {0};
    const stream_t stream = serialize_open(path, false);
    serialize_evaluation(stream, &e);
    serialize_close(stream);
    return e;
}

void evaluation_free(evaluation_t *e)
{
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        free(e->outcomes[i].clues);
        free(e->outcomes[i].waste);
    }
    free(e->outcomes);
    source_free(&e->source);
    course_free(&e->course);
    sets_free(&e->traces);
    free(e->error);
    free(e->warnings);
    list_free(&e->violations);
}
