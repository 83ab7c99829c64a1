#include "evaluate.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/allocator/builtin.h"
#include "driver/allocator/class.h"
#include "driver/os/scratch.h"
#include "driver/trace/load.h"
#include "word_size.h"

/* Exits if an operand that was taken for a trace is not one. Otherwise a stray file among the
 * submissions would become the only trace. */
static void check_operand_traces(const options_t *options, const trace_set_t *named)
{
    for (size_t i = 0; i < named->paths.count; i++) {
        const char *const path = named->paths.items[i];
        trace_t trace;
        remark_t remark;
        if (!list_has(&options->operand_traces, path))
            continue;
        if (trace_load(named->sources.items[i], &(options_t){0}, (reading_t){0}, &trace, &remark))
            trace_free(&trace);
        else if (remark.line == 0)
            errx(EXIT_TROUBLE, "%s: %s", path, remark.text);
        else if (!remark.past_limit)
            errx(EXIT_TROUBLE,
                 "%s:%" PRIu32
                 ": %s\n%s is not an allocator, and cannot be read as a trace, so nothing was run",
                 path, remark.line, remark.text, path);
    }
}

setup_t evaluate_set_up(const options_t *options, const listener_t *listener)
{
    setup_t setup = {.options = options, .listener = listener};
    if (word_size_has_job()) { /* the peers are 64-bit, and the job file has everything else */
        setup.peers = allocators_load(&(options_t){0});
        return setup;
    }
    setup.peers = allocators_load(options);
    scratch_open(NULL);
    const char *const reason =
        options->course != NULL ? course_read(options->course, &setup.course) : NULL;
    if (reason != NULL) {
        scratch_exit_on_problem();
        errx(EXIT_TROUBLE, "--course needs a handout: %s", reason);
    }
    for (size_t i = 0; i < options->traces.count; i++)
        sets_add(&setup.named, options->traces.items[i]);
    check_operand_traces(options, &setup.named);
    list_add_list(&setup.paths, &options->allocators);
    if (options->class_path != NULL)
        class_list(options->class_path, &setup.entries, &setup.paths);
    return setup;
}

void evaluate_clean_up(setup_t *setup)
{
    if (setup->options->several) /* otherwise the evaluation owns the course */
        course_free(&setup->course);
    list_free(&setup->paths);
    list_free(&setup->entries);
    sets_free(&setup->named);
}

static trace_set_t choose_traces(const setup_t *setup, const course_t *course)
{
    const char *const folder = setup->options->folder;
    trace_set_t set = {0};
    list_add_list(&set.paths, &setup->named.paths);
    list_add_list(&set.sources, &setup->named.sources);
    if (set.paths.count == 0 && course->folder == NULL)
        set = sets_choose(folder);
    else if (set.paths.count == 0)
        set = sets_choose_listed(folder, course->folder, course->trace_folder, &course->traces);
    options_check_outputs(setup->options, &set.paths);
    return set;
}

/* Returns whether the allocator and its course can be read. */
static bool find_source_and_course(const setup_t *setup, size_t number, evaluation_t *e)
{
    const char *const operand = setup->paths.count != 0 ? setup->paths.items[number] : NULL;
    const char *const entry = setup->entries.count != 0 ? setup->entries.items[number] : NULL;
    const options_t *const options = setup->options;
    e->course = setup->course;
    e->error = source_find(operand, entry, options->course, &e->source);
    if (e->error != NULL) {
        e->trouble =
            operand == NULL || access(operand, R_OK) != 0 || source_is_unclear(operand, entry);
        return false;
    }
    if (options->debug)
        list_add_each(&e->source.flags, "-O0", "-DDEBUG", "-DMM_DEBUG", NULL);
    if (options->course == NULL) /* make has already checked the built-in allocator's folder */
        e->error = course_find(
            operand != NULL || mdriver_builtin.in_handout ? e->source.beside : NULL, &e->course);
    if (options->skip_team)
        e->course.needs_team = false;
    if (options->reference != 0)
        e->course.reference = 1e3 * options->reference;
    e->trouble = e->error != NULL;
    return e->error == NULL;
}

static void check_rules_only(const setup_t *setup, evaluation_t *e)
{
    run_t run = run_new(setup, e);
    run_check_rules(&run);
    run_free(&run);
    if (e->error == NULL && !e->rules_checked)
        e->error = must_copy("--rules needs readelf and nm (part of binutils)");
}

evaluation_t evaluate(const setup_t *setup, size_t number)
{
    if (word_size_has_job())
        return word_size_do_job(setup);
    evaluation_t e = {0};
    const bool found = find_source_and_course(setup, number, &e);
    if (found && setup->options->rules_only) {
        check_rules_only(setup, &e);
    } else if (found) {
        e.traces = choose_traces(setup, &e.course);
        word_size_evaluate(setup, &e);
        e.trouble = e.bits == 0 && !compiler_works();
        e.uncertainty = evaluation_find_uncertainty(setup->options, &e);
    }

    if (e.error != NULL || (e.bits != 0 && !evaluation_passed(&e)) ||
        e.conditions == CONDITIONS_NO_MEMLIB)
        scratch_exit_on_problem();

    /* If the file is for another lab, say that instead of showing the compiler's errors. */
    char *const other_lab = e.error != NULL ? source_other_lab(&e.source) : NULL;
    if (other_lab != NULL) {
        free(e.error);
        e.error = other_lab;
        e.trouble = false;
    }
    return e;
}
