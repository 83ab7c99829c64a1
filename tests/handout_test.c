/* Each macro of a handout becomes the right constant, and an invalid value is rejected. */
#include <string.h>
#include <sys/stat.h>

#include "driver/course/course.h"
#include "driver/os/home.h"
#include "tests/driver/expect.h"

static course_t course;
static const constants_t *const c = &course.constants;

/* Writes a #define for each of the macros. Each macro ends with a semicolon. */
static void put_macros(const char *path, const char *start, const char *macros)
{
    FILE *const out = must_create(path);
    fputs(start, out);
    for (const char *end; (end = strchr(macros, ';')) != NULL; macros = end + 1)
        fprintf(out, "\n#define %.*s\n", (int)(end - macros), macros);
    must_close(out, path);
}

static void begin(const char *init_type, const char *sbrk_type, const char *memlib_macros)
{
    home_find("/"); /* any path works, because the source folder is searched too */
    enter_new_folder();
    put_file("mm.h", kept(must_format("%s mm_init(void);\n", init_type)));
    put_macros("memlib.h", kept(must_format("void *mem_sbrk(%s);", sbrk_type)), memlib_macros);
}

/* Returns why the handout is rejected, or "". A later macro replaces an earlier one. */
static const char *read_config(const char *macros)
{
    if (macros != NULL)
        put_macros("config.h", "", macros);
    course_free(&course);
    char *const reason = course_read(".", &course);
    return reason != NULL ? kept(reason) : "";
}

#define BASE "ALIGNMENT 16;UTIL_WEIGHT 0.25;DEFAULT_TRACEFILES \"a\", \"sub/b\", 0, \"c\";"
#define CLASSIC BASE "MAX_HEAP 1000;AVG_LIBC_THRUPUT 77;"
#define SPACE "MIN_SPACE 0.5;MAX_SPACE 0.75;"
#define RATIOS SPACE "MIN_SPEED_RATIO 0.125;MAX_SPEED_RATIO 0.375;"

static void a_classic_handout_has_one_speed_and_no_ramp(void)
{
    begin("int", "int", "");
    CHECK(same(read_config(CLASSIC "ALT_GRADING;MIN_SPACE 0.5;"), ""));
    CHECK(c->alignment == 16 && c->util_weight == 0.25 && c->heap_limit == 1000);
    CHECK(c->min_space == 0 && c->max_space == 1 && c->min_speed == 0 && c->max_speed == 77);
    CHECK(!c->weighted && !c->lesser && !c->relative && c->mean == MEAN_OF_ALL_REQUESTS &&
          c->required_space == 0);
    CHECK(!c->wide_sbrk && !c->bool_init && c->heap_address == 0 && course.bits == 0);
    CHECK(course.scored && !course.ndebug && !course.has_team && course.globals == GLOBALS_SCALARS);
    CHECK(same(kept(list_join(&course.traces, " ")), "a sub/b") &&
          same(course.trace_folder, "traces/"));
}

static void ramps_have_both_ends_and_a_fixed_address(void)
{
    begin("int", "unsigned long", "");
    CHECK(same(read_config(CLASSIC SPACE "MIN_SPEED 3;MAX_SPEED 9;TRACEDIR \"t\";"), ""));
    CHECK(c->min_space == 0.5 && c->max_space == 0.75 && c->min_speed == 3 && c->max_speed == 9);
    CHECK(c->weighted && !c->lesser && !c->relative && c->wide_sbrk && course.bits == 64);
    CHECK(c->heap_address == 0x800000000 && same(course.trace_folder, "t/"));
}

static void ratios_are_harmonic_only_with_a_dense_heap(void)
{
    begin("_Bool", "long", "");
    CHECK(same(read_config(BASE RATIOS "MAX_DENSE_HEAP 2000;TRY_DENSE_HEAP_START 0x50000;"), ""));
    CHECK(c->min_speed == 0.125 && c->max_speed == 0.375 && c->relative &&
          c->mean == MEAN_HARMONIC);
    CHECK(c->heap_limit == 2000 && c->heap_address == 0x50000 && c->bool_init && c->wide_sbrk);
    CHECK(same(read_config(BASE RATIOS "MAX_HEAP_SIZE 3000;REQ_SPACE 0.625;"), ""));
    CHECK(c->mean == MEAN_OF_ALL_REQUESTS && c->heap_limit == 3000 && c->required_space == 0.625);
    CHECK(course.globals == GLOBALS_FEW_BYTES);
}

static void without_config_h_the_heap_is_theirs_and_the_score_ours(void)
{
    const constants_t ours = course_our_constants();
    begin("int", "long", "ALIGNMENT 32;MAX_HEAP 1000;");
    CHECK(same(read_config(NULL), "") && !course.scored && course.traces.count == 0);
    CHECK(c->alignment == 32 && c->heap_limit == 1000 && c->wide_sbrk);
    CHECK(c->util_weight == ours.util_weight && c->max_speed == ours.max_speed);
    CHECK(course.globals == GLOBALS_FEW_BYTES && c->heap_address == 0x800000000);
    put_file("mm.h", "_Bool mm_init(void);\n");
    CHECK(same(read_config(NULL), "") && c->bool_init);
}

static void each_constant_has_its_limits(void)
{
    begin("int", "int", "");
    CHECK(same(read_config(CLASSIC "ALIGNMENT 4096;UTIL_WEIGHT 1;MAX_HEAP 1;"), ""));
    CHECK(same(
        read_config(CLASSIC "UTIL_WEIGHT 0;MIN_SPACE 1;MAX_SPACE 1;MIN_SPEED 2;MAX_SPEED 2;"), ""));
    CHECK(has(read_config(CLASSIC "ALIGNMENT 8192;"), "config.h .*ALIGNMENT"));
    CHECK(has(read_config(CLASSIC "ALIGNMENT 0;"), "ALIGNMENT"));
    CHECK(has(read_config(CLASSIC "MAX_HEAP 0;"), "heap limit"));
    CHECK(has(read_config(CLASSIC "UTIL_WEIGHT 1.01;"), "UTIL_WEIGHT"));
    CHECK(has(read_config(CLASSIC "UTIL_WEIGHT -0.01;"), "UTIL_WEIGHT"));
    CHECK(has(read_config(CLASSIC "AVG_LIBC_THRUPUT 0;"), "range"));
    CHECK(has(read_config(CLASSIC SPACE "MIN_SPEED 3;MAX_SPEED 2;"), "range"));
    CHECK(has(read_config(CLASSIC "MIN_SPACE 0.6;MAX_SPACE 0.5;MAX_SPEED 2;"), "range"));
}

static void each_missing_macro_is_named_once(void)
{
    begin("int", "int", "");
    CHECK(has(read_config(""), "does not define ALIGNMENT, UTIL_WEIGHT, MAX_HEAP[^,]*, "
                               "AVG_LIBC_THRUPUT[^,]*, DEFAULT_TRACEFILES$"));
    CHECK(has(read_config(CLASSIC "MIN_SPEED_RATIO 1;"),
              "does not define MAX_SPACE, MIN_SPACE, MAX_SPEED_RATIO$"));
    CHECK(has(read_config(CLASSIC SPACE "MAX_SPEED_RATIO 1;"), "does not define MIN_SPEED_RATIO$"));
    CHECK(has(read_config(CLASSIC "MAX_HEAP oops;"), "oops"));
    CHECK(unlink("memlib.h") == 0 && has(read_config(NULL), "no memlib.h"));
}

static void a_course_owns_the_names_on_its_list_and_its_folder_of_traces(void)
{
    enter_new_folder();
    CHECK(mkdir("traces", 0700) == 0);
    list_add(&course.traces, "sub/a");
    course.folder = ".";
    course.constants.heap_limit = 99;
    CHECK(course_heap_limit(&course, "other/a") == 99 &&
          course_heap_limit(&course, "other/b") == 0);

    CHECK(course_heap_limit(&course, "./traces/b") == 99 && course_heap_limit(&course, "b") == 0);
}

int main(void)
{
    const char *const emulator = getenv("EMULATOR");
    if (emulator != NULL && *emulator != '\0')
        return puts("skip handout_test: what it compiles would need the emulator too") < 0;
    RUN(a_classic_handout_has_one_speed_and_no_ramp);
    RUN(ramps_have_both_ends_and_a_fixed_address);
    RUN(ratios_are_harmonic_only_with_a_dense_heap);
    RUN(without_config_h_the_heap_is_theirs_and_the_score_ours);
    RUN(each_constant_has_its_limits);
    RUN(each_missing_macro_is_named_once);
    RUN(a_course_owns_the_names_on_its_list_and_its_folder_of_traces);
}
