/* mdriver: replays traces through allocators, checks every result, and scores space and speed.
 * docs/driver.md is the manual, and driver/ holds the modules. */
#include <locale.h>
#include <stdlib.h>

#include "driver/evaluate/batch.h"
#include "driver/evaluate/word_size.h"
#include "driver/os/home.h"
#include "driver/os/output.h"
#include "driver/replay/timing.h"
#include "driver/report/comparison.h"
#include "driver/report/csv.h"
#include "driver/report/feedback.h"
#include "driver/report/json.h"
#include "driver/report/map.h"
#include "driver/report/progress.h"
#include "driver/report/text.h"

static const listener_t LISTENER = {progress_trace, progress_shrink, progress_batch, map_write};

static void report(const options_t *options, FILE *document, evaluation_t *all, size_t count)
{
    if (options->rules_only)
        text_print_rules(all);
    else if (options->several)
        comparison_print(options, all, count);
    else
        text_print(options, all);
    if (options->json)
        json_print(document, options, all, count);
    if (options->csv)
        csv_print(document, options, all, count);
    if (options->feedback != NULL)
        feedback_write(options, all, count);
    must_close(document, "standard output");
}

static int exit_status(const options_t *options, const evaluation_t *e)
{
    if (options->rules_only)
        return e->error != NULL           ? EXIT_TROUBLE
               : e->violations.count != 0 ? EXIT_FAULT
                                          : EXIT_SUCCESS;
    if (e->trouble || evaluation_score(e).refused != 0 ||
        e->size_note.kind == SIZE_COURSE_UNAVAILABLE ||
        (options->grade && !evaluation_has_grade(e)))
        return EXIT_TROUBLE;
    return evaluation_passed(e) || options->grade ? EXIT_SUCCESS : EXIT_FAULT;
}

int main(int argc, char **argv)
{
    timing_prepare();
    home_find(argv[0]);
    options_t options = options_parse(argc, argv);
    setup_t setup = evaluate_set_up(&options, &LISTENER);
    FILE *const document = options.json || options.csv ? output_claim_stdout() : stdout;
    setvbuf(stdout, NULL, _IONBF, 0); /* so that a crash loses nothing that the allocator printed */
    if (setlocale(LC_CTYPE, "C.UTF-8") == NULL) /* for file names in JSON and SVG */
        setlocale(LC_CTYPE, "UTF-8");           /* as macOS calls it */

    /* Build, check and time each allocator that was named, or else the built-in one. */
    const size_t count = larger_of(setup.paths.count, 1);
    evaluation_t *const all = must_calloc(count, sizeof *all);
    if (options.several && !word_size_has_job())
        batch_evaluate(&setup, all);
    else
        *all = evaluate(&setup, 0);

    report(&options, document, all, count);

    int worst = EXIT_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        const int status = exit_status(&options, &all[i]);
        worst = status > worst ? status : worst;
        evaluation_free(&all[i]);
    }
    free(all);
    evaluate_clean_up(&setup);
    options_free(&options);
    return worst;
}
