/* A failure's message has the right figures, and only the lines that apply to it. */
#include <signal.h>
#include <string.h>

#include "driver/report/evidence.h"
#include "driver/report/explain.h"
#include "driver/report/words.h"
#include "tests/driver/sample.h"

enum { HEAP = 0x10000000 };
static wide_t heap = HEAP;

static const char *message(void)
{
    return kept(explain_outcome(&options, &e, 1));
}

/* What follows the request, on the first line. */
static const char *verdict(void)
{
    const char *const request =
        strstr(kept(explain_briefly(explain_first(&options, &e))), "for block 5");
    return request != NULL ? request + strlen("for block 5") : "";
}

static const char *place(wide_t address)
{
    CAPTURE(words_place(stdout, &e, &(result_t){.heap_start = heap}, 400, address));
    return printed;
}

static void a_place_is_named_by_what_it_is_near(void)
{
    e.bits = 64;
    CHECK(has_figures(place(HEAP), "0 0x10000000") && lacks(printed, "before"));
    CHECK(has_figures(place(HEAP + 399), "399 0x1000018f"));
    CHECK(has_figures(place(HEAP + 400), "400 0x10000190 400"));
    CHECK(has(place(HEAP - 1), " -1 .*before") && has(place(HEAP - (16 << 20)), " -16777216 "));
    CHECK(has(place(HEAP - (16 << 20) - 1), "0xeffffff, far"));
    CHECK(has(place(HEAP + 399 + (16 << 20)), "end") && has(place(HEAP + 400 + (16 << 20)), "far"));
    CHECK(has(place(4095), "NULL\\+4095") && has(place(4096), "0x1000,"));
    CHECK(has(place((wide_t)-4095), "NULL-4095") && lacks(place((wide_t)-4096), "NULL"));
    CHECK(lacks(place(0xfffffff8), "NULL"));
    e.bits = 32;
    CHECK(has(place(0xfffffff8), "NULL-8"));
}

static void a_cut_pointer_and_the_filler_are_recognised(void)
{
    e.bits = 64;
    heap = 0x200090000000;
    CHECK(has(place(0x90000020), "offset 32 cut") && has(place(0xffffffff90000020), "32 cut"));
    CHECK(has(place(0x90000191), "far") && has(place(0x190000020), "far"));
    CHECK(has(place(0xa5a5a5a5a5a5a5a1), "which is made of the bytes 0xa5"));
    CHECK(has(place(heap + 40 + 0xa5a5a5a0), "distance") &&
          has(place(heap - 0xa5a5a5a0), "distance"));
    CHECK(has(place(heap + 0xa5b5a5a0), "far"));
    heap = 0x800000000;
    CHECK(lacks(place(0x1010), "cut") && lacks(place(0x20), "cut"));
}

static void each_request_is_named_as_its_call(void)
{
    request_t *const request = &sample_fails(1, FAULT_EXIT)->request;
    request->kind = OP_REALLOC_NULL;
    CHECK(has(message(), "mm_realloc.NULL, 24. for block 5 .*(\n.*)* set/two.rep:9: r 5 24$"));
    *request = (request_t){.kind = OP_FREE, .line = 9, .of_null = true};
    CHECK(has(message(), "mm_free.NULL. .*(\n.*)* set/two.rep:9: f -1$"));
    outcomes[1].result.at.activity = IN_INIT;
    CHECK(has(message(), "]: mm_init .*(\n.*)* set/two.rep:9: before f -1$"));
}

static void each_fault_gives_its_figures(void)
{
    sample_fails(1, FAULT_MISALIGNED);
    CHECK(has_figures(verdict(), "16"));
    sample_fails(1, FAULT_OUTSIDE);
    CHECK(has_figures(verdict(), "400"));
    sample_fails(1, FAULT_HANG)->timeout = 0.25;
    CHECK(has_figures(verdict(), "0.25"));
    sample_fails(1, FAULT_TOO_SMALL)->heap_now = 64;
    CHECK(has_figures(kept(explain_briefly(explain_first(&options, &e))), "1 9 64 100"));
    sample_fails(1, FAULT_DAMAGE)->fault =
        (fault_t){.kind = FAULT_DAMAGE,
                  .affected_block = {.address = HEAP + 32, .id = 5},
                  .address = HEAP + 35,
                  .wanted = 0xab,
                  .found = 0x0c,
                  .noticed_line = 9};
    CHECK(has_figures(verdict(), "3 5 35 0x10000023 0xab 0x0c") && has(verdict(), "overwrote"));
    outcomes[1].result.request = (request_t){OP_REALLOC, .line = 9, .id = 6, .size = 24};
    CHECK(has(message(), "overwrote"));
}

static void a_refusal_gives_the_increment_and_the_limit(void)
{
    result_t *const result = sample_fails(1, FAULT_NULL);
    CHECK(same(verdict(), " returned NULL"));
    result->refused_sbrk = 1;
    result->heap_limit += 1024;
    CHECK(has_figures(verdict(), "1 400 3146752") && has(verdict(), "out of memory"));
    result->refused_sbrk = -8;
    CHECK(has_figures(verdict(), "-8") && lacks(verdict(), "out of memory"));
}

static void a_crash_names_its_signal(void)
{
    static const struct {
        int number;
        const char *name;
    } SIGNALS[] = {{SIGBUS, "SIGBUS"},       {SIGFPE, "SIGFPE"},   {SIGILL, "SIGILL"},
                   {SIGTRAP, "SIGTRAP"},     {SIGTERM, "SIGTERM"}, {SIGALRM, "SIGALRM"},
                   {SIGPIPE, "SIGPIPE"},     {SIGINT, "SIGINT"},   {SIGUSR1, "a signal"},
                   {SIGTERM + 1, "a signal"}};
    fault_t *const fault = &sample_fails(1, FAULT_CRASH)->fault;
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        fault->code = SIGNALS[i].number;
        CHECK(has(verdict(), SIGNALS[i].name) && lacks(verdict(), "heap"));
    }
    fault->code = SIGSEGV;
    CHECK(has(verdict(), "an invalid address"));
}

static void a_request_is_blamed_only_if_it_is_known_to_be_the_cause(void)
{
    static const char VAGUE[] = "at or before this line";
    sample_fails(1, FAULT_WRITE_OUTSIDE);
    CHECK(has(message(), VAGUE));
    sample_fails(1, FAULT_WRITE_OUTSIDE)->at.activity = IN_INIT;
    CHECK(has(message(), "]: mm_init "));
    sample_fails(1, FAULT_CRASH)->at.activity = IN_DRIVER;
    CHECK(has(message(), VAGUE));
    sample_fails(1, FAULT_EXIT)->at.activity = IN_DRIVER;
    CHECK(has(message(), VAGUE));
    sample_fails(1, FAULT_HANG)->request.kind = OP_WRITE;
    CHECK(has(message(), VAGUE) && lacks(message(), "--break"));
}

static void the_blocks_and_the_pass_are_named_where_they_matter(void)
{
    result_t *const result = sample_fails(1, FAULT_OVERLAP);
    result->block = result->fault.affected_block = (block_t){HEAP + 48, 24, 1, 5, 2, 7};
    result->fault.noticed_line = 9;
    CHECK(has(message(), "24\n +Block 5 has 24 .* 48 .* 2, .* 7\n +gdb"));
    result->block.address = 0;
    result->at.pass = PASS_TIMED;
    result->at.allocator = LIBC;
    CHECK(has(message(), "]: libc's malloc.*\n.*\n.*24\n +gdb"));
}

static void only_one_failure_is_explained(void)
{
    sample_fails(1, FAULT_NULL);
    sample_fails(0, FAULT_EXIT);
    CHECK(same(message(), "ERROR [trace 1, line 9]: mm_malloc(24) for block 5 returned NULL"));
    CHECK(has(kept(explain_cause(&options, &e)), "^Failure: .*exit.*\n.*one.rep:9"));
    outcomes[1].clues = &(clues_t){0};
    CHECK(
        has(kept(explain_first(&options, &e)), "^ERROR .trace 0.*\nFailure: .*NULL\n.*two.rep:9"));
}

static void the_command_repeats_each_option_that_matters(void)
{
    result_t *const result = sample_fails(1, FAULT_NULL);
    CHECK(has(message(), " elsewhere/mdriver --no-fork lab --break 9 -f set/two.rep$"));
    options.debug = options.touch = true;
    options.check_every = 7;
    options.heap_limit = 4096;
    options.course = "the course";
    CHECK(has(message(), "lab --course 'the course' --debug --break 9 --heap 4096 --touch -f"));
    e.inspection.checker = CHECKER_NONZERO;
    e.source.name = "-x.c";
    result->at.pass = PASS_TIMED;
    CHECK(has(message(), " ./-x.c .* --check ") && lacks(message(), "--break"));
    result->at.pass = PASS_FIRST;
    result->at.activity = IN_INIT;
    CHECK(lacks(message(), "--break"));
}

static void the_command_fixes_the_word_size_if_it_could_differ(void)
{
    sample_fails(1, FAULT_NULL);
    options.bits = NATIVE_BITS;
    CHECK(has(message(), NATIVE_BITS == 64 ? "--bits 64" : "--bits 32"));
    options.bits = 0;
    e.course.bits = 32;
    CHECK(has(message(), NATIVE_BITS == 64 ? "--bits 64" : "--bits 32"));
}

/* ---- The evidence ---- */

static clues_t clues = {
    .rerun = RERUN_SAME,
    .instrumented.heap_start = HEAP,
    .symbols = {{1, 11, "inner", "mm.c", "a;\tb; \n"},
                {2, 22, "outer", "mm.c", ""},
                {3, 33, "other", "mm.c", ""},
                {4, 0, "?", "?", ""}},
};

/* An access of 4 bytes at heap offset 40, during "a 5 24" on line 9, in inner called from outer. */
static access_t access_of(access_kind_t kind, wide_t serial)
{
    return (access_t){.kind = kind,
                      .serial = serial,
                      .moment = {0, 0, IN_REQUEST, {OP_MALLOC, .line = 9, .id = 5, .size = 24}},
                      .code = {{1, 2}},
                      .address = HEAP + 40,
                      .size = 4,
                      .heap_size = 400,
                      .in_heap = true};
}

static const char *evidence(void)
{
    CAPTURE((clues.cause != CAUSE_NONE ? evidence_print_cause(stdout, &e, &clues) : (void)0,
             evidence_print_end(stdout, &e, &clues), evidence_print_fixes(stdout, &clues)));
    return printed;
}

static access_t *cause_is(cause_kind_t cause, access_kind_t kind)
{
    clues.cause = cause;
    clues.first = access_of(kind, 1);
    return &clues.first;
}

/* A write in other called from outer, during "f 7" on line 8. */
static origin_t written(uint32_t order)
{
    const moment_t moment = {.activity = IN_REQUEST, .request = {OP_FREE, .line = 8, .id = 7}};
    return (origin_t){BY_ALLOCATOR, moment, 0, order, {{3, 2}}};
}

static access_t tag_at(wide_t offset, wide_t value, uint32_t order)
{
    access_t tag = access_of(ACCESS_READ, 1);
    tag.address = HEAP + offset;
    tag.value = value;
    tag.origin = written(order);
    return tag;
}

static void a_wrong_write_names_its_request_the_damaged_block_and_its_callers(void)
{
    access_t *const write = cause_is(CAUSE_WRONG_WRITE, ACCESS_WRITE);
    write->origin = (origin_t){.writer = BY_USER, .moment.request.id = 6, .byte = 12};
    CHECK(has_figures(evidence(), "4 40 0x10000028 6 12  11  22 24 5 9"));
    CHECK(has(printed, "^Cause: inner wrote .*live.*\n +in inner .mm.c:11.: a; b;\n +from outer "));
    write->origin.writer = BY_NOTHING;
    write->moment.activity = IN_CHECK;
    write->size = 1;
    write->in_heap = false;
    CHECK(has(evidence(), " 1 byte .*goes past.*\n.*\n.*check after mm_malloc"));
    write->moment.activity = IN_INIT;
    write->address = HEAP + 400;
    CHECK(has(evidence(), "during mm_init$") && lacks(printed, "goes past"));
}

static void frames_that_repeat_or_have_no_line_are_left_out(void)
{
    cause_is(CAUSE_FAILURE, ACCESS_STOP)->code = (callers_t){{1, 1, 1, 4, 2, 2, 3, 2}};
    CHECK(has_figures(evidence(), "11 11 22 33 22 24 5 9"));
    clues.first.code = (callers_t){{4}};
    CHECK(has(evidence(), "the allocator crashed.*\n.*addr2line"));
}

static void a_helper_that_only_returns_is_reported_as_its_caller(void)
{
    strcpy(clues.symbols[0].text, "return *p;");
    cause_is(CAUSE_FAILURE, ACCESS_READ);
    CHECK(has(evidence(), "^Cause: outer crashed on reading.*\n +in inner"));
}

static void a_long_line_is_cut_between_characters(void)
{
    cause_is(CAUSE_FAILURE, ACCESS_STOP);
    char *const text = memset(clues.symbols[0].text, 'x', 100);
    CHECK(has(evidence(), ": x{100}$"));
    text[100] = 'x';
    CHECK(has(evidence(), ": x{100}\\.\\.\\.$"));
    text[99] = '\xc3';
    text[100] = '\xa9';
    CHECK(has(evidence(), ": x{99}\\.\\.\\.$"));
}

static void a_call_that_waits_is_not_called_a_loop(void)
{
    cause_is(CAUSE_FAILURE, ACCESS_STOP);
    clues.instrumented.fault.kind = FAULT_HANG;
    CHECK(has(evidence(), "inner was stuck in a loop"));
    clues.instrumented.fault.blocked = true;
    CHECK(has(evidence(), "inner was waiting, and did not return"));
}

static void an_end_is_given_only_if_it_is_at_another_line(void)
{
    clues.last = *cause_is(CAUSE_FAILURE, ACCESS_STOP);
    clues.instrumented.fault.kind = FAULT_EXIT;
    clues.depth = DEEP_CALLS - 1;
    CHECK(has(evidence(), "inner exited\\.$") && lacks(printed, "Later"));
    clues.depth = DEEP_CALLS;
    CHECK(has(evidence(), "1000 calls deep"));
    clues.last.code.frames[0] = 3;
    CHECK(has(evidence(), "Later the allocator exited, in other .mm.c:33., from outer"));
}

static void a_source_gives_its_value_and_its_last_writer(void)
{
    cause_is(CAUSE_FAILURE, ACCESS_WRITE);
    clues.source = tag_at(64, HEAP + 400, 1);
    clues.source.influence = SETS_ADDRESS;
    CHECK(has_figures(strstr(evidence(), "The address"),
                      "0x10000190 400 11 64 0x10000040  33  22 7 8"));
    clues.source.value = (1 << 24) - 1;
    clues.source.is_global = true;
    CHECK(has(evidence(), "value 0xffffff .16777215., .* from a global\\. "));
    clues.source.value = HEAP + 401;
    clues.source.in_heap = false;
    clues.source.origin.writer = BY_NOTHING;
    CHECK(has(evidence(), "value 0x10000191, .*never been set"));
}

static void of_two_tags_that_disagree_the_newer_comes_first(void)
{
    cause_is(CAUSE_BAD_TAGS, ACCESS_READ);
    clues.tags = (bad_tags_t){TAGS_FOOTER, tag_at(12, 0x30, 2), tag_at(56, 0x19, 1)};
    clues.tags.header.origin.code.frames[0] = 1;
    CHECK(has(evidence(),
              "0x30 .size 48, free.*0x19 .size 24, allocated.* header was written:\n +in inner"));
    CHECK(has(printed, "other word was written earlier:\n +in other"));
    clues.tags.other.origin.order = 3;
    CHECK(has(evidence(), "second of these words was written:\n +in other"));
    clues.tags.kind = TAGS_PAST_END;
    CHECK(has(evidence(), "past the heap's 400 bytes") && lacks(printed, "earlier"));
}

static void the_longest_explanation_has_15_lines(void)
{
    result_t *const result = sample_fails(1, FAULT_OVERLAP);
    result->block = (block_t){HEAP + 48, 24, 1, 5, 2, 7};
    result->at.pass = PASS_SECOND;
    outcomes[1].clues = &clues;
    outcomes[1].course_view = COURSE_ELSEWHERE;
    e.size_note.kind = SIZE_FAILS_DIFFERENTLY;
    cause_is(CAUSE_WRONG_WRITE, ACCESS_WRITE);
    clues.rerun = RERUN_OTHER;
    clues.fresh_globals = clues.no_optimisation = FIX_WORKS;
    clues.source = tag_at(64, HEAP + 16, 1);
    clues.source.influence = SETS_ADDRESS;
    clues.block = (block_state_t){BLOCK_COALESCED, HEAP + 32, tag_at(12, 0x30, 2), {{0}}};
    const char *const text = kept(explain_cause(&options, &e));
    CHECK(has(text, "^Cause.*(\n.*){13}\n +gdb") && lacks(text, "(\n.*){15}"));
}

static void each_result_of_a_rerun_has_its_own_note(void)
{
    clues.rerun = RERUN_NOT_BUILT;
    CHECK(has(evidence(), "compiler"));
    clues.rerun = RERUN_TOO_SLOW;
    CHECK(has(evidence(), "--shrink"));
    clues.rerun = RERUN_PASSED;
    clues.no_optimisation = FIX_FAILS;
    CHECK(has(evidence(), "no source line") && lacks(printed, "optimi"));
    clues.no_optimisation = FIX_WORKS;
    CHECK(has(evidence(), "undefined") && lacks(printed, "no source line|aliasing"));
    clues.no_strict_aliasing = FIX_WORKS;
    CHECK(has(evidence(), "-fno-strict-aliasing") && lacks(printed, "undefined"));
    cause_is(CAUSE_FAILURE, ACCESS_STOP);
    clues.rerun = RERUN_OTHER;
    clues.instrumented.at.activity = IN_REQUEST;
    clues.instrumented.request = (request_t){OP_FREE, .line = 8, .id = 7, .size = 0};
    CHECK(has(evidence(), "a different way, during mm_free.block 7. at trace line 8"));
}

int main(void)
{
    RUN(a_place_is_named_by_what_it_is_near);
    RUN(a_cut_pointer_and_the_filler_are_recognised);
    RUN(each_request_is_named_as_its_call);
    RUN(each_fault_gives_its_figures);
    RUN(a_refusal_gives_the_increment_and_the_limit);
    RUN(a_crash_names_its_signal);
    RUN(a_request_is_blamed_only_if_it_is_known_to_be_the_cause);
    RUN(the_blocks_and_the_pass_are_named_where_they_matter);
    RUN(only_one_failure_is_explained);
    RUN(the_command_repeats_each_option_that_matters);
    RUN(the_command_fixes_the_word_size_if_it_could_differ);
    RUN(a_wrong_write_names_its_request_the_damaged_block_and_its_callers);
    RUN(frames_that_repeat_or_have_no_line_are_left_out);
    RUN(a_helper_that_only_returns_is_reported_as_its_caller);
    RUN(a_long_line_is_cut_between_characters);
    RUN(a_call_that_waits_is_not_called_a_loop);
    RUN(an_end_is_given_only_if_it_is_at_another_line);
    RUN(a_source_gives_its_value_and_its_last_writer);
    RUN(of_two_tags_that_disagree_the_newer_comes_first);
    RUN(the_longest_explanation_has_15_lines);
    RUN(each_result_of_a_rerun_has_its_own_note);
}
