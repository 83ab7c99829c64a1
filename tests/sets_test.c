/* Which files are traces, which of them run, and which are too large. */
#include <string.h>
#include <sys/stat.h>

#include "config.h"
#include "driver/os/home.h"
#include "driver/trace/load.h"
#include "driver/trace/sets.h"
#include "tests/driver/expect.h"

static trace_set_t set;

/* Creates a small trace in the folder for each name. Spaces separate the names. */
static void fill(const char *folder, const char *names)
{
    mkdir(folder, 0700);
    for (size_t length; (length = strcspn(names, " ")) != 0; names += length + (names[length] != 0))
        put_file(kept(must_format("%s/%.*s", folder, (int)length, names)), "a 0 8\n");
}

static bool chosen(trace_set_t new, set_kind_t kind, const char *paths, const char *missing)
{
    sets_free(&set);
    set = new;
    return same(kept(list_join(&set.paths, " ")), paths) && set.kind == kind &&
           same(kept(list_join(&set.missing, " ")), missing);
}

static likeness_t likeness(const char *text)
{
    FILE *const file = must_have(tmpfile());
    fputs(text, file);
    rewind(file);
    const likeness_t like = trace_likeness(file);
    fclose(file);
    return like;
}

static void a_file_is_like_a_trace_by_its_first_lines(void)
{
    CHECK(likeness("# note\n1\n2\nA 0 8\nf 0\n") == LIKE_TRACE);
    CHECK(likeness("9\n1\n0\n1\n") == LIKE_EMPTY_TRACE &&
          likeness("9\n0\n1\n0\n") == LIKE_NO_TRACE);
    CHECK(likeness("") == LIKE_NO_TRACE && likeness("0\n0\n0\n") == LIKE_NO_TRACE);
    CHECK(likeness("a b 8\n") == LIKE_NO_TRACE && likeness("a 0 b\n") == LIKE_NO_TRACE);
    CHECK(likeness("a 0 8 9\n") == LIKE_NO_TRACE && likeness("x 0 8\n") == LIKE_NO_TRACE);
    CHECK(likeness("a 0 8\nf 0\nmore\n") == LIKE_DAMAGED_TRACE);
    CHECK(likeness("a 0 8\n\1") == LIKE_DAMAGED_TRACE);
}

static void a_folder_gives_its_traces_in_order_of_name(void)
{
    enter_new_folder();
    fill("t", "b.rep a.script c .hidden.rep d.txt");
    fill("t/folder.rep", "");
    put_file("t/damaged", "a 0 8\noops\n");
    put_file("t/empty", "9\n0\n0\n1\n");
    put_file("t/notes", "a note\n");
    CHECK(chosen(sets_choose("t"), SET_EVERY_FILE, "t/a.script t/b.rep t/c t/damaged", ""));
    CHECK(sets_is_gradable(&set) && same(set.folder, "t"));
}

static void fill_one_by_one(const char *folder, const char *const *names, size_t count,
                            set_kind_t kind)
{
    for (size_t held = 1; held <= count; held++) {
        fill(folder, *names++);
        sets_free(&set);
        set = sets_choose(folder);
        CHECK(set.paths.count == held && set.kind == (held < count ? SET_EVERY_FILE : kind));
        CHECK(set.missing.count == (2 * held > count ? count - held : 0));
        CHECK(set.missing.count == 0 || set.intended_kind == kind);
    }
}

static void a_set_is_recognised_if_over_half_of_it_is_present(void)
{
    static const char *const LAB[] = {LAB_TRACEFILES};
    static const char *const OWN[] = {DEFAULT_TRACEFILES};
    enter_new_folder();
    fill_one_by_one("lab", LAB, sizeof LAB / sizeof *LAB, SET_LAB);
    fill_one_by_one("own", OWN, sizeof OWN / sizeof *OWN, SET_DEFAULT);
}

static trace_set_t listed(const char *folder, size_t count)
{
    char *names[] = {"d", "c", "b", "a", NULL};
    return sets_choose_listed(folder, "lab", "named", &(list_t){names + 4 - count, count});
}

static void a_handouts_list_runs_from_the_folder_that_has_most_of_it(void)
{
    enter_new_folder();
    fill("lab", "");
    fill("lab/traces", "a b other");
    fill("lab/named", "c d");
    CHECK(chosen(listed(NULL, 4), SET_HANDOUT, "lab/traces/b lab/traces/a", "d c"));
    fill("lab/named", "a");
    CHECK(chosen(listed(NULL, 4), SET_HANDOUT, "lab/named/d lab/named/c lab/named/a", "b"));
    CHECK(set.searched == NULL && set.intended_kind == SET_HANDOUT && !sets_is_gradable(&set));
    fill("mine", "a b");
    CHECK(chosen(listed("mine", 4), SET_HANDOUT, "mine/b mine/a", "d c"));
    fill("few", "a other");
    CHECK(chosen(listed("few", 3), SET_EVERY_FILE, "few/a few/other", ""));
    CHECK(same(set.searched, "few") && !sets_is_gradable(&set));
}

static void a_handout_with_no_list_runs_its_whole_folder_or_else_ours(void)
{
    enter_new_folder();
    fill(".", "mdriver");
    fill("traces", "ours");
    home_find("./mdriver");
    CHECK(chosen(listed(NULL, 0), SET_EVERY_FILE, "traces/ours", ""));
    CHECK(same(set.searched, "lab/traces"));
    CHECK(STATUS_OF(listed("absent", 0)) == EXIT_TROUBLE);
    fill("lab", "");
    fill("lab/traces", "z");
    CHECK(chosen(listed(NULL, 0), SET_EVERY_FILE, "lab/traces/z", "") && set.searched == NULL);
    fill("trace", ""); /* its name is a prefix of "traces" */
    CHECK(chdir("trace") == 0);
    sets_free(&set);
    set = sets_choose(NULL);
    CHECK(has(set.folder, "^/.*/traces$"));
}

static void a_pipe_is_copied_and_a_file_is_not(void)
{
    int ends[2];
    enter_new_folder();
    CHECK(pipe(ends) == 0 && write(ends[1], "a 0 8\n", 6) == 6 && close(ends[1]) == 0);
    sets_add(&set, kept(must_format("/dev/fd/%d", ends[0])));
    CHECK(has(set.paths.items[0], "^/dev/fd/") && same(file_text(set.sources.items[0]), "a 0 8\n"));
    CHECK(same(file_text(set.sources.items[0]), "a 0 8\n"));
    put_file("file", "");
    sets_add(&set, "file");
    CHECK(same(set.sources.items[1], "file"));
}

static remark_t remark;

static bool loads(const char *text, bool any_peak, uint32_t break_line)
{
    trace_t trace;
    put_file("t", text);
    const bool loaded =
        trace_load("t", &(options_t){.heap_limit = any_peak, .break_line = break_line},
                   (reading_t){0}, &trace, &remark);
    trace_free(&trace);
    return loaded;
}

static void over_a_gibibyte_may_be_live_only_with_a_heap_limit(void)
{
    enter_new_folder();
    CHECK(loads("a 0 1073741824\n", false, 0) && !remark.past_limit);
    CHECK(!loads("a 0 1073741824\na 1 1\nf 1\na 1 1\n", false, 0));
    CHECK(remark.past_limit && remark.line == 2 &&
          has_figures(remark.text, "1073741825 1073741824"));
    CHECK(loads("a 0 1073741824\na 1 1\n", true, 0));
}

static void only_a_size_or_a_count_is_past_a_limit(void)
{
    enter_new_folder();
    CHECK(loads("100000000\n50000000\na 0 8\n", false, 0));
    CHECK(!loads("100000001\n1\na 0 8\n", false, 0) && remark.past_limit);
    CHECK(!loads("a 0 8\na 0 8\n", false, 0) && !remark.past_limit);
}

static void a_break_needs_a_request_on_its_line(void)
{
    enter_new_folder();
    for (uint32_t line = 1; line <= 5; line++) {
        CHECK(loads("a 0 8\n\nw 0 8\nf 0\n", false, line) == (line == 1 || line == 4));
        CHECK(remark.line == (line == 1 || line == 4 ? 0 : line));
    }
}

static void a_trace_counts_the_bytes_of_its_requests_and_not_of_its_writes(void)
{
    const trace_t *const trace = trace_of("1\n2\n4\n1\na 0 8\nr\t0\v16\f\nw 0 4\na 1\nf 0\n");
    CHECK(trace->total_bytes == 8 + 16 + 16 && trace->peak_bytes == 32 && trace->peak_line == 8);
    CHECK(trace->requests == 4 && trace->op_count == 5 && trace->leftover_count == 1);
    CHECK(trace->ids[trace->leftovers[0]] == 1);
}

int main(void)
{
    RUN(a_file_is_like_a_trace_by_its_first_lines);
    RUN(a_folder_gives_its_traces_in_order_of_name);
    RUN(a_set_is_recognised_if_over_half_of_it_is_present);
    RUN(a_handouts_list_runs_from_the_folder_that_has_most_of_it);
    RUN(a_handout_with_no_list_runs_its_whole_folder_or_else_ours);
    RUN(a_pipe_is_copied_and_a_file_is_not);
    RUN(over_a_gibibyte_may_be_live_only_with_a_heap_limit);
    RUN(only_a_size_or_a_count_is_past_a_limit);
    RUN(a_break_needs_a_request_on_its_line);
    RUN(a_trace_counts_the_bytes_of_its_requests_and_not_of_its_writes);
}
