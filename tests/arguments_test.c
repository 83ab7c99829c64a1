/* Each option sets its own field, checks its range, and rejects options that conflict with it. */
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/options.h"
#include "driver/os/home.h"
#include "tests/driver/expect.h"

static options_t o;

static void parse(const char *line)
{
    static list_t argv;
    char *const words = must_format("mdriver %s", line);
    for (char *blank = words; (blank = strchr(blank, ' ')) != NULL;)
        *blank = '\n';
    options_free(&o);
    list_free(&argv);
    list_add_lines(&argv, words);
    free(words);
    optind = 0; /* resets getopt */
    o = options_parse((int)argv.count, argv.items);
}

static void enter_folder_with_allocators(void)
{
    enter_new_folder();
    for (const char *const *name = (const char *[]){"a.c", "b.c", "b.ZIP", "-x.c", NULL};
         *name != NULL; name++)
        put_file(*name, "");
}

static bool refused(const char *line, const char *pattern)
{
    return STATUS_OF(parse(line)) == EXIT_TROUBLE && has(warned, pattern);
}

/* A letter for each flag that is set. */
static const char *flags(const char *line)
{
    static char letters[16];
    parse(line);
    const bool set[] = {o.show_table, o.show_progress, o.grade,   o.skip_team,
                        o.show_libc,  o.json,          o.csv,     o.why,
                        o.touch,      o.debug,         o.no_fork, o.rules_only};
    memset(letters, 0, sizeof letters);
    for (size_t i = 0; i < sizeof set; i++)
        if (set[i])
            letters[strlen(letters)] = "vVgaljcwtdnr"[i];
    return letters;
}

static void each_flag_sets_only_itself_and_what_it_implies(void)
{
    static const char *const CASES[][2] = {
        {"", ""},           {"--verbose", "v"}, {"--progress", "vV"}, {"--grade", "g"},
        {"--no-team", "a"}, {"--libc", "l"},    {"--json", "j"},      {"--csv", "c"},
        {"--why", "w"},     {"--touch", "t"},   {"--debug", "d"},     {"--no-fork", "n"},
        {"--rules", "r"},   {"--break 1", "n"}, {"-Vgal", "vVgal"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        CHECK(same(flags(CASES[i][0]), CASES[i][1]));
}

static void each_value_reaches_its_field(void)
{
    parse("--bits 32 --budget 2.5 --timeout 86400 --heap 2K --check=4294967295 --break 010 "
          "--course lab --traces . --vs a --vs b");
    CHECK(o.bits == 32 && o.budget == 2.5 && o.timeout == 86400 && o.timeout_given);
    CHECK(o.heap_limit == 2048 && o.check_every == UINT32_MAX && o.break_line == 10);
    CHECK(same(o.course, "lab") && same(o.folder, ".") && o.peers.count == 2);
    parse("--check 5");
    CHECK(o.check_every == 1 && o.traces.count == 1);
}

static void a_value_past_its_limit_is_refused(void)
{
    CHECK(refused("--timeout 86401", "--timeout.*86400") && refused("--budget 0", "--budget"));
    CHECK(refused("--timeout 1s", "1s") && refused("--break 1x", "--break.*1x"));
    CHECK(refused("--check=4294967296", "--check") && refused("--bits 16", "16"));
    CHECK(NATIVE_BITS == 64 || refused("--bits 64", "64"));
    parse("--vs=1 --vs=2 --vs=3 --vs=4 --vs=5 --vs=6 --vs=7 --vs=8");
    CHECK(refused("--vs=1 --vs=2 --vs=3 --vs=4 --vs=5 --vs=6 --vs=7 --vs=8 --vs=9", "8"));
}

static void options_that_cannot_go_together_are_refused(void)
{
    enter_folder_with_allocators();
    CHECK(refused("--json --csv", "--json.*--csv") && refused("--rules t.rep", "t.rep"));
    CHECK(refused("--shrink s --break 1", "--shrink") && refused("-t absent", "absent"));
    CHECK(refused("a.c b.c --map m", "--map") && refused("a.c b.c --shrink s", "--shrink"));
    CHECK(refused("a.c b.c --break 1", "--break") && refused("a.c b.c --rules", "--rules"));
    parse("-t absent t.rep"); /* the folder is not used */
}

static void an_operand_is_an_allocator_by_its_ending_or_its_mm_c(void)
{
    enter_folder_with_allocators();
    CHECK(mkdir("lab", 0700) == 0);
    put_file("lab/mm.c", "");
    parse("a.c t lab -f f.c b.ZIP -- -x.c -v");
    CHECK(same(kept(list_join(&o.allocators, " ")), "a.c lab b.ZIP -x.c"));
    CHECK(same(kept(list_join(&o.traces, " ")), "t f.c -v") && !o.show_table);
}

static void only_an_installed_driver_takes_this_folders_mm_c(void)
{
    enter_folder_with_allocators();
    CHECK(mkdir("bin", 0700) == 0 && mkdir("share", 0700) == 0);
    put_file("bin/mdriver", "");
    put_file("mm.c", "");
    home_find("bin/mdriver");
    parse("");
    CHECK(o.allocators.count == 0);
    CHECK(mkdir("share/" PROJECT_NAME, 0700) == 0);
    CHECK(mkdir("share/" PROJECT_NAME "/traces", 0700) == 0);
    parse("");
    CHECK(o.allocators.count == 1 && same(o.allocators.items[0], "mm.c"));
    parse("a.c");
    CHECK(o.allocators.count == 1 && unlink("mm.c") == 0);
    parse("");
    CHECK(o.allocators.count == 0);
}

static void the_help_gives_letters_and_arguments(void)
{
    CHECK(STATUS_OF(parse("--help")) == 0);
    CHECK(has(printed, "^ +-f, --file FILE +[a-z]") && has(printed, "^ +--check\\[=N] +[a-z]"));
    CHECK(has(printed, "^Traces\n +-f"));
}

int main(void)
{
    RUN(each_flag_sets_only_itself_and_what_it_implies);
    RUN(each_value_reaches_its_field);
    RUN(a_value_past_its_limit_is_refused);
    RUN(options_that_cannot_go_together_are_refused);
    RUN(an_operand_is_an_allocator_by_its_ending_or_its_mm_c);
    RUN(only_an_installed_driver_takes_this_folders_mm_c);
    RUN(the_help_gives_letters_and_arguments);
}
