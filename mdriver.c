/* mdriver: replays traces through allocators, checks every answer, and scores space and speed.
 * docs/driver.md is the manual, and driver/ holds the parts. */
#include <locale.h>
#include <stdlib.h>

#include "driver/batch.h"
#include "driver/examine.h"
#include "driver/host/home.h"
#include "driver/host/scratch.h"
#include "driver/options.h"
#include "driver/report/csv.h"
#include "driver/report/json.h"
#include "driver/report/report.h"
#include "driver/report/roster.h"
#include "driver/run/timing.h"
#include "driver/twin.h"

/* NULL stands for the built-in allocator. */
static const char *first_allocator(const options_t *options)
{
    return options->allocators.count != 0 ? options->allocators.items[0] : NULL;
}

/* Builds, checks and times each allocator that was named, or else the built-in one. */
static void judge(const options_t *options, verdict_t *verdicts)
{
    trace_set_t named = {0};
    for (size_t i = 0; i < options->traces.count; i++)
        sets_add(&named, options->traces.items[i]);
    if (options->allocators.count > 1)
        batch_examine(options, &named, verdicts);
    else
        *verdicts = examine(first_allocator(options), options, &named);
    sets_free(&named);
}

static void report(const options_t *options, FILE *document, const verdict_t *verdicts,
                   size_t count)
{
    if (count > 1)
        roster_print(verdicts, count, options->show_table);
    else
        report_verdict(options, verdicts);
    if (options->json)
        json_print(document, &options->plan.allocators, verdicts, count);
    if (options->csv)
        csv_print(document, verdicts, count);
    must_close(document, "standard output");
}

static int exit_status(const options_t *options, const verdict_t *verdict)
{
    if (verdict->trouble || verdict_score(verdict).refused != 0 ||
        (options->grade && !verdict->gradable))
        return EXIT_TROUBLE;
    return verdict_status(verdict) == STATUS_PASSED || options->grade ? EXIT_SUCCESS : EXIT_FAULT;
}

int main(int argc, char **argv)
{
    timing_prepare();
    home_find(argv[0]);
    const bool is_twin = twin_is_serving();
    options_t options;
    options_parse(&options, argc, argv);
    options.plan.allocators =
        allocators_load(options.peers, is_twin ? 0 : options.peer_count, argv);

    const bool reports = !is_twin || options.plan.in_process;
    FILE *const document =
        reports && (options.json || options.csv) ? report_claim_stdout() : stdout;
    setvbuf(stdout, NULL, _IONBF, 0); /* so that a crash loses nothing that the allocator printed */
    if (setlocale(LC_CTYPE, "C.UTF-8") == NULL) /* for file names in JSON and SVG */
        setlocale(LC_CTYPE, "UTF-8");           /* as macOS calls it */

    if (!is_twin) {
        scratch_open(NULL);
        options_check_folders(&options);
        if (options.rules_only)
            exit(examine_rules(first_allocator(&options), &options));
    }

    const size_t count = larger_of(options.allocators.count, 1);
    verdict_t *const verdicts = must_calloc(count, sizeof *verdicts);
    if (is_twin)
        *verdicts = twin_serve(&options);
    else
        judge(&options, verdicts);
    report(&options, document, verdicts, count);

    int worst = EXIT_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        const int status = exit_status(&options, &verdicts[i]);
        worst = status > worst ? status : worst;
        verdict_free(&verdicts[i]);
    }
    free(verdicts);
    options_free(&options);
    return worst;
}
