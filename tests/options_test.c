/* Tests the options' defaults. An end-to-end test of some of them would take a minute. */
#include "check.h"
#include "driver/options.h"

static options_t parse(const char *first, const char *second, const char *third)
{
    list_t argv = {0};
    list_add_each(&argv, "mdriver", first, second, third, NULL);
    options_t options = options_parse((int)argv.count, argv.items);
    list_free(&argv);
    options_free(&options);
    return options;
}

static void one_allocator_has_a_timeout_and_no_budget(void)
{
    const options_t options = parse("mm.c", NULL, NULL);
    CHECK(options.timeout == 5 && !options.timeout_given && options.budget == 0);
}

static void several_have_a_minute_each(void)
{
    CHECK(parse("mm.c", "examples/bump.c", NULL).budget == 60);
}

static void a_gradebook_of_one_has_a_minute_too(void)
{
    const options_t options = parse("mm.c", "--csv", NULL);
    CHECK(options.budget == 60 && !options.budget_given);
}

static void a_budget_that_is_given_wins(void)
{
    const options_t options = parse("mm.c", "examples/bump.c", "--budget=90.5");
    CHECK(options.budget == 90.5 && options.budget_given);
}

int main(void)
{
    RUN(one_allocator_has_a_timeout_and_no_budget);
    RUN(several_have_a_minute_each);
    RUN(a_gradebook_of_one_has_a_minute_too);
    RUN(a_budget_that_is_given_wins);
}
