#include "run.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/allocator/builtin.h"
#include "driver/os/scratch.h"
#include "driver/trace/load.h"

/* After a hang at the other word size, this replaces the default timeout, so that the user waits
 * for the full timeout only once. */
static const double OTHER_SIZE_TIMEOUT = 2;

/* Whether the code that make linked in is what compiling the file would give. */
static bool is_linked_in(const run_t *run)
{
    if (!run->e->source.builtin || mdriver_builtin.course_flags == NULL ||
        run->setup->options->debug || run->setup->options->course != NULL)
        return false;
    char *const flags = compile_course_flags(&run->e->course);
    const bool same = strcmp(flags, mdriver_builtin.course_flags) == 0;
    free(flags);
    return same;
}

/* Whether to run the traces under the course's conditions too. That is not done with --heap,
 * because the handout's memlib has its own limit. Nor is it done with --no-fork, because a debugger
 * should stop at each request in only one run. */
static bool wants_course_conditions(const run_t *run)
{
    const options_t *const options = run->setup->options;
    return !course_uses_this_driver(&run->e->course) && !sets_is_substitute(&run->e->traces) &&
           options->heap_limit == 0 && !options->no_fork;
}

/* Debug information takes a third of the compiler's time, and only a debugger needs it. */
static bool compile(run_t *run)
{
    const options_t *const options = run->setup->options;
    list_t flags = {0};
    list_add(&flags, options->debug ? "-g3" : options->no_fork ? "-g" : "-g0");
    char *messages = NULL;
    if (wants_course_conditions(run)) {
        run->library = compile_for_course(&run->build, &flags, &messages, &run->course_library);
        run->e->conditions = run->course_library != NULL ? CONDITIONS_COURSE : CONDITIONS_NO_MEMLIB;
    } else {
        run->library = compile_library(&run->build, &flags, &messages);
    }
    if (run->library == NULL)
        run->e->error = compiler_errors(messages);
    else
        run->e->warnings = compiler_warnings(messages);
    free(messages);
    list_free(&flags);
    return run->library != NULL;
}

/* A handout's memlib.c may fail to load, because it needs another file of the course's driver. */
static void drop_course_library_unless_it_loads(run_t *run)
{
    plan_t plan = run->plan;
    plan.library = run->course_library;
    plan.check_every = 0;
    if (inspect_allocator(&plan).loaded)
        return;
    free(run->course_library);
    run->course_library = NULL;
    run->e->conditions = CONDITIONS_NO_MEMLIB;
}

bool run_prepare(run_t *run)
{
    const options_t *const options = run->setup->options;
    evaluation_t *const e = run->e;
    if ((!is_linked_in(run) || wants_course_conditions(run)) && !compile(run))
        return false;
    run->folder = scratch_folder("run");
    run->plan = (plan_t){.library = run->library,
                         .folder = run->folder,
                         .heap_address = e->course.constants.heap_address,
                         .heap_limit = options->heap_limit,
                         .alignment = e->course.constants.alignment,
                         .allocators = run->setup->peers,
                         .touch = options->touch,
                         .check_every = options->check_every,
                         .realloc_0_is_null = e->course.constants.weighted,
                         .last_pass = PASS_SECOND,
                         .timeout = run->hung && !options->timeout_given ? OTHER_SIZE_TIMEOUT
                                                                         : options->timeout};
    e->inspection = inspect_allocator(&run->plan);
    if (!e->inspection.loaded)
        e->error = must_format("%s: error: %s", e->source.file, e->inspection.error);
    else if (options->check_every != 0 && e->inspection.checker == CHECKER_NONE &&
             !options->several)
        errx(EXIT_TROUBLE, NO_CHECKER, e->source.file);
    if (run->course_library != NULL)
        drop_course_library_unless_it_loads(run);
    return e->inspection.loaded;
}

void run_check_rules(run_t *run)
{
    evaluation_t *const e = run->e;
    if (is_linked_in(run)) {
        e->rules_checked = mdriver_builtin.violations != NULL;
        list_add_lines(&e->violations, e->rules_checked ? mdriver_builtin.violations : "");
        return;
    }
    char *const errors = compile_survey(&run->build);
    if (errors != NULL)
        e->error = compiler_errors(errors);
    else
        e->rules_checked = compile_check_rules(&run->build, &e->violations);
    free(errors);
}

bool run_load_trace(const run_t *run, size_t number, trace_t *trace, remark_t *remark)
{
    const options_t *const options = run->setup->options;
    const evaluation_t *const e = run->e;
    const reading_t reading = {.stop_at_count = e->course.constants.weighted,
                               .largest = run->course_library != NULL && NATIVE_BITS == 64
                                              ? e->course.constants.heap_limit
                                              : 0};
    if (!trace_load(e->traces.sources.items[number], options, reading, trace, remark))
        return false;
    /* Substitute traces do not use the course's heap limit, whatever their names. */
    if (!sets_is_substitute(&e->traces))
        trace->course_limit = course_heap_limit(&e->course, e->traces.paths.items[number]);
    /* A trace that the user named may run on our heap instead, unless its sizes are too large. */
    const uint64_t limit = trace->huge_sizes != NULL ? e->course.constants.heap_limit
                           : e->traces.kind == SET_NAMED || options->heap_limit != 0
                               ? 0
                               : trace->course_limit;
    if (limit == 0 || trace->peak_bytes < limit)
        return true;
    remark->line = trace->peak_line;
    snprintf(remark->text, sizeof remark->text,
             "%" PRIu64 " bytes are live here, so no allocator can run this trace within the "
             "course's heap limit of %" PRIu64 " bytes",
             trace->peak_bytes, limit);
    trace_free(trace);
    return false;
}

plan_t run_plan_with_budget(const run_t *run)
{
    const double budget = run->setup->options->budget;
    plan_t plan = run->plan;
    if (budget != 0)
        plan.deadline = deadline_in(budget);
    return plan;
}

run_t run_new(const setup_t *setup, evaluation_t *e)
{
    run_t run = {
        .setup = setup,
        .e = e,
        .build = {.source = &e->source, .course = &e->course, .compiler = compiler_default()}};
    /* The compiler affects the speed. "cc" means that the user has not chosen one. */
    if (e->course.clang && strcmp(run.build.compiler.name, "cc") == 0)
        compile_use_clang(&run.build);
    return run;
}

void run_free(run_t *run)
{
    compile_free(&run->build);
    free(run->library);
    free(run->course_library);
    free(run->folder);
}
