/* Tests the timed pass with a fake clock that only the allocators advance, so every time has an
 * exact expected value. */
#include <math.h>
#include <string.h>

#include "check.h"
#include "driver/os/clock.h"
#include "driver/replay/redzone.h"
#include "driver/replay/timing.h"
#include "memlib.h"

static const double MICROSECOND = 1e-6;

static double now;
static double scale = 1; /* multiplies the costs below */
static size_t inits, slow_until;

double seconds_now(void)
{
    return now;
}

static void spend(double microseconds)
{
    now += microseconds * MICROSECOND * scale * (inits < slow_until ? 3 : 1);
}

static bool init_in_7(void)
{
    inits++;
    spend(7);
    return (intptr_t)mem_sbrk(64) != -1;
}

static void *malloc_in_1(size_t size)
{
    (void)size;
    spend(1);
    return mem_heap_lo();
}

static void free_in_2(void *ptr)
{
    (void)ptr;
    spend(2);
}

static void *realloc_in_4(void *ptr, size_t size)
{
    (void)size;
    spend(4);
    return ptr;
}

/* Its requests take 8 microseconds, and it leaves one block live. */
static result_t time_sample(void)
{
    static char text[] = "a 0 8\na 1 8\nr 0 16\nf 1\n";
    const allocator_t allocator = {malloc_in_1, free_in_2, realloc_in_4, init_in_7, NULL};
    const plan_t plan = {.alignment = 8, .allocators = {{allocator, allocator}, 2}};
    FILE *const file = fmemopen(text, strlen(text), "r");
    trace_t trace;
    CHECK(trace_read(file, (reading_t){0}, &trace, &(remark_t){0}));
    result_t result = {0};
    redzone_open(4096, &plan);
    CHECK(timing_pass(&trace, &plan, &result));
    trace_free(&trace);
    fclose(file);
    return result;
}

static bool took(double seconds, double microseconds)
{
    return fabs(seconds / MICROSECOND - microseconds) < 1e-6 * microseconds;
}

static void one_replay_counts_with_mm_init_and_without_leftovers(void)
{
    const result_t result = time_sample();
    CHECK(took(result.seconds[MM], 7 + 8));
    CHECK(took(result.seconds[LIBC], 8));
}

static void the_best_batch_counts(void)
{
    slow_until = 50;
    CHECK(took(time_sample().seconds[MM], 7 + 8));
}

static void a_tiny_trace_is_timed_within_a_fiftieth_of_a_second(void)
{
    time_sample();
    CHECK(now < 0.02 && inits >= 9 * 2); /* nine rounds of two batches */
}

static void a_slow_allocator_is_replayed_once(void)
{
    scale = 1e5;
    CHECK(took(time_sample().seconds[MM], 1e5 * (7 + 8)) && inits == 1);
}

int main(void)
{
    RUN(one_replay_counts_with_mm_init_and_without_leftovers);
    RUN(the_best_batch_counts);
    RUN(a_tiny_trace_is_timed_within_a_fiftieth_of_a_second);
    RUN(a_slow_allocator_is_replayed_once);
}
