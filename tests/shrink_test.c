/* Shrinking keeps the requests that a fault needs, and no others. */
#include "driver/diagnose/shrink.h"
#include "driver/os/output.h"
#include "tests/driver/hooked.h"

static shrunk_t shrunk;
static size_t last_requests, last_attempt;

static void note_progress(size_t requests, size_t attempts)
{
    CHECK(attempts == ++last_attempt);
    last_requests = requests;
}

static const char *shrink(const char *text)
{
    enter_new_folder();
    const trace_t *const trace = trace_of(text);
    const result_t failure = replay_trace(trace, &plan);
    CHECK(failure.fault.kind != FAULT_NONE);
    shrunk = shrink_trace("small.rep", trace, &plan, &failure, note_progress);
    CHECK(shrunk.stopped_after == 0 && last_requests == shrunk.after);
    return file_text("small.rep");
}

/* The sizes asked for since mm_init, as a set of bits. */
static unsigned sizes_so_far(size_t size)
{
    static unsigned sizes;
    sizes = (calls == 1 ? 0 : sizes) | 1U << size % 32;
    return sizes;
}

static char *fail_at_3_after_1_and_2(size_t size, char *payload)
{
    return (sizes_so_far(size) & 6) == 6 && size == 3 ? NULL : payload;
}

static void the_result_is_a_classic_trace_of_the_requests_that_matter(void)
{
    hook = fail_at_3_after_1_and_2;
    CHECK(same(shrink("a 0 8\na 4 1\nw 4 1\nf 0\nf -1\na 2 9\nr 2 2\nf 2\na 1 3\na 9 8\nf 9\n"),
               "10" SHRUNK_MARK "5\n3\n1\na 4 1\na 2 2\na 1 3\n"));
    CHECK(shrunk.before == 10 && shrunk.after == 3 && shrunk.heap_limit == 0);
}

/* Without the request for 1 byte, it ends in some other way. */
static char *(*otherwise)(size_t size);

static char *exit_5_at_3_after_1(size_t size, char *payload)
{
    if ((sizes_so_far(size) & 2) != 0 && size == 3)
        _exit(5);
    return size == 1 || (sizes_so_far(size) & 2) != 0 ? payload : otherwise(size);
}

static char *exit_6(size_t size)
{
    (void)size;
    _exit(6);
}

static char *return_null(size_t size)
{
    (void)size;
    return NULL;
}

static void another_status_is_another_fault(void)
{
    hook = exit_5_at_3_after_1;
    otherwise = exit_6;
    CHECK(has(shrink("a 0 1\na 1 8\na 2 3\n"), "^1\na 0 1\na 2 3\n$"));
}

static void another_kind_of_fault_is_not_kept(void)
{
    hook = exit_5_at_3_after_1;
    otherwise = return_null;
    CHECK(has(shrink("a 0 1\na 1 8\na 2 3\n"), "^1\na 0 1\na 2 3\n$"));
}

static char *exit_at_3(size_t size, char *payload)
{
    if (size == 3)
        _exit(5);
    return payload;
}

static void an_exit_must_stay_in_the_same_function(void)
{
    hook = exit_at_3;
    CHECK(has(shrink("a 0 8\na 1 8\nr 0 3\n"), "^1\na 0 8\nr 0 3\n$"));
}

static char *exit_at_free(size_t size, char *payload)
{
    return exit_at_3(size + 3, payload);
}

static void a_free_of_null_needs_no_id(void)
{
    hook = exit_at_free;
    CHECK(same(shrink("a 7 8\nf -1\n"), "4" SHRUNK_MARK "0\n1\n1\nf -1\n"));
}

static void a_full_heap_stays_full_under_the_same_limit(void)
{
    plan.heap_limit = 64;
    CHECK(has(shrink("a 0 8\nf -1\nf 0\na 1 60\na 2 8\n"), "^1\na 0 8\na 1 60\n$"));
    CHECK(shrunk.heap_limit == 64);
}

static bool fails_after_calls_4_and_7(void)
{
    return calls != 4 && calls != 7;
}

static char *fail_the_second_pass(size_t size, char *payload)
{
    return inits == 2 && size == 3 ? NULL : payload;
}

static void a_fault_of_the_second_pass_is_shrunk_too(void)
{
    hook = fail_the_second_pass;
    CHECK(has(shrink("a 0 8\na 1 3\na 2 8\n"), "^1\na 1 3\n$") && shrunk.after == 1);
}

static void the_checker_is_called_after_every_request(void)
{
    checker = fails_after_calls_4_and_7;
    plan.check_every = 7;
    shrink("f -1\nf -1\nf -1\nf -1\nf -1\nf -1\nf -1\n");
    CHECK(shrunk.after == 4);
}

static void a_failure_that_does_not_repeat_writes_nothing(void)
{
    enter_new_folder();
    shrunk = shrink_trace("small.rep", trace_of("a 0 8\nf 0\n"), &plan,
                          &(result_t){.fault.kind = FAULT_NULL}, note_progress);
    CHECK(shrunk.after == 0 && last_attempt == 2 && access("small.rep", F_OK) != 0);
}

int main(void)
{
    RUN(the_result_is_a_classic_trace_of_the_requests_that_matter);
    RUN(another_status_is_another_fault);
    RUN(another_kind_of_fault_is_not_kept);
    RUN(an_exit_must_stay_in_the_same_function);
    RUN(a_free_of_null_needs_no_id);
    RUN(a_full_heap_stays_full_under_the_same_limit);
    RUN(a_fault_of_the_second_pass_is_shrunk_too);
    RUN(the_checker_is_called_after_every_request);
    RUN(a_failure_that_does_not_repeat_writes_nothing);
}
