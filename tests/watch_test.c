/* Tests diagnosis and the profile on an allocator that calls the hooks as an instrumented build
 * would. Its sites are small numbers, so no compiler is needed. */
#include <signal.h>

#include "driver/analyze/profile.h"
#include "driver/diagnose/diagnose.h"
#include "driver/diagnose/relay/relay.h"
#include "tests/driver/hooked.h"

/* ---- Stubs for the builds ---- */

static const char BUILDS[VARIANTS][2];
static bool missing[VARIANTS];
static int variant; /* the running variant, or VARIANTS for the plain build */
static hooks_t hooks;

const char *hooks_library(build_t *build, variant_t wanted)
{
    (void)build;
    return missing[wanted] ? NULL : BUILDS[wanted];
}

allocator_t allocators_under_test(const char *library)
{
    variant = library != NULL ? (int)((library - BUILDS[0]) / 2) : VARIANTS;
    return (allocator_t){mdriver_exports.allocate, mdriver_exports.release, mdriver_exports.resize,
                         mdriver_exports.init, mdriver_exports.check};
}

void hooks_attach(const plan_t *given, const hooks_t *new)
{
    (void)given;
    hooks = *new;
}

static const char CODE[2000];

site_t hooks_site(const void *pc)
{
    return pc != NULL ? (site_t)((const char *)pc - CODE) : 0;
}

site_t hooks_function(const void *function)
{
    return hooks_site(function);
}

bool hooks_is_global(const void *at)
{
    (void)at;
    return false;
}

void symbols_find(const source_t *source, const char *library, symbol_t *symbols, size_t count)
{
    (void)source, (void)library;
    for (size_t i = 0; i < count; i++)
        symbols[i].line = symbols[i].site;
}

#define TELL(hook, ...) (hooks.hook != NULL ? hooks.hook(__VA_ARGS__) : (void)0)

static uint32_t load(site_t site, ptrdiff_t offset)
{
    uint32_t value;
    TELL(read, CODE + site, heap_at(offset), sizeof value);
    memcpy(&value, heap_at(offset), sizeof value);
    return value;
}

static void store(site_t site, ptrdiff_t offset, uint32_t value)
{
    TELL(write, CODE + site, heap_at(offset), sizeof value);
    memcpy(heap_at(offset), &value, sizeof value);
}

static void copy(site_t site, ptrdiff_t to, ptrdiff_t from, size_t size)
{
    TELL(copy, CODE + site, heap_at(to), heap_at(from), size);
    memmove(heap_at(to), heap_at(from), size);
}

static void enter(site_t function, site_t caller)
{
    TELL(enter, CODE + function, CODE + caller);
}

static void leave(site_t function)
{
    TELL(leave, CODE + function);
}

/* ---- Diagnosis ---- */

/* Payloads at 0-8, 16-24 and 32-40, each with 8 spare bytes after it. */
static const char THREE[] = "a 5 8\na 6 8\na 7 8\n";
static clues_t clues;
static const access_t *const wrong = &clues.first;
static const access_t *const last = &clues.last;
static double seconds = 1000;
static void (*first_call)(void);
static char *(*third_call)(char *payload);

static char *run_script(size_t size, char *payload)
{
    (void)size;
    if (calls == 1 && first_call != NULL)
        first_call();
    return calls == 3 ? third_call(payload) : payload;
}

static void diagnose(const char *text, char *(*third)(char *payload))
{
    hook = run_script;
    third_call = third;
    const trace_t *const trace = trace_of(text);
    result_t failure = replay_trace(trace, &plan);
    CHECK(failure.fault.kind != FAULT_NONE);
    failure = replay_find_cause(trace, plan, &failure);
    clues = diagnose_fault(trace, &plan, &(build_t){0}, &failure, &seconds);
}

static bool is(const access_t *access, access_kind_t kind, site_t site, ptrdiff_t offset)
{
    return access->kind == kind && access->code.frames[0] == site &&
           access->address == clues.instrumented.heap_start + (wide_t)offset;
}

static bool has_symbol(site_t site)
{
    for (size_t i = 0; i < clues.symbol_count; i++)
        if (clues.symbols[i].line == site)
            return true;
    return false;
}

static void store_16_at_8(void)
{
    store(1, 8, 16);
}

static char *write_where_a_word_points(char *payload)
{
    enter(100, 0);
    enter(200, 101);
    enter(300, 201);
    leave(300);
    store(9, 24, 0); /* just after block 6 */
    const ptrdiff_t offset = (ptrdiff_t)load(10, 8);
    load(11, 24);
    store(12, offset + 6, 0);
    store(13, 0, 0);
    leave(200);
    leave(100);
    return payload;
}

static void the_first_write_to_a_payload_is_named_with_its_source_and_callers(void)
{
    first_call = store_16_at_8;
    diagnose(THREE, write_where_a_word_points);
    CHECK(clues.rerun == RERUN_SAME && is(wrong, ACCESS_WRITE, 12, 22) && wrong->size == 4);
    CHECK(wrong->code.frames[1] == 101 && wrong->code.frames[2] == 0 && wrong->heap_size == 48);
    CHECK(wrong->moment.request.line == 3 && wrong->moment.activity == IN_REQUEST);
    CHECK(wrong->origin.writer == BY_USER && wrong->origin.moment.request.id == 6);
    CHECK(wrong->origin.byte == 6 && last->kind == ACCESS_NONE);
    const access_t *const source = &clues.source;
    CHECK(is(source, ACCESS_READ, 10, 8) && source->influence == SETS_ADDRESS &&
          source->value == 16);
    CHECK(source->origin.code.frames[0] == 1 && source->origin.moment.request.line == 1);
    CHECK(has_symbol(12) && has_symbol(101) && has_symbol(10) && has_symbol(1));
    CHECK(clues.fresh_globals == FIX_UNTESTED && seconds < 1000 && seconds > 0);
}

static size_t distance;

static char *write_long_after_the_read(char *payload)
{
    const ptrdiff_t offset = (ptrdiff_t)load(10, 8);
    for (size_t i = 1; i < distance; i++)
        store(11, 24, 0);
    store(12, offset, 0);
    return payload;
}

static void the_last_48_accesses_are_searched_for_a_source(void)
{
    first_call = store_16_at_8;
    distance = 48;
    diagnose(THREE, write_long_after_the_read);
    CHECK(is(&clues.source, ACCESS_READ, 10, 8));
    distance = 49;
    diagnose(THREE, write_long_after_the_read);
    CHECK(is(wrong, ACCESS_WRITE, 12, 16) && clues.source.kind == ACCESS_NONE);
}

static char *add_two_words(char *payload)
{
    store(9, 24, 0);
    const ptrdiff_t base = (ptrdiff_t)load(10, 8);
    store(12, base + (ptrdiff_t)load(11, 24), 0);
    return payload;
}

static void of_two_sources_the_later_is_named(void)
{
    first_call = store_16_at_8;
    diagnose(THREE, add_two_words);
    CHECK(is(&clues.source, ACCESS_READ, 11, 24));
}

static ptrdiff_t target;

static char *write_at_target(char *payload)
{
    store(12, target, 0);
    return payload;
}

static void a_write_is_wrong_from_its_first_bad_byte(void)
{
    target = 13;
    diagnose(THREE, write_at_target);
    CHECK(is(wrong, ACCESS_WRITE, 12, 13) && wrong->in_heap && wrong->origin.writer == BY_USER);
    CHECK(wrong->origin.byte == 0);
    for (target = -4; target <= 45; target += 49) {
        diagnose(THREE, write_at_target);
        CHECK(is(wrong, ACCESS_WRITE, 12, target) && !wrong->in_heap);
    }
}

static char *branch_on_a_read(char *payload)
{
    store(9, 24, 0);
    for (size_t i = 0; i < 20; i++)
        load(10, 12); /* whose value is not used */
    store(11, load(12, target) % 512 < 256 ? 40 : 44, 0);
    store(11, load(12, target) >> 31 ? 40 : 44, 0);
    return payload + 1;
}

static void a_read_is_wrong_only_if_unwritten_bytes_change_what_follows(void)
{
    target = 26; /* two bytes of its own, and two that nothing wrote */
    diagnose(THREE, branch_on_a_read);
    CHECK(is(wrong, ACCESS_READ, 12, 26) && wrong->origin.writer == BY_NOTHING);
    target = 20;
    diagnose(THREE, branch_on_a_read);
    CHECK(is(wrong, ACCESS_READ, 12, 20) && wrong->origin.writer == BY_USER);
    diagnose("a 5 8\na 6 8\nr 6 17\n", branch_on_a_read); /* realloc may read its own block */
    CHECK(clues.rerun == RERUN_SAME && clues.cause == CAUSE_FAILURE);
    target = 24;
    diagnose(THREE, branch_on_a_read);
    CHECK(clues.rerun == RERUN_SAME && clues.cause == CAUSE_FAILURE);
}

static char *read_before_the_payload(char *payload)
{
    store(11, load(12, 0) >> 31 ? 24 : 28, 0);
    return payload + 1;
}

static void a_freed_payload_is_still_the_users_data(void)
{
    diagnose("a 5 8\nf 5\na 7 8\n", read_before_the_payload);
    CHECK(is(wrong, ACCESS_READ, 12, 0) && wrong->origin.writer == BY_FREED_PAYLOAD);
}

static char *return_what_a_word_says(char *payload)
{
    store(9, target, 77);
    return payload - 32 + load(10, 8);
}

static void a_wrong_payload_is_given_with_its_source(void)
{
    first_call = store_16_at_8;
    target = 12;
    diagnose(THREE, return_what_a_word_says);
    CHECK(is(last, ACCESS_RETURN, 10 | SITE_NEXT_RETURN, 16) &&
          is(&clues.source, ACCESS_READ, 10, 8));
    CHECK(clues.block.kind == BLOCK_UNKNOWN); /* this allocator has no headers */
}

static char *copy_too_little(char *payload)
{
    store(9, 24, 12);
    memset(payload, 0, 16);
    copy(11, payload - heap_at(0), 0, load(10, 24));
    return payload;
}

static void a_short_copy_is_named_with_the_source_of_its_size(void)
{
    diagnose("a 5 16\na 6 8\nr 5 48\n", copy_too_little);
    CHECK(is(last, ACCESS_COPY, 11, 0) && last->size == 12 && clues.cause == CAUSE_FAILURE);
    CHECK(is(&clues.source, ACCESS_READ, 10, 24) && clues.source.influence == SETS_SIZE);
}

static char *overwrite_the_copy(char *payload)
{
    copy(11, 32, 0, 16);
    store(12, 36, 0);
    return payload;
}

static void a_byte_that_realloc_loses_is_followed_through_its_copy(void)
{
    diagnose("a 5 16\na 6 8\nr 5 48\n", overwrite_the_copy);
    CHECK(is(wrong, ACCESS_WRITE, 12, 36) && last->kind == ACCESS_NONE);
}

static char *crash_at_a_store(char *payload)
{
    store(12, 1 << 20, 0);
    return payload;
}

static char *crash_after_a_store(char *payload)
{
    enter(100, 0);
    store(12, 24, 0);
    if (target == 0)
        TELL(stop, CODE + 13);
    if (target == 1)
        TELL(step, CODE + 14);
    raise(SIGSEGV);
    return payload;
}

static void a_crash_is_attributed_only_to_the_access_that_caused_it(void)
{
    diagnose(THREE, crash_at_a_store);
    CHECK(is(last, ACCESS_WRITE, 12, 1 << 20) && wrong->serial == last->serial);
    diagnose(THREE, crash_after_a_store);
    CHECK(last->kind == ACCESS_STOP && last->code.frames[0] == 13 && clues.depth == 1);
    target = 1;
    diagnose(THREE, crash_after_a_store);
    CHECK(last->kind == ACCESS_STEP && last->code.frames[0] == 14);
    target = 2;
    diagnose(THREE, crash_after_a_store);
    CHECK(last->kind == ACCESS_STEP && last->code.frames[0] == 12);
}

static char *loop_when_watched(char *payload)
{
    enter(100, 0);
    store(8, 24, 0);
    store(9, 28, 0);
    for (size_t i = 0; i < 1950000; i++) /* a long search, which is not a hang */
        TELL(step, CODE + 7);
    while (variant == VARIANT_INSTRUMENTED) {
        enter(200, 101);
        TELL(step, CODE + 201);
        load(202, 8);
        load(203, 28);
        load(204, 24);
        leave(200);
    }
    return payload + 1;
}

static void an_endless_loop_is_named_by_its_outermost_call_and_its_newest_word(void)
{
    first_call = store_16_at_8;
    diagnose(THREE, loop_when_watched);
    CHECK(clues.rerun == RERUN_OTHER && clues.instrumented.fault.kind == FAULT_HANG);
    CHECK(last->kind == ACCESS_STEP && last->code.frames[0] == 101);
    CHECK(is(&clues.source, ACCESS_READ, 203, 28) && has_symbol(203) && has_symbol(9));
}

static unsigned failing; /* a bit for each variant */

static char *fail_in_some_builds(char *payload)
{
    return (failing >> variant & 1) != 0 ? write_at_target(payload) : payload;
}

static void a_fault_that_instrumentation_hides_is_tried_in_other_builds(void)
{
    failing = 1 << VARIANTS;
    diagnose(THREE, fail_in_some_builds);
    CHECK(clues.rerun == RERUN_PASSED && clues.cause == CAUSE_NONE);
    CHECK(clues.no_optimisation == FIX_WORKS && clues.no_strict_aliasing == FIX_WORKS);
    failing |= 1 << VARIANT_ALIASING | 1 << VARIANT_INSTRUMENTED_FAST;
    diagnose(THREE, fail_in_some_builds);
    CHECK(clues.no_strict_aliasing == FIX_FAILS && clues.cause == CAUSE_WRONG_WRITE);
    failing |= 1 << VARIANT_UNOPTIMISED;
    diagnose(THREE, fail_in_some_builds);
    CHECK(clues.no_optimisation == FIX_FAILS && clues.no_strict_aliasing == FIX_UNTESTED);
    missing[VARIANT_UNOPTIMISED] = true;
    diagnose(THREE, fail_in_some_builds);
    CHECK(clues.no_optimisation == FIX_UNTESTED);
    missing[VARIANT_INSTRUMENTED] = true;
    diagnose(THREE, fail_in_some_builds);
    CHECK(clues.rerun == RERUN_NOT_BUILT);
}

static char *overlap_when_watched(char *payload)
{
    return payload - (variant == VARIANT_INSTRUMENTED ? 16 : 1);
}

static void a_rerun_that_fails_differently_is_reported(void)
{
    diagnose(THREE, overlap_when_watched);
    CHECK(clues.rerun == RERUN_OTHER && clues.instrumented.fault.kind == FAULT_OVERLAP);
}

static char *fail_in_a_later_replay(char *payload)
{
    return inits >= distance ? write_at_target(payload) : payload;
}

static void a_fault_after_many_replays_is_traced_to_a_global(void)
{
    plan.last_pass = PASS_LAST;
    plan.allocators.count = 1;
    for (distance = 2; distance <= 4; distance += 2) {
        diagnose(THREE, fail_in_a_later_replay);
        CHECK(is(wrong, ACCESS_WRITE, 12, 0) && clues.fresh_globals == FIX_WORKS);
        CHECK(clues.instrumented.at.replay == distance);
    }
}

static void a_missing_realloc_and_a_peer_are_not_diagnosed(void)
{
    static const result_t FAILURES[] = {
        {.fault.kind = FAULT_NO_REALLOC},
        {.fault.kind = FAULT_CRASH, .at.allocator = LIBC},
        {.fault.kind = FAULT_CRASH, .refused_sbrk = 8, .heap_limit = 64},
        {.fault.kind = FAULT_NULL}};
    missing[VARIANT_INSTRUMENTED] = true;
    for (size_t i = 0; i < sizeof FAILURES / sizeof *FAILURES; i++) {
        clues = diagnose_fault(trace_of(THREE), &plan, &(build_t){0}, &FAILURES[i], &seconds);
        CHECK(clues.rerun == (i < 2 ? RERUN_NONE : RERUN_NOT_BUILT));
    }
}

/* ---- The profile ---- */

static void store_times(size_t count)
{
    while (count-- > 0)
        store(1, 0, 0);
}

/* Function 100 makes one access, and has function 200 make as many as the request has bytes. */
static char *access_for_each_byte(size_t size, char *payload)
{
    enter(100, 0);
    store_times(1);
    TELL(read, CODE, &size, sizeof size); /* not in the heap */
    enter(200, 101);
    store_times(size);
    leave(200);
    leave(100);
    return size == 13 ? NULL : payload;
}

static void count(const char *trace, uint32_t number)
{
    profile_add(trace_of(trace), number, plan, &(build_t){0});
}

static bool costs(const cost_t *cost, cost_t wanted)
{
    return memcmp(cost, &wanted, sizeof wanted) == 0;
}

static void each_kind_of_call_has_its_count_and_its_first_worst_request(void)
{
    hook = access_for_each_byte;
    count("a 0 3\nw 0 1\nf 0\n", 2);
    count("a 0 99\na 1 13\n", 3); /* fails, and so is left out */
    count("a 0 9\nr 1 4\na 2 9\nr 1 5\nf 0\n", 4);
    const profile_t profile = profile_finish(&(build_t){0});
    CHECK(profile.built && profile.traces == 2);
    CHECK(costs(&profile.costs[OP_MALLOC], (cost_t){3, 4 + 10 + 10, 10, 4, 1}));
    CHECK(costs(&profile.costs[OP_FREE], (cost_t){2, 2, 1, 2, 3}));
    CHECK(costs(&profile.costs[OP_REALLOC], (cost_t){2, 5 + 6, 6, 4, 4}));
}

static void a_call_of_up_to_three_accesses_counts_for_its_caller(void)
{
    hook = access_for_each_byte;
    count("a 0 3\na 1 4\na 2 4\n", 0);
    const profile_t profile = profile_finish(&(build_t){0});
    CHECK(profile.busiest[0].function.line == 200 && profile.busiest[0].accesses == 8);
    CHECK(profile.busiest[1].function.line == 100 && profile.busiest[1].accesses == 6);
    CHECK(profile.busiest[2].accesses == 0);
}

static char *copy_in_and_out(size_t size, char *payload)
{
    TELL(copy, CODE, payload, CODE, size);
    TELL(copy, CODE, room, payload, 8);
    TELL(copy, CODE, room, CODE, 800);
    return payload;
}

static void a_copy_counts_once_for_every_8_bytes(void)
{
    hook = copy_in_and_out;
    count("a 0 17\n", 0);
    CHECK(profile_finish(&(build_t){0}).costs[OP_MALLOC].accesses == 3 + 1);
}

static void without_its_build_nothing_is_counted(void)
{
    missing[VARIANT_COUNTED] = true;
    count("a 0 8\n", 0);
    const profile_t profile = profile_finish(&(build_t){0});
    CHECK(!profile.built && profile.traces == 0);
}

int main(void)
{
    RUN(the_first_write_to_a_payload_is_named_with_its_source_and_callers);
    RUN(the_last_48_accesses_are_searched_for_a_source);
    RUN(of_two_sources_the_later_is_named);
    RUN(a_write_is_wrong_from_its_first_bad_byte);
    RUN(a_read_is_wrong_only_if_unwritten_bytes_change_what_follows);
    RUN(a_freed_payload_is_still_the_users_data);
    RUN(a_wrong_payload_is_given_with_its_source);
    RUN(a_short_copy_is_named_with_the_source_of_its_size);
    RUN(a_byte_that_realloc_loses_is_followed_through_its_copy);
    RUN(a_crash_is_attributed_only_to_the_access_that_caused_it);
    RUN(an_endless_loop_is_named_by_its_outermost_call_and_its_newest_word);
    RUN(a_fault_that_instrumentation_hides_is_tried_in_other_builds);
    RUN(a_rerun_that_fails_differently_is_reported);
    RUN(a_fault_after_many_replays_is_traced_to_a_global);
    RUN(a_missing_realloc_and_a_peer_are_not_diagnosed);
    RUN(each_kind_of_call_has_its_count_and_its_first_worst_request);
    RUN(a_call_of_up_to_three_accesses_counts_for_its_caller);
    RUN(a_copy_counts_once_for_every_8_bytes);
    RUN(without_its_build_nothing_is_counted);
}
