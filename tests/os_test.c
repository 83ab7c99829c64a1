/* Sizes, paths, files and processes. */
#include <string.h>
#include <sys/stat.h>

#include "driver/os/compiler.h"
#include "driver/os/home.h"
#include "driver/os/output.h"
#include "driver/os/process.h"
#include "driver/os/scratch.h"
#include "driver/os/serialize.h"
#include "driver/os/size.h"
#include "tests/driver/expect.h"

static void sizes_have_units_of_1024(void)
{
    static const struct {
        const char *text;
        size_t bytes;
    } SIZES[] = {{"1", 1},          {"7B", 7},         {"2k", 2048},    {"2KB", 2048},
                 {"2kIb", 2048},    {"2Ki", 2048},     {"3M", 3 << 20}, {"0.5G", 1 << 29},
                 {"1GiB", 1 << 30}, {"1073741825", 0}, {"0.9", 0},      {"-1", 0},
                 {"", 0},           {"K", 0},          {"1T", 0},       {"1KK", 0},
                 {"1Bx", 0},        {"1iB", 0},        {"nan", 0}};
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++)
        if (size_from_text(SIZES[i].text, 1 << 30) != SIZES[i].bytes)
            check_failed(SIZES[i].text, (int)i, "has another size");
}

static void paths_are_split_and_joined_at_one_slash(void)
{
    CHECK(same(path_name("a/b/c"), "c") && same(path_name("c"), "c"));
    CHECK(same(kept(path_folder("a/b/c")), "a/b") && same(kept(path_folder("c")), "."));
    CHECK(same(kept(path_folder("/c")), "/"));
    CHECK(same(kept(path_join("a", "b")), "a/b") && same(kept(path_join("a/", "b")), "a/b"));
    CHECK(same(kept(path_join(".", "b")), "b") && same(kept(path_join("", "b")), "b"));
    CHECK(same(kept(path_join("a", "/b")), "/b"));
    CHECK(path_ends("a.b.C", ".c") && !path_ends("a.c/b", ".c") && !path_ends("a.cc", ".c"));
}

static void a_file_is_the_same_under_any_name(void)
{
    enter_new_folder();
    put_file("a", "text");
    put_file("b", "text");
    CHECK(link("a", "c") == 0 && same_file("a", "c") && !same_file("a", "b"));
    CHECK(same_file("new", "new") && !same_file("new", "other") && !same_file("a", NULL));
    size_t size = 0;
    CHECK(same(kept(read_file("a", 3, &size)), "tex") && size == 3);
    CHECK(read_file(".", 3, NULL) == NULL && read_file("new", 3, NULL) == NULL);
}

static void a_list_takes_the_lines_that_are_not_empty(void)
{
    list_t list = {0};
    list_add_lines(&list, "\na b\r\n\r\nc\rd");
    CHECK(same(kept(list_join(&list, ", ")), "a b, c, d") && list.items[3] == NULL);
    CHECK(list_has(&list, "a b") && list_has(&list, "d") && !list_has(&list, "a"));
    list_free(&list);
}

static const char *errors(const char *output)
{
    return kept(compiler_errors(output));
}

static void the_compilers_first_three_errors_are_kept_with_their_notes(void)
{
    CHECK(same(errors("warning: w\nerror: 1\nnote\nError: 2\nerror: 3\nnote\nerror: 4\nnote\n"),
               "error: 1\nnote\nError: 2\nerror: 3\nnote"));
    CHECK(same(errors("cause\nerror: ld returned 1\n"), "cause\nerror: ld returned 1"));
    CHECK(same(errors("cause\nerror: linker command\n"), "cause\nerror: linker command"));
    CHECK(has_figures(errors("1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n"),
                      "1 2 3 4 5 6 7 8 9 10 11 12"));
    CHECK(strlen(errors(kept(must_format("%500d", 1)))) == 400 && *errors("") != '\0');
}

static void an_empty_cc_means_the_default_compiler(void)
{
    setenv("CC", "my cc", true);
    CHECK(same(compiler_default().name, "my cc"));
    setenv("CC", "", true);
    CHECK(*compiler_default().name != '\0');
}

static void a_tool_runs_in_the_c_locale_with_limits_and_both_streams_kept(void)
{
    enter_new_folder();
    setenv("LC_ALL", "POSIX", true);
    list_t command = {0};
    char *output = NULL;
    list_add_each(&command, "sh", "-c", "echo $LC_ALL; ulimit -t >&2; exit 3", NULL);
    CHECK(!process_run(&command, &output) && has(kept(output), "^C\n[0-9]+$"));
}

static void the_scratch_folder_is_private_and_gives_no_name_twice(void)
{
    struct stat status;
    setenv("TMPDIR", "", true);
    scratch_open(NULL);
    CHECK(has(scratch_root(), "/tmp/mdriver-"));
    const char *const first = kept(scratch_folder("name"));
    CHECK(stat(first, &status) == 0 && (status.st_mode & 0777) == 0700);
    char *const second = scratch_path("name");
    CHECK(strcmp(first, second) != 0);
    free(second);
    CHECK(STATUS_OF(exit(0)) == 0 && access(first, F_OK) == 0); /* a child leaves it alone */
}

static bool may_replace(const char *text, output_kind_t kind)
{
    put_file("old", text);
    return STATUS_OF(output_check("old", kind)) == 0;
}

static void an_output_replaces_an_empty_file_or_one_of_its_kind(void)
{
    enter_new_folder();
    CHECK(may_replace("", OUTPUT_MAP) && may_replace("", OUTPUT_SHRUNK));
    CHECK(may_replace("<?xml?>\n<svg>", OUTPUT_MAP) && !may_replace("<svg>", OUTPUT_SHRUNK));
    CHECK(!may_replace("<html>", OUTPUT_MAP) && !may_replace("see <svg>", OUTPUT_MAP));
    CHECK(may_replace("90" SHRUNK_MARK, OUTPUT_SHRUNK) &&
          !may_replace("9" SHRUNK_MARK, OUTPUT_MAP));
    CHECK(!may_replace(SHRUNK_MARK, OUTPUT_SHRUNK) && !may_replace("9 \n", OUTPUT_SHRUNK));
    for (const char *const *name = (const char *[]){"", "-v", "a.c", "a.zip", ".", "no/a", NULL};
         *name != NULL; name++)
        CHECK(STATUS_OF(output_check(*name, OUTPUT_MAP)) == EXIT_TROUBLE && has(warned, *name));
    CHECK(STATUS_OF(output_check("/dev/null", OUTPUT_MAP)) == 0);
}

static void an_output_appears_whole_and_keeps_the_old_files_link_and_mode(void)
{
    struct stat status;
    enter_new_folder();
    put_file("real", "old");
    CHECK(chmod("real", 0604) == 0 && symlink("real", "link") == 0);
    const output_t output = output_open("link");
    fputs("new", output.file);
    fflush(output.file);
    CHECK(same(file_text("real"), "old"));
    output_close(output);
    CHECK(same(file_text("real"), "new") && lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    CHECK(stat("real", &status) == 0 && (status.st_mode & 0777) == 0604);
}

static void a_failed_write_exits_with_status_2(void)
{
    CHECK(STATUS_OF(write_file("/dev/full", "a", 1)) == EXIT_TROUBLE && has(warned, "/dev/full"));
}

static void read_bytes(size_t size)
{
    char bytes[8];
    serialize_bytes(serialize_open("sent", false), bytes, size);
}

static void a_message_of_another_size_or_cut_short_is_refused(void)
{
    enter_new_folder();
    const stream_t stream = serialize_open("sent", true);
    serialize_bytes(stream, (char[]){"abc"}, 4);
    serialize_close(stream);
    CHECK(STATUS_OF(read_bytes(4)) == 0 && STATUS_OF(read_bytes(3)) == EXIT_TROUBLE);
    CHECK(STATUS_OF(read_bytes(5)) == EXIT_TROUBLE && has(warned, "make"));
    CHECK(truncate("sent", 11) == 0 && STATUS_OF(read_bytes(4)) == EXIT_TROUBLE);
}

static void make_folders(const char *const *names)
{
    for (; *names != NULL; names++)
        CHECK(mkdir(*names, 0700) == 0);
}

static void the_driver_is_found_on_the_path_as_the_shell_finds_it(void)
{
    enter_new_folder();
    make_folders((const char *[]){"a", "a/mdriver", "b", "c", "d", NULL});
    put_file("b/mdriver", "");
    put_file("c/mdriver", "");
    put_file("d/mdriver", "");
    CHECK(chmod("c/mdriver", 0700) == 0 && chmod("d/mdriver", 0700) == 0);
    setenv("PATH", "none:a:b:c:d", true);
    home_find("mdriver");
    CHECK(has(home_program(), "^/.*/c/mdriver$") && same(home_invocation(), "mdriver"));
}

static void a_driver_is_installed_if_it_has_shared_traces_and_no_makefile(void)
{
    enter_new_folder();
    make_folders(
        (const char *[]){"bin", "lib", "lib/" PROJECT_NAME, "share", "share/" PROJECT_NAME, NULL});
    put_file("bin/mdriver", "");
    put_file("lib/" PROJECT_NAME "/mdriver-32", "");
    home_find("bin/mdriver");
    CHECK(!home_is_installed() && has(kept(home_driver_32()), "/lib/"));
    make_folders((const char *[]){"share/" PROJECT_NAME "/traces", "bin/traces", NULL});
    CHECK(home_is_installed() && has(kept(home_traces()), "/bin/traces$"));
    put_file("bin/Makefile", "");
    CHECK(!home_is_installed());
}

int main(void)
{
    RUN(sizes_have_units_of_1024);
    RUN(paths_are_split_and_joined_at_one_slash);
    RUN(a_file_is_the_same_under_any_name);
    RUN(a_list_takes_the_lines_that_are_not_empty);
    RUN(the_compilers_first_three_errors_are_kept_with_their_notes);
    RUN(an_empty_cc_means_the_default_compiler);
    RUN(a_tool_runs_in_the_c_locale_with_limits_and_both_streams_kept);
    RUN(the_scratch_folder_is_private_and_gives_no_name_twice);
    RUN(an_output_replaces_an_empty_file_or_one_of_its_kind);
    RUN(an_output_appears_whole_and_keeps_the_old_files_link_and_mode);
    RUN(a_failed_write_exits_with_status_2);
    RUN(a_message_of_another_size_or_cut_short_is_refused);
    RUN(the_driver_is_found_on_the_path_as_the_shell_finds_it);
    RUN(a_driver_is_installed_if_it_has_shared_traces_and_no_makefile);
}
