/* Tests the checked passes, one byte on each side of every rule, and the heap limit. */
#include <signal.h>
#include <sys/resource.h>

#include "driver/replay/pattern.h"
#include "tests/driver/hooked.h"

enum { MIB = 1 << 20 };

static result_t result;
static unsigned bad_call; /* from 1 */
static ptrdiff_t offset;

static bool ends(const char *trace, fault_kind_t kind, uint32_t line)
{
    result = replay_trace(trace_of(trace), &plan);
    return result.fault.kind == kind && (kind == FAULT_NONE || result.request.line == line);
}

static char *return_offset(size_t size, char *payload)
{
    (void)size;
    return calls == bad_call ? heap_at(offset) : payload;
}

static char *change_offset(size_t size, char *payload)
{
    (void)size;
    if (calls == bad_call)
        *heap_at(offset) ^= 1;
    return payload;
}

static void at_call(unsigned call, char *(*action)(size_t, char *), ptrdiff_t where)
{
    bad_call = call;
    hook = action;
    offset = where;
}

static void a_payload_may_end_at_the_break_but_not_after_it(void)
{
    at_call(1, return_offset, 8);
    CHECK(ends("a 0 8\n", FAULT_NONE, 0) && result.heap_bytes == 16);
    CHECK(ends("a 0 9\n", FAULT_OUTSIDE, 1) && result.heap_now == 16);
    offset = -8;
    CHECK(ends("a 0 1\n", FAULT_OUTSIDE, 1));
    offset = 24;
    CHECK(ends("a 0 1\n", FAULT_OUTSIDE, 1));
}

static void the_courses_alignment_applies_and_the_heap_has_no_more(void)
{
    CHECK(ends("a 0 8\n", FAULT_NONE, 0) && result.heap_start % 16 == 8);
    plan.alignment = 16;
    CHECK(ends("a 0 8\n", FAULT_NONE, 0) && result.heap_start % 32 == 16);
    at_call(1, return_offset, 8);
    CHECK(ends("a 0 8\n", FAULT_MISALIGNED, 1));
}

static void one_shared_byte_is_an_overlap(void)
{
    at_call(3, return_offset, 24);
    CHECK(ends("a 5 16\na 6 8\na 7 8\n", FAULT_NONE, 0));
    CHECK(ends("a 5 16\na 6 9\na 7 8\n", FAULT_OVERLAP, 3) && result.fault.affected_block.id == 6);
    offset = 8;
    CHECK(ends("a 5 8\na 6 8\na 7 8\n", FAULT_NONE, 0));
    CHECK(ends("a 5 8\na 6 8\na 7 9\n", FAULT_OVERLAP, 3) && result.fault.affected_block.id == 6);
    offset = 16;
    CHECK(ends("a 5 16\na 6 8\na 7 8\n", FAULT_OVERLAP, 3) && result.fault.affected_block.id == 6);
}

static void a_block_holds_exactly_the_bytes_of_its_last_size(void)
{
    at_call(3, return_offset, 16);
    CHECK(ends("a 0 32\nr 0 16\na 1 16\n", FAULT_NONE, 0));
    CHECK(ends("a 0 32\nr 0 17\na 1 8\n", FAULT_OVERLAP, 3));
    CHECK(ends("a 0 32\nr 0 64\na 1 16\n", FAULT_NONE, 0));
    at_call(3, return_offset, 0);
    CHECK(ends("a 0 16\na 1 16\nr 0 17\n", FAULT_OVERLAP, 3) &&
          result.fault.affected_block.id == 1);
}

static void damage_is_noticed_wherever_a_block_is_used(void)
{
    at_call(2, change_offset, 15);
    CHECK(ends("a 0 16\nf -1\nf 0\nf -1\n", FAULT_DAMAGE, 3));
    CHECK(result.fault.address == result.heap_start + 15 &&
          result.fault.affected_block.alloc_line == 1);
    CHECK(result.fault.found == (result.fault.wanted ^ 1));
    CHECK(ends("a 0 16\nf -1\nr 0 15\nf -1\n", FAULT_DAMAGE, 3));
    CHECK(ends("a 0 16\nf -1\nw 0 15\nw 0 16\nf -1\n", FAULT_DAMAGE, 4));
    CHECK(ends("a 0 16\nf -1\nf -1\n", FAULT_DAMAGE, 3));
    CHECK(ends("a 0 15\nf -1\nf 0\n", FAULT_NONE, 0));
    offset = 19999;
    CHECK(ends("a 0 20000\nf -1\nf 0\n", FAULT_DAMAGE, 3));
    CHECK(result.fault.address == result.heap_start + 19999);
}

static void a_block_over_4096_bytes_that_stays_is_compared_later(void)
{
    at_call(2, change_offset, 0);
    CHECK(ends("a 0 5000\nr 0 4096\nf 0\n", FAULT_DAMAGE, 2));
    CHECK(ends("a 0 5000\nr 0 4097\nf 0\n", FAULT_DAMAGE, 3));
    result = replay_find_cause(trace_of("a 0 5000\nr 0 4097\nf 0\n"), plan, &result);
    CHECK(result.request.line == 2 && result.fault.noticed_line == 3);
    offset = 5008;
    CHECK(ends("a 0 5000\nr 0 6000\nf 0\n", FAULT_DAMAGE, 2));
}

static void damage_is_traced_through_a_move(void)
{
    static const char TRACE[] = "a 0 16\nr 0 32\nf -1\nf -1\nf 0\n";
    at_call(3, change_offset, 16 + 20);
    CHECK(ends(TRACE, FAULT_DAMAGE, 5) && result.fault.affected_block.resize_line == 2);
    const result_t noticed = result;
    CHECK(replay_find_cause(trace_of(TRACE), plan, &noticed).request.line == 3);
    hook = NULL; /* a fault that does not repeat stays as it was */
    CHECK(replay_find_cause(trace_of(TRACE), plan, &noticed).fault.kind == FAULT_DAMAGE);
}

static void a_write_near_the_heap_is_noticed_at_once_and_a_farther_one_at_the_end(void)
{
    static const struct {
        ptrdiff_t offset;
        uint32_t line;
    } WRITES[] = {{16, 1}, {47, 1},  {48, 3},  {16 + 65535, 3},
                  {-1, 1}, {-32, 1}, {-33, 3}, {-64, 3}};
    plan.alignment = 64; /* which leaves 64 bytes before the heap */
    for (size_t i = 0; i < sizeof WRITES / sizeof *WRITES; i++) {
        at_call(1, change_offset, WRITES[i].offset);
        CHECK(ends("a 0 8\nf -1\nf 0\n", FAULT_WRITE_OUTSIDE, WRITES[i].line));
        CHECK(result.fault.address == result.heap_start + (wide_t)WRITES[i].offset);
        CHECK(replay_find_cause(trace_of("a 0 8\nf -1\nf 0\n"), plan, &result).request.line == 1);
    }
}

static char *exit_with_old_bytes(size_t size, char *payload)
{
    (void)size;
    static char first[16];
    if (inits == 1)
        memcpy(first, payload, sizeof first);
    if (memchr(payload, 0, 16) != NULL || (memcmp(first, payload, 16) != 0) != (inits == 2))
        exit(9);
    return payload;
}

static void the_first_pass_has_garbage_and_the_second_what_the_first_left(void)
{
    hook = exit_with_old_bytes;
    CHECK(ends("a 0 16\n", FAULT_NONE, 0));
}

static char *pad_later_passes(size_t size, char *payload)
{
    (void)size;
    if (inits == bad_call)
        mem_sbrk(32);
    return payload;
}

static void the_largest_heap_of_any_pass_counts(void)
{
    for (unsigned pass = 1; pass <= 3; pass++) {
        at_call(pass, pad_later_passes, 0);
        CHECK(ends("a 0 16\n", FAULT_NONE, 0) && result.heap_bytes == (pass < 3 ? 48 : 16));
        CHECK(replay_kept_state(&result) == (pass < 3));
    }
    CHECK(replay_kept_state(&(result_t){.growth = {8, 8, 0, 16}}));
    CHECK(!replay_kept_state(&(result_t){.growth = {8, 8, 0, 8}}));
}

static char *grow_early_in_the_second_pass(size_t size, char *payload)
{
    (void)size;
    if (calls == 3 - inits)
        mem_sbrk(32);
    return payload;
}

static void growing_at_another_request_is_kept_state_too(void)
{
    hook = grow_early_in_the_second_pass;
    CHECK(ends("a 0 16\na 1 16\n", FAULT_NONE, 0) && replay_kept_state(&result));
}

static char *ask_too_much(size_t size, char *payload)
{
    (void)size;
    if (calls == 1)
        mem_sbrk((int)offset);
    return calls == bad_call ? NULL : payload;
}

static void only_a_refusal_during_the_failing_request_is_reported(void)
{
    plan.heap_limit = 64;
    CHECK(ends("a 0 64\n", FAULT_NONE, 0));
    CHECK(ends("a 0 16\na 1 64\n", FAULT_NULL, 2) && result.refused_sbrk == 64);
    CHECK(replay_heap_is_full(&result));
    CHECK(ends("a 0 65\n", FAULT_NULL, 1) && !replay_heap_is_full(&result));
    at_call(2, ask_too_much, 100);
    CHECK(ends("a 0 16\na 1 16\n", FAULT_NULL, 2) && result.refused_sbrk == 0);
    CHECK(!replay_heap_is_full(&result));
    at_call(1, ask_too_much, -8);
    CHECK(ends("a 0 16\n", FAULT_NULL, 1) && result.refused_sbrk == -8);
}

static char *raise_or_exit(size_t size, char *payload)
{
    (void)size;
    if (offset > 0)
        raise((int)offset);
    else
        _exit((int)-offset);
    return payload;
}

static void any_signal_or_status_is_the_allocators_fault(void)
{
    static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        at_call(1, raise_or_exit, SIGNALS[i]);
        CHECK(ends("a 0 8\n", FAULT_CRASH, 1) && result.fault.code == SIGNALS[i]);
        CHECK(!result.fault.has_address && result.heap_now == 16);
    }
    offset = -EXIT_TROUBLE;
    CHECK(STATUS_OF(_exit(ends("a 0 8\n", FAULT_EXIT, 1) ? 40 + result.fault.code : 0)) == 42);
}

static char *recurse(size_t size, char *payload)
{
    char *volatile kept_on_the_stack = payload;
    if (size != 0)
        hook(size, payload);
    return kept_on_the_stack;
}

static void a_crash_with_no_stack_left_still_gives_its_address(void)
{
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    hook = recurse;
    CHECK(ends("a 0 8\n", FAULT_CRASH, 1) && result.fault.has_address);
}

static bool fails_from_the_bad_call(void)
{
    return calls < bad_call;
}

static void the_checker_runs_every_nth_request_and_after_the_last(void)
{
    static const char TRACE[] = "a 0 8\nw 0 8\nf -1\nf -1\nf -1\nf -1\n";
    checker = fails_from_the_bad_call;
    plan.check_every = 2;
    bad_call = 1;
    CHECK(ends(TRACE, FAULT_CHECK, 3));
    bad_call = 3;
    CHECK(ends(TRACE, FAULT_CHECK, 5));
    CHECK(replay_find_cause(trace_of(TRACE), plan, &result).request.line == 4);
    bad_call = 5;
    CHECK(ends(TRACE, FAULT_CHECK, 6));
}

static void payload_bytes_differ_by_block_pass_and_place_and_are_never_zero(void)
{
    const block_t first = {.alloc_line = 1};
    const block_t second = {.alloc_line = 2};
    size_t alike = 0;
    for (size_t at = 0; at < 20000; at++) {
        const uint8_t byte = pattern_byte((pattern_t){FILL_NOISE, PASS_LAST}, &first, at);
        CHECK(byte != 0);
        alike += byte == pattern_byte((pattern_t){FILL_NOISE, PASS_LAST}, &second, at);
        alike += byte == pattern_byte((pattern_t){FILL_NOISE, PASS_FIRST}, &second, at);
        alike += byte == pattern_byte((pattern_t){FILL_NOISE, PASS_FIRST}, &first, at);
        for (size_t shift = 8; shift <= 16384; shift *= 2)
            alike += byte == pattern_byte((pattern_t){FILL_NOISE, PASS_LAST}, &first, at + shift);
    }
    CHECK(alike < 20000 / 10); /* chance gives 15 in 255 */
}

static void the_heap_limit_comes_from_the_user_the_course_or_the_trace(void)
{
    trace_t trace = {.requests = 130, .total_bytes = 3 * MIB, .peak_bytes = 1000};
    CHECK(replay_heap_limit(&trace, &plan) == (256 + 4 * 3 + 2) * MIB);
    trace.course_limit = 1000; /* too small for any allocator */
    CHECK(replay_heap_limit(&trace, &plan) == 270 * MIB);
    trace.course_limit = 1001;
    CHECK(replay_heap_limit(&trace, &plan) == 1001);
    plan.heap_limit = 77;
    CHECK(replay_heap_limit(&trace, &plan) == 77);
    plan.heap_limit = 0;
    trace = (trace_t){.total_bytes = UINT32_MAX, .peak_bytes = UINT32_MAX / 2};
    CHECK(replay_heap_limit(&trace, &plan) == (size_t)(NATIVE_BITS == 32 ? 1536 : 4095) * MIB);
}

/* Acts in the timed replays, which come between the second pass and the last. */
static char *look_at_timed_payloads(size_t size, char *payload)
{
    if (inits == 3 && size == 16)
        memset(payload, 7, 16);
    if (inits == 3 && size == 0)
        _exit(*heap_at(offset));
    return payload;
}

static int timed_byte(const char *trace, ptrdiff_t where)
{
    at_call(0, look_at_timed_payloads, where);
    plan.last_pass = PASS_TIMED;
    plan.allocators.count = 1;
    CHECK(ends(trace, FAULT_EXIT, 3) && result.at.pass == PASS_TIMED);
    return result.fault.code;
}

static void timing_writes_only_what_the_trace_or_touch_asks_for(void)
{
    CHECK(timed_byte("a 0 16\nw 0 4\nf 0\n", 3) == 8 && timed_byte("a 0 16\nw 0 4\nf 0\n", 4) == 7);
    plan.touch = true;
    CHECK(timed_byte("a 0 16\nw 0 4\nf 0\n", 0) == 2 &&
          timed_byte("a 0 16\nw 0 4\nf 0\n", 15) == 1);
    CHECK(timed_byte("a 0 8\nr 0 16\nf 0\n", 16 + 7) == 7); /* realloc's bytes are left alone */
    CHECK(timed_byte("a 0 8\nr 0 16\nf 0\n", 16 + 8) == 1);
}

int main(void)
{
    RUN(a_payload_may_end_at_the_break_but_not_after_it);
    RUN(the_courses_alignment_applies_and_the_heap_has_no_more);
    RUN(one_shared_byte_is_an_overlap);
    RUN(a_block_holds_exactly_the_bytes_of_its_last_size);
    RUN(damage_is_noticed_wherever_a_block_is_used);
    RUN(a_block_over_4096_bytes_that_stays_is_compared_later);
    RUN(damage_is_traced_through_a_move);
    RUN(a_write_near_the_heap_is_noticed_at_once_and_a_farther_one_at_the_end);
    RUN(the_first_pass_has_garbage_and_the_second_what_the_first_left);
    RUN(the_largest_heap_of_any_pass_counts);
    RUN(growing_at_another_request_is_kept_state_too);
    RUN(only_a_refusal_during_the_failing_request_is_reported);
    RUN(any_signal_or_status_is_the_allocators_fault);
    RUN(a_crash_with_no_stack_left_still_gives_its_address);
    RUN(the_checker_runs_every_nth_request_and_after_the_last);
    RUN(payload_bytes_differ_by_block_pass_and_place_and_are_never_zero);
    RUN(the_heap_limit_comes_from_the_user_the_course_or_the_trace);
    RUN(timing_writes_only_what_the_trace_or_touch_asks_for);
}
