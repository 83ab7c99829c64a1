/* The checked passes run as ever, on an allocator that wraps the watched one. The hooks announce an
 * access before it happens, so what must follow one is done when the next hook is called. */
#include "watch.h"

#include <stdlib.h>
#include <string.h>

#include "driver/os/util.h"
#include "driver/replay/sandbox.h"
#include "driver/replay/verify.h"
#include "memlib.h"
#include "perturb.h"
#include "shadow.h"

enum {
    ENDLESS = 2 * 1000 * 1000, /* steps in one call that make a hang, */
    ENDLESS_PER_OP = 64,       /* with these for each op of the trace, as a search may take long */
    LOOP_SAMPLE = 20 * 1000,   /* further steps, in which the loop is studied */
    EXTRA_PASSES = 20,         /* stand for the timed replays */
    RECENT = 8,                /* reads that are checked for a write without a hook */
    SOURCE_WINDOW = 48,        /* accesses before a target, whose reads are tested as its source */
    HEADER = 4,                /* the bytes before a wrong payload that are shown */
    NEAR = 64 * 1024,          /* an access so near the heap is not one to the stack or a global */
    STACK_RING = 64,           /* the innermost calls that are remembered */
};

typedef struct {
    watch_result_t seen;
    site_t site, stack[STACK_RING];
    bool looped;
} shared_t;

static shared_t *shared;

static struct {
    const result_t *failure;
    const experiment_t *experiment;
    allocator_t mm;
    const trace_t *trace;
    result_t *result;
    uint32_t *sizes; /* of each handle's payload */
    uint32_t writes;
    uint64_t serial, steps;
    size_t loop_depth; /* one more than the least that an endless loop reaches, or 0 */
    bool just_left;
    word_t recent[RECENT];
    word_t resized;         /* the payload that realloc was given; its value is not used */
    uintptr_t tracked_byte; /* where the byte that realloc is going to lose now lies, or 0 */
    const access_t *test;   /* in a process that tests a source: its target */
} w;

/* ---- Describing the present ---- */

static callers_t callers_now(void)
{
    callers_t code = {{shared->site}};
    for (size_t i = 1; i < MAX_FRAMES && i < shared->seen.depth; i++)
        code.frames[i] = shared->stack[(shared->seen.depth - i) % STACK_RING];
    return code;
}

static moment_t moment_now(void)
{
    return (moment_t){w.result->at.activity, trace_request(w.trace, w.result->at.op)};
}

static uint32_t handle_now(void)
{
    return w.trace->ops[w.result->at.op].handle;
}

static size_t offset_of(wide_t address)
{
    return (size_t)(address - w.result->heap_start);
}

/* How many of these bytes, from the first on, lie in the heap. */
static size_t part_in_heap(wide_t address, size_t size)
{
    return smaller_of(size, excess_of(mem_heapsize(), offset_of(address)));
}

static bool near_heap(wide_t address)
{
    return offset_of(address) + NEAR < w.result->heap_limit + 2 * NEAR;
}

/* The first byte that the allocator has not written, or `size`. */
static size_t first_not_own(uintptr_t address, size_t size)
{
    size_t at = 0;
    const size_t inside = part_in_heap(address, size);
    while (at < inside && shadow_writer(offset_of(address) + at) == BY_ALLOCATOR)
        at++;
    return at;
}

/* The access that is under way, in full. `byte` is the one whose origin is of interest. */
static access_t describe(size_t byte)
{
    access_t access = shared->seen.last;
    access.code = callers_now();
    byte = byte < access.size ? byte : 0;
    access.in_heap = part_in_heap(access.address + byte, 1) != 0;
    if (access.in_heap)
        access.origin = shadow_origin(offset_of(access.address) + byte);
    return access;
}

/* ---- Writes ---- */

static void note_write(uintptr_t address, size_t size)
{
    watch_result_t *const seen = &shared->seen;
    const size_t inside = part_in_heap(address, size);
    const size_t offset = offset_of(address);
    size_t wrong = inside != 0 ? shadow_find_live(offset, inside) - offset : 0;
    if (w.tracked_byte - address < wrong)
        wrong = w.tracked_byte - address;
    if (wrong < size && near_heap(address) && seen->wrong_write.kind == ACCESS_NONE &&
        w.test == NULL) {
        seen->wrong_write = describe(wrong);
        seen->wrong_write.kind = ACCESS_WRITE;
        seen->wrong_write.address = address;
        seen->wrong_write.size = size;
    }
    if (inside != 0)
        shadow_write(offset, inside,
                     &(origin_t){BY_ALLOCATOR, moment_now(), 0, ++w.writes, callers_now()});
}

/* Undoes an alteration that its read has now seen. Then finds the writes that came without a hook:
 * gcc calls none for a word that the same statements have just read. */
static void finish_access(void)
{
    perturb_undo();
    for (word_t *word = w.recent; word < w.recent + RECENT; word++)
        if (word->size != 0 && word_load(word->at, word->size) != word->value) {
            const access_t last = shared->seen.last;
            shared->seen.last.address = (uintptr_t)word->at;
            shared->seen.last.size = word->size;
            note_write((uintptr_t)word->at, word->size);
            shared->seen.last = last;
            word->size = 0;
        }
}

static void forget_reads_of(uintptr_t address, size_t size)
{
    for (word_t *word = w.recent; word < w.recent + RECENT; word++)
        if ((uintptr_t)word->at - address < size || address - (uintptr_t)word->at < word->size)
            word->size = 0;
}

/* ---- Experiments ---- */

/* The copy that makes the test comes back from here too, with memory of its own for the shared. */
static influence_t test_influence(word_t word, const access_t *target)
{
    static shared_t own;
    influence_t influence = NO_INFLUENCE;
    if (perturb_branch(word, &influence)) {
        own = *shared;
        shared = &own;
        w.test = target;
    }
    return influence;
}

static void test_as_source(word_t word)
{
    for (size_t i = 0; i < MAX_TARGETS && w.test == NULL; i++) {
        const access_t *const target = &w.experiment->targets[i];
        const moment_t now = shared->seen.last.moment;
        if (target->serial <= w.serial || target->moment.request.line != now.request.line ||
            target->moment.activity != now.activity || target->replay != w.result->at.replay)
            continue;
        influence_t influence = target->serial - w.serial <= SOURCE_WINDOW
                                    ? test_influence(word, target)
                                    : NO_INFLUENCE;
        if (influence == NO_INFLUENCE && target->kind == ACCESS_RETURN &&
            word.value == target->address)
            influence = SAME_POINTER;
        access_t *const source = &shared->seen.sources[i];
        if (influence != NO_INFLUENCE && influence >= source->influence) {
            *source = describe(first_not_own((uintptr_t)word.at, word.size));
            source->influence = influence;
        }
    }
}

static void check_targets(const access_t *now)
{
    const access_t *const test = w.test;
    if (test != NULL && (now->serial == test->serial || now->kind == ACCESS_RETURN)) {
        const bool same_code = now->kind == test->kind && now->serial == test->serial &&
                               (now->kind == ACCESS_RETURN || shared->site == test->code.frames[0]);
        if (same_code && now->size != test->size)
            perturb_conclude(SETS_SIZE);
        perturb_conclude(same_code && now->address != test->address ? SETS_ADDRESS : NO_INFLUENCE);
    }
    const access_t *const targets = w.experiment->targets;
    if (test == NULL && now->serial >= targets[0].serial && now->serial >= targets[1].serial &&
        targets[0].serial + targets[1].serial != 0)
        exit(EXIT_SUCCESS);
}

/* ---- Reads ---- */

static bool same_place(const callers_t *a, const callers_t *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static void doubt(word_t word, size_t not_own)
{
    watch_result_t *const seen = &shared->seen;
    const callers_t code = callers_now();
    if (same_place(&code, &w.experiment->inverted)) {
        unsigned char bytes[sizeof word.value];
        for (size_t i = 0; i < word.size; i++)
            bytes[i] = first_not_own((uintptr_t)word.at + i, 1) == 0 ? (unsigned char)~word.at[i]
                                                                     : word.at[i];
        perturb_alter(word, word_load(bytes, word.size));
    }
    for (size_t i = 0; i < seen->doubt_count; i++)
        if (same_place(&code, &seen->doubts[i].code))
            return;
    if (seen->doubt_count < MAX_DOUBTS && seen->wrong_write.kind == ACCESS_NONE)
        seen->doubts[seen->doubt_count++] = describe(not_own);
}

static void note_read(unsigned char *at, size_t size)
{
    const uintptr_t address = (uintptr_t)at;
    if (w.tracked_byte - address < size)
        w.tracked_byte = 0; /* the allocator may be keeping it in a variable */
    if (size > sizeof(uint64_t) || !near_heap(address))
        return;
    const word_t word = {at, size, word_load(at, size)}; /* crashes only if the allocator would */
    shared->seen.last.value = word.value;
    forget_reads_of(address, size);
    w.recent[w.serial % RECENT] = word;

    const size_t not_own = first_not_own(address, size);
    const bool copying = address - (uintptr_t)w.resized.at < w.resized.size;
    if (not_own < size && !copying)
        doubt(word, not_own);
    test_as_source(word);
    if (w.loop_depth != 0 && part_in_heap(address, size) == size) {
        access_t *const latest = &shared->seen.loop_read;
        const access_t read =
            not_own == size || latest->kind == ACCESS_NONE ? describe(not_own) : *latest;
        if (latest->kind == ACCESS_NONE || read.origin.order > latest->origin.order)
            *latest = read;
    }
}

/* ---- The hooks ---- */

/* An endless loop is stopped in the outermost function that it runs in, and if it has a call or an
 * access there then at that, whose line is `exact`. */
static void stop_endless_loop(bool exact)
{
    const uint64_t endless = ENDLESS + (uint64_t)ENDLESS_PER_OP * w.trace->op_count;
    if (w.steps < endless || shared->seen.depth >= DEEP_CALLS) /* that ends by itself */
        return;
    const size_t depth = shared->seen.depth + 1;
    if (w.steps >= endless + 2 * LOOP_SAMPLE ||
        (w.steps >= endless + LOOP_SAMPLE && exact && depth <= w.loop_depth)) {
        shared->looped = true;
        exit(EXIT_SUCCESS);
    }
    w.loop_depth = w.loop_depth != 0 ? smaller_of(w.loop_depth, depth) : depth;
}

static void arrive(const void *pc, access_kind_t kind)
{
    finish_access();
    shared->site = hooks_site(pc);
    shared->seen.last.kind = kind;
    w.just_left = false;
}

static void begin_access(const void *pc, access_kind_t kind, const void *at, size_t size)
{
    arrive(pc, kind);
    access_t *const last = &shared->seen.last;
    last->serial = ++w.serial;
    last->address = (uintptr_t)at;
    last->size = size;
    last->heap_size = mem_heapsize();
    const uint64_t place = near_heap(last->address) ? offset_of(last->address) : 0;
    shared->seen.digest = (shared->seen.digest ^ place ^ shared->site) * UINT64_C(0x100000001b3);
    check_targets(last);
    stop_endless_loop(true);
}

static void on_read(const void *pc, void *at, size_t size)
{
    begin_access(pc, ACCESS_READ, at, size);
    note_read(at, size);
}

static void on_write(const void *pc, void *at, size_t size)
{
    begin_access(pc, ACCESS_WRITE, at, size);
    forget_reads_of((uintptr_t)at, size);
    note_write((uintptr_t)at, size);
}

static bool is_callers_variable(const void *at)
{
    return (uintptr_t)at - (uintptr_t)__builtin_frame_address(0) < NEAR;
}

/* A copy may take padding along, so what it reads is not doubted. But memcpy to or from a variable
 * is how a careful allocator reads and writes a word. */
static void on_copy(const void *pc, void *to, const void *from, size_t size)
{
    if (size <= sizeof(uint64_t) && is_callers_variable(to)) {
        on_read(pc, (void *)(uintptr_t)from, size); // NOLINT(performance-no-int-to-ptr)
        return;
    }
    if (is_callers_variable(from)) {
        on_write(pc, to, size);
        return;
    }
    begin_access(pc, ACCESS_COPY, from, size);
    const size_t tracked = w.tracked_byte - (uintptr_t)from;
    const bool payload = w.resized.size != 0 && from == w.resized.at;
    if (payload)
        shared->seen.last_copy = describe(0);
    if (payload || tracked < size) /* a copy that leaves it out is where it is lost */
        w.tracked_byte = 0;
    on_write(pc, to, size);
    if (tracked < size)
        w.tracked_byte = (uintptr_t)to + tracked;
}

/* gcc counts a function's return as a step, after it has said that the function is left. */
static void on_step(const void *pc)
{
    if (!w.just_left)
        arrive(pc, ACCESS_STEP);
    w.just_left = false;
    w.steps++;
    stop_endless_loop(false);
}

static void on_stop(const void *pc)
{
    arrive(pc, ACCESS_STOP);
}

static void on_enter(const void *function, const void *caller)
{
    arrive(function, ACCESS_STEP);
    shared->site = hooks_function(function);
    shared->stack[shared->seen.depth++ % STACK_RING] = hooks_site(caller);
}

static void on_leave(const void *function)
{
    (void)function;
    finish_access();
    shared->site = shared->stack[--shared->seen.depth % STACK_RING];
    shared->seen.last.kind = ACCESS_STEP;
    w.just_left = true;
    stop_endless_loop(true);
}

/* ---- The wrapping allocator ---- */

static void begin_call(void)
{
    w.steps = w.loop_depth = 0;
    shared->seen.last.moment = moment_now();
    shared->seen.last.replay = w.result->at.replay;
    shared->seen.last_copy.kind = ACCESS_NONE;
}

static void *end_call(void *payload)
{
    w.steps = 0;
    begin_access(NULL, ACCESS_RETURN, payload, 0);
    forget_reads_of(0, SIZE_MAX);
    w.resized.size = w.tracked_byte = 0;
    return payload;
}

static void note_header(unsigned char *payload)
{
    const uintptr_t at = (uintptr_t)payload - HEADER;
    access_t *const header = &shared->seen.header;
    header->kind = ACCESS_NONE;
    if (first_not_own(at, HEADER) == HEADER)
        *header = (access_t){.kind = ACCESS_READ,
                             .address = at,
                             .size = HEADER,
                             .value = word_load(payload - HEADER, HEADER),
                             .heap_size = mem_heapsize(),
                             .in_heap = true,
                             .origin = shadow_origin(offset_of(at))};
}

static void *hand_over(void *payload, size_t size)
{
    end_call(payload);
    if (w.result->at.op == w.failure->at.op)
        note_header(payload);
    const size_t inside = part_in_heap((uintptr_t)payload, size);
    w.sizes[handle_now()] = (uint32_t)inside;
    if (inside != 0)
        shadow_write(offset_of((uintptr_t)payload), inside,
                     &(origin_t){.writer = BY_USER, .moment = moment_now()});
    return payload;
}

static size_t take_back(const void *payload)
{
    const size_t size = payload != NULL ? w.sizes[handle_now()] : 0;
    begin_call();
    if (size != 0)
        shadow_release(offset_of((uintptr_t)payload), size);
    return size;
}

static bool watched_init(void)
{
    shadow_reset();
    begin_call();
    const bool succeeded = w.mm.init();
    end_call(NULL);
    return succeeded;
}

static void *watched_malloc(size_t size)
{
    begin_call();
    return hand_over(w.mm.allocate(size), size);
}

static void watched_free(void *payload)
{
    take_back(payload);
    w.mm.release(payload);
    end_call(NULL);
}

static void *watched_realloc(void *payload, size_t size)
{
    w.resized = (word_t){.at = payload, .size = take_back(payload)};
    const fault_t *const fault = &w.failure->fault;
    if (fault->kind == FAULT_DAMAGE && w.result->at.op == w.failure->at.op &&
        handle_now() == fault->victim.handle)
        w.tracked_byte = (uintptr_t)payload + (uintptr_t)(fault->address - fault->victim.address);
    return hand_over(w.mm.resize(payload, size), size);
}

static bool watched_check(void)
{
    begin_call();
    const bool consistent = w.mm.check();
    end_call(NULL);
    return consistent;
}

static void run_passes(const trace_t *trace, const plan_t *given, result_t *result)
{
    static const hooks_t HOOKS = {on_read, on_write, on_copy, on_step, on_stop, on_enter, on_leave};
    hooks_attach(given, &HOOKS);
    w.mm = given->allocators.all[MM];
    w.trace = trace;
    w.result = result;
    w.sizes = must_calloc(trace->handle_count, sizeof *w.sizes);
    plan_t plan = *given;
    plan.allocators.all[MM] = (allocator_t){.init = watched_init,
                                            .allocate = watched_malloc,
                                            .release = watched_free,
                                            .resize = w.mm.resize != NULL ? watched_realloc : NULL,
                                            .check = w.mm.check != NULL ? watched_check : NULL};
    sandbox_open_heap(&plan, result);
    const pass_t failed = w.failure->at.pass;
    const size_t passes = failed == PASS_FIRST ? 1 : failed == PASS_SECOND ? 2 : EXTRA_PASSES;
    for (size_t i = 0; i < passes; i++)
        if (!verify_pass(trace, &plan, i < 2 ? (pass_t)i : PASS_LAST, result))
            return;
}

watch_result_t watch_run(const trace_t *trace, plan_t plan, const result_t *failure,
                         const experiment_t *experiment)
{
    shared = sandbox_share(sizeof *shared);
    w.failure = failure;
    w.experiment = experiment;
    plan.suspect = failure->fault.noticed_line != 0 ? &failure->fault : NULL;
    result_t result = sandbox_run(run_passes, trace, &plan, (size_t)failure->heap_limit);

    watch_result_t seen = shared->seen;
    seen.last.code = callers_now();
    if (shared->looped)
        result.fault = (fault_t){.kind = FAULT_HANG};
    seen.result = result;
    sandbox_unshare(shared, sizeof *shared);
    return seen;
}
