#include "evaluate.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/allocator/builtin.h"
#include "driver/os/scratch.h"
#include "word_size.h"

/* Call it after anything that fails, so that no allocator is blamed for the machine. */
static void exit_if_machine_is_at_fault(void)
{
    const char *const problem = scratch_problem();
    if (problem != NULL)
        errx(EXIT_TROUBLE, "%s", problem);
}

setup_t evaluate_set_up(const options_t *options, const listener_t *listener)
{
    setup_t setup = {.options = options, .listener = listener};
    if (word_size_has_job()) { /* the peers are 64-bit, and the job has all the rest */
        setup.peers = allocators_load(&(options_t){0});
        return setup;
    }
    setup.peers = allocators_load(options);
    scratch_open(NULL);
    const char *const reason =
        options->course != NULL ? course_read(options->course, &setup.course) : NULL;
    if (reason != NULL) {
        exit_if_machine_is_at_fault();
        errx(EXIT_TROUBLE, "--course needs a handout: %s", reason);
    }
    for (size_t i = 0; i < options->traces.count; i++)
        sets_add(&setup.named, options->traces.items[i]);
    return setup;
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
static bool find_source_and_course(const setup_t *setup, const char *operand, evaluation_t *e)
{
    const options_t *const options = setup->options;
    e->course = setup->course;
    e->error = source_find(operand, &e->source);
    if (e->error != NULL) {
        e->trouble = access(operand, R_OK) != 0;
        return false;
    }
    if (options->debug)
        list_add_each(&e->source.flags, "-O0", "-DMM_DEBUG", NULL);
    if (options->course == NULL) /* make has looked at the built-in one's folder already */
        e->error = course_find(
            operand != NULL || mdriver_builtin.in_handout ? e->source.beside : NULL, &e->course);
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
        e->error = must_copy("--rules needs readelf and nm, from binutils");
}

evaluation_t evaluate(const setup_t *setup, const char *operand)
{
    if (word_size_has_job())
        return word_size_do_job(setup);
    evaluation_t e = {0};
    const bool found = find_source_and_course(setup, operand, &e);
    if (found && setup->options->rules_only) {
        check_rules_only(setup, &e);
    } else if (found) {
        e.traces = choose_traces(setup, &e.course);
        word_size_evaluate(setup, &e);
        e.trouble = e.bits == 0 && !compiler_works();
    }

    if (e.error != NULL || (e.bits != 0 && !evaluation_passed(&e)) ||
        e.conditions == CONDITIONS_NO_MEMLIB)
        exit_if_machine_is_at_fault();

    /* The compiler's errors would only hide that the file is for another lab. */
    char *const other_lab = e.error != NULL ? source_other_lab(&e.source) : NULL;
    if (other_lab != NULL) {
        free(e.error);
        e.error = other_lab;
        e.trouble = false;
    }
    return e;
}
