#include "notes.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/replay/replay.h"
#include "explain.h"
#include "words.h"

static void add_once(list_t *notes, char *note)
{
    if (list_has(notes, note))
        free(note);
    else
        list_take(notes, note);
}

/* ---- Handouts ---- */

static void say_formula(FILE *out, const course_t *course)
{
    const constants_t *const c = &course->constants;
    if (c->lesser)
        fputs("the lower of the scores for utilization", out);
    else
        fprintf(out, "%g%% for utilization", 100 * c->util_weight);
    if (c->weighted)
        fprintf(out, " (%g%% to %g%%)", 100 * c->min_space, 100 * c->max_space);
    fputs(c->lesser ? " and speed" : ", the rest for speed", out);
    if (c->relative && course->reference != 0)
        fprintf(out, " (%g to %g of the reference's %.0f Kops)", c->min_speed, c->max_speed,
                course->reference / 1e3);
    else if (c->relative)
        fprintf(out, " (%g to %g of a reference allocator's)", c->min_speed, c->max_speed);
    else
        fprintf(out, " (%g to %g Kops)", c->min_speed / 1e3, c->max_speed / 1e3);
}

static void say_course(FILE *out, const source_t *source, const course_t *course)
{
    const constants_t *const c = &course->constants;
    const bool unpacked = strcmp(source->file, source->path) != 0 &&
                          same_file(course->folder, source->beside) && !source->builtin;
    fprintf(out, "From the handout in %s: alignment %" PRIu32 ", heap limit %.10g MiB",
            unpacked                           ? source->name
            : strcmp(course->folder, ".") == 0 ? "this folder"
                                               : course->folder,
            c->alignment, (double)c->heap_limit / (1 << 20));
    if (course->traces.count != 0)
        fprintf(out, ", %zu traces", course->traces.count);
    for (size_t i = 0; i < course->flags.count; i++)
        fprintf(out, ", %s", course->flags.items[i]);
    fprintf(
        out, "%s%s\n%s: ", course->bits == 32 ? ", -m32" : "", course->ndebug ? ", -DNDEBUG" : "",
        course->scored ? "Its score formula" : "It has no score formula, so the default is used");
    say_formula(out, course);
}

void notes_print_courses(const evaluation_t *all, size_t count)
{
    list_t notes = {0};
    for (const evaluation_t *e = all; e < all + count; e++)
        if (e->course.folder != NULL && e->traces.paths.count != 0) {
            text_t text;
            say_course(text_open(&text), &e->source, &e->course);
            if (e->conditions == CONDITIONS_NO_MEMLIB && e->bits != 0)
                fputs("\nIt has no usable memlib.c, so the driver's own is used, and no bug counts "
                      "as latent",
                      text.out);
            add_once(&notes, text_close(&text));
        }
    for (size_t i = 0; i < notes.count; i++)
        puts(notes.items[i]);
    list_free(&notes);
}

/* ---- Warnings ---- */

static void warn_about_set(list_t *notes, const trace_set_t *set)
{
    char *const names = list_join(&set->missing, ", ");
    if (sets_is_substitute(set))
        add_once(notes, must_format("warning: the handout's traces are not in %s (see -t), so this "
                                    "is not the course's score",
                                    set->searched));
    else if (set->missing.count != 0)
        add_once(notes, must_format(
                            "warning: %s is missing %zu of %s, so this is not the score for the "
                            "full set. Missing: %s",
                            set->folder, set->missing.count, words_set(set->intended_kind), names));
    free(names);
}

static void warn_about_traces(list_t *notes, const options_t *options, const evaluation_t *e)
{
    bool warned_about_state = false;
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        const outcome_t *const outcome = &e->outcomes[i];
        const char *const path = e->traces.paths.items[i];
        if (outcome->kind == OUTCOME_REFUSED || outcome->kind == OUTCOME_SKIPPED) {
            char *const reason = explain_outcome(options, e, i);
            add_once(notes,
                     must_format("%s%s", reason,
                                 outcome->kind == OUTCOME_SKIPPED
                                     ? "; this trace does not count in the score, and was not run"
                                     : ""));
            free(reason);
        } else if (*outcome->remark.text != '\0') {
            add_once(notes, must_format("%s: warning: %s", path, outcome->remark.text));
        }
        if (outcome->kind == OUTCOME_VALID && e->conditions != CONDITIONS_COURSE &&
            replay_kept_state(&outcome->result) && !warned_about_state) {
            warned_about_state = true;
            add_once(
                notes,
                must_format(
                    "warning: %s gave different results on two runs of %s: its heap grew "
                    "differently. Check that mm_init resets every global. The course's driver runs "
                    "all traces in one process, so it may report a different utilization",
                    e->source.file, path));
        }
    }
}

static char *word_size_warning(const evaluation_t *e)
{
    const word_size_note_t note = e->size_note;
    const char *const file = e->source.file;
    const score_t score = evaluation_score(e);
    if (note.kind == SIZE_32_NOT_TRIED)
        return must_copy("warning: 32-bit was not tried: that needs " NEEDS_32);
    if (note.kind == SIZE_COURSE_UNAVAILABLE)
        return must_copy(
            NATIVE_BITS == 64
                ? "there is no grade, since the handout builds with -m32, and that needs " NEEDS_32
                : "there is no grade, since the handout is for 64-bit, and this driver is 32-bit");
    if (note.kind == SIZE_PASSES_AT_OTHER)
        return must_format("warning: %s passes as %d-bit, but this course builds it as %" PRIu32
                           "-bit",
                           file, e->course.bits == 32 ? 64 : 32, e->course.bits);
    if (note.failures == 0)
        return must_format("warning: %s builds as 32-bit but not as 64-bit (--bits 64 shows why)",
                           file);
    if (score.errors == score.refused)
        return must_format(
            "warning: %s passes as 32-bit but fails %s as 64-bit (--bits 64 shows how)", file,
            path_name(e->traces.paths.items[note.first_failure]));
    return must_format("warning: %s fails %" PRIu32 " traces as 64-bit, and %zu as 32-bit", file,
                       note.failures, score.errors - score.refused);
}

/* The rest of a sentence that starts "there is no grade for FILE, because". */
static const char *const UNCERTAINTIES[] = {
    [UNCERTAIN_BUDGET] = "it exceeded the default time limit, and no bug was found. Give --budget "
                         "to set the limit that should count",
    [UNCERTAIN_NO_32_BIT] = "it fails as 64-bit, and could not be tried as 32-bit. Give --bits 64 "
                            "if only 64-bit should count",
    [UNCERTAIN_NO_MEMLIB] = "the handout has no usable memlib.c to show whether the course's "
                            "driver would find this bug. Give --strict to count every bug",
    [UNCERTAIN_BITS] = "the handout's Makefile calls a function to decide on -m32, and the driver "
                       "cannot evaluate it. Give --bits 32 or --bits 64",
    [UNCERTAIN_FLAGS] =
        "the handout's Makefile calls a function to choose the compiler or its "
        "flags, and the driver cannot evaluate it. Replace the call with its result",
    [UNCERTAIN_NO_CLANG] = "gcc rejects the size of an array, and no Makefile says which compiler "
                           "the course uses. Install clang, which accepts more such sizes"};

static void warn_about_build(list_t *notes, const options_t *options, const evaluation_t *e)
{
    const char *const file = e->source.file;
    const inspection_t *const seen = &e->inspection;
    const bool needs_team = e->bits != 0 && !options->skip_team && e->course.has_team &&
                            !seen->later && (!options->several || e->course.folder != NULL);
    if (needs_team && (!*seen->team[0] || !*seen->team[1] || !*seen->team[2]))
        add_once(notes, must_format("warning: fill in the team in %s: the course needs a team "
                                    "name, and the first member's name and id",
                                    file));
    if (e->source.note != NULL && !options->several)
        add_once(notes, must_copy(e->source.note));
    if (e->source.changed)
        add_once(notes,
                 must_format("warning: %s has changed since this driver was built: run make again",
                             file));
    if (evaluation_lacks_reference(e))
        add_once(
            notes,
            must_copy(
                "warning: there is no grade, because the speed of the course's reference allocator "
                "is unknown: the handout has no throughputs.txt entry for this processor. Run the "
                "course's mdriver-ref here, and give its result as --reference KOPS"));
    if (e->uncertainty != UNCERTAIN_NONE)
        add_once(notes, must_format("there is no grade for %s, because %s", file,
                                    UNCERTAINTIES[e->uncertainty]));
    if (e->size_note.kind != SIZE_AS_EXPECTED && e->size_note.kind != SIZE_FAILS_DIFFERENTLY &&
        !e->trouble)
        add_once(notes, word_size_warning(e));
    if (e->bits != 0 && options->peers.count != 0 && e->timed == FIRST_PEER)
        add_once(notes, must_format("warning: --vs is ignored for %s, which runs as 32-bit", file));
    if (e->bits != 0 && options->check_every != 0 && e->inspection.checker == CHECKER_NONE)
        add_once(notes, must_format("warning: " NO_CHECKER, file));
    if (seen->checker == CHECKER_FAILS_AFTER_INIT)
        add_once(notes, must_format("warning: %s's %s crashes, exits or hangs right after "
                                    "mm_init, so --check does not use it",
                                    file, seen->check_name));
    if (seen->checker == CHECKER_ZERO)
        add_once(notes, must_format("%s's %s returns 0 right after mm_init, so --check treats 0 as "
                                    "success. If it returns 0 to report an error, as the lab asks, "
                                    "then it has already found one right after mm_init",
                                    file, seen->check_name));
}

void notes_print_warnings(const options_t *options, const evaluation_t *all, size_t count)
{
    list_t notes = {0};
    for (const evaluation_t *e = all; e < all + count; e++) {
        warn_about_set(&notes, &e->traces);
        warn_about_build(&notes, options, e);
        warn_about_traces(&notes, options, e);
    }
    for (size_t i = 0; i < notes.count; i++)
        warnx("%s", notes.items[i]);
    list_free(&notes);
}
