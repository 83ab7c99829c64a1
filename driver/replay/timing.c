#include "timing.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#else /* no other libc has these settings */
#define mallopt(setting, value) ((void)0)
#endif

#include "driver/os/clock.h"
#include "driver/os/util.h"
#include "heap.h"

enum { ROUNDS = 9, CACHE_LINE = 64 };

static const double BATCH_SECONDS = 0.00025; /* far above the cost of reading the clock */
static const double LONG_SECONDS = 0.1;      /* far above the cost of cold caches */
static const double ENOUGH_SECONDS = 0.5;    /* after this, no new round starts */
static const double EXERCISE_SECONDS = 1;    /* gprof takes 100 samples a second */

typedef struct {
    const trace_t *trace;
    const plan_t *plan;
    volatile position_t *at;
    void **blocks;   /* by handle */
    uint32_t *sizes; /* by handle, when touching */
    fault_kind_t fault;
} bench_t;

/* Fetches each cache line of a payload. */
static void read_payload(const volatile unsigned char *payload, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        (void)payload[at];
}

static void rewrite_payload(unsigned char *payload, size_t size)
{
    for (size_t at = 0; at < size; at++)
        payload[at]++;
}

static inline void perform(const allocator_t *allocator, op_t op, size_t size, void **block)
{
    if (op.kind == OP_MALLOC)
        *block = allocator->allocate(size);
    else if (op.kind == OP_FREE)
        allocator->release(*block);
    else if (op.kind == OP_WRITE)
        rewrite_payload(*block, size);
    else
        *block = allocator->resize(op.kind == OP_REALLOC ? *block : NULL, size);
}

/* The loop that is timed. Its only extra work is to store the op's index, so that a crash can be
 * reported with its line. It is aligned so that its speed does not depend on the link order. */
__attribute__((noinline, aligned(CACHE_LINE))) static void replay(const bench_t *bench,
                                                                  allocator_t allocator)
{
    void **const blocks = bench->blocks;
    volatile position_t *const at = bench->at;
    const op_t *const ops = bench->trace->ops;
    for (size_t i = 0, count = bench->trace->op_count; i < count; i++) {
        at->op = (uint32_t)i;
        perform(&allocator, ops[i], ops[i].size, &blocks[ops[i].handle]);
    }
}

/* The loop for --touch. It also writes every new byte of a block, and reads a block before its
 * free. */
static void replay_touching(const bench_t *bench, allocator_t allocator)
{
    for (uint32_t i = 0; i < bench->trace->op_count; i++) {
        const op_t *const op = &bench->trace->ops[i];
        void **const block = &bench->blocks[op->handle];
        const bool is_new = op->kind == OP_MALLOC || op->kind == OP_REALLOC_NULL;
        const uint32_t old_size = is_new ? 0 : bench->sizes[op->handle];
        bench->at->op = i;
        if (!op_leaves_block(*op))
            read_payload(*block, old_size);
        perform(&allocator, *op, op->size, block);
        if (op->size > old_size)
            memset((char *)*block + old_size, 1, op->size - old_size);
        if (op->kind != OP_WRITE)
            bench->sizes[op->handle] = op->size;
    }
}

/* The loop for a trace with huge blocks. It ignores --touch. */
static void replay_huge(const bench_t *bench, allocator_t allocator)
{
    const trace_t *const trace = bench->trace;
    for (uint32_t i = 0; i < trace->op_count; i++) {
        bench->at->op = i;
        perform(&allocator, trace->ops[i], (size_t)trace_size(trace, i),
                &bench->blocks[trace->ops[i].handle]);
    }
}

static bool restart_mm(bench_t *bench)
{
    heap_empty();
    bench->at->op = 0;
    bench->at->activity = IN_INIT;
    if (!bench->plan->allocators.all[MM].init())
        bench->fault = FAULT_INIT;
    return bench->fault == FAULT_NONE;
}

/* Only mm.c can be reset with mm_init. For the other allocators, this frees the blocks that the
 * trace leaves live. Returns the seconds taken, which the caller leaves out of the measured
 * time. */
static double free_leftovers(const bench_t *bench, const allocator_t *allocator)
{
    if (bench->trace->leftover_count == 0)
        return 0;
    const double start = seconds_now();
    bench->at->activity = IN_DRIVER;
    for (size_t i = 0; i < bench->trace->leftover_count; i++)
        allocator->release(bench->blocks[bench->trace->leftovers[i]]);
    return seconds_now() - start;
}

/* Returns the seconds that `replays` replays take. */
static double time_batch(bench_t *bench, size_t who, uint32_t replays)
{
    const allocator_t *const allocator = &bench->plan->allocators.all[who];
    bench->at->allocator = (uint32_t)who;
    double start = seconds_now();
    for (uint32_t i = 0; i < replays && bench->fault == FAULT_NONE; i++) {
        if (who == MM && !restart_mm(bench))
            break;
        bench->at->replay++;
        bench->at->activity = IN_REQUEST;
        (bench->trace->huge_sizes != NULL ? replay_huge
         : bench->plan->touch             ? replay_touching
                                          : replay)(bench, *allocator);
        if (who != MM)
            start += free_leftovers(bench, allocator);
        else if (heap_size() < bench->trace->peak_bytes)
            bench->fault = FAULT_TOO_SMALL; /* the live blocks cannot all have fitted */
    }
    return seconds_now() - start;
}

/* One allocator's turn: two batches that are long enough to measure, so that at least one runs with
 * warm caches. If a batch is too short, `*replays` is doubled. */
static void take_turn(bench_t *bench, size_t who, uint32_t *replays, double *best)
{
    /* A course's driver makes about ten replays. A bug that appears only after more replays must
     * not affect the grade. */
    const bool only_once = who == MM && bench->plan->as_course;
    for (int batches = 0; batches < 2 && bench->fault == FAULT_NONE;) {
        const double seconds = time_batch(bench, who, *replays);
        if (seconds < BATCH_SECONDS && !only_once) {
            *replays *= 2;
            continue;
        }
        if (*best == 0 || seconds / *replays < *best)
            *best = seconds / *replays;
        batches += seconds < LONG_SECONDS && !only_once ? 1 : 2;
    }
}

static bench_t open_bench(const trace_t *trace, const plan_t *plan, volatile position_t *at)
{
    heap_start_pass(REDZONE_UNOBSERVED);
    return (bench_t){.trace = trace,
                     .plan = plan,
                     .at = at,
                     .blocks = must_calloc(trace->handle_count, sizeof(void *)),
                     .sizes = must_calloc(trace->handle_count, sizeof(uint32_t))};
}

static void close_bench(bench_t *bench)
{
    free(bench->blocks);
    free(bench->sizes);
}

void timing_prepare(void)
{
    mallopt(M_MMAP_THRESHOLD, 0);
}

bool timing_pass(const trace_t *trace, const plan_t *plan, result_t *result)
{
    result->at.pass = PASS_TIMED;
    result->block = (block_t){0};
    bench_t bench = open_bench(trace, plan, &result->at);
    /* The simulated heap keeps its pages between replays, so libc keeps its own too. */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_MAX, 0);

    /* Buffer the output, so that printing costs the same as in the course's driver. */
    static char output[BUFSIZ];
    setvbuf(stdout, output, _IOFBF, sizeof output);

    uint32_t replays[MAX_ALLOCATORS];
    for (size_t who = 0; who < MAX_ALLOCATORS; who++)
        replays[who] = 1;
    const double deadline = seconds_now() + ENOUGH_SECONDS;
    for (int round = 0; round < ROUNDS && (round == 0 || seconds_now() < deadline); round++)
        for (size_t who = 0; who < plan->allocators.count && bench.fault == FAULT_NONE; who++)
            take_turn(&bench, who, &replays[who], &result->seconds[who]);

    fflush(stdout);
    setvbuf(stdout, NULL, _IONBF, 0);
    mallopt(M_MMAP_MAX, INT_MAX);
    close_bench(&bench);
    result->heap_now = heap_size();
    result->fault.kind = bench.fault;
    if (bench.fault == FAULT_NONE)
        result->at.activity = IN_DRIVER;
    return bench.fault == FAULT_NONE;
}

void timing_exercise(const trace_t *trace, const plan_t *plan)
{
    position_t at = {0};
    bench_t bench = open_bench(trace, plan, &at);
    for (const double end = seconds_now() + EXERCISE_SECONDS; seconds_now() < end;)
        time_batch(&bench, MM, 1);
    close_bench(&bench);
}
