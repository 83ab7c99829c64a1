/* The usual checked passes run on a wrapper around the instrumented allocator. A hook is called
 * before its access happens, so any work that must come after an access is done in the next
 * hook. */
#include "watch.h"

#include <stdlib.h>
#include <string.h>

#include "driver/os/util.h"
#include "driver/replay/redzone.h"
#include "driver/replay/sandbox.h"
#include "driver/replay/verify.h"
#include "memlib.h"
#include "perturb.h"
#include "shadow.h"
#include "tags.h"

enum {
    /* A call counts as a hang after ENDLESS steps, plus ENDLESS_PER_OP steps for each op of the
     * trace, because a correct search takes longer in a larger heap. */
    ENDLESS = 2 * 1000 * 1000,
    ENDLESS_PER_OP = 64,
    LOOP_SAMPLE = 20 * 1000, /* extra steps after that, in which the loop's reads are recorded */
    EXTRA_PASSES = 20, /* checked replays to run beyond the number of the failing timed replay */
    /* After this many accesses and tag checks, reads are no longer checked. */
    MAX_EFFORT = 10 * 1000 * 1000,
    CLOSE_OPS = 20, /* reads are checked again this many ops before the failure */
    /* The reads among this many accesses before a target are tested as its source. */
    SOURCE_WINDOW = 48,
    /* An access within this distance of the heap is not to the stack or a global. */
    NEAR = 64 * 1024,
    /* The bytes at the start of a free block's payload that may hold list links. */
    LINKS = 2 * sizeof(void *),
    STACK_RING = 64, /* how many of the innermost calls are remembered */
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
    uint32_t *sizes; /* for each handle, the size of its payload */
    const plan_t *plan;
    uint32_t writes, earlier_writes; /* the writes so far, and those before the current call */
    uint64_t serial, steps, effort;
    uint64_t digest;
    bool writes_only;
    size_t loop_depth; /* 1 + the smallest call depth seen in an endless loop, or 0 */
    bool just_left;
    bool has_returned;  /* the outermost function has returned, so later steps are the adapter's */
    site_t before_step; /* if the last hook was for a step, the site before it; or else 0 */
    site_t before_exit; /* the value of before_step when a function last returned */
    word_t resized;     /* the payload that was passed to realloc; `value` is not used */
    uintptr_t tracked_byte; /* the current address of the byte that realloc will lose, or 0 */
    const access_t *test;   /* set only in a child from perturb_branch: the target access */
} w;

/* ---- Describing the current access ---- */

static callers_t callers_now(void)
{
    callers_t code = {{shared->site}};
    for (size_t i = 1; i < MAX_FRAMES && i < shared->seen.depth; i++)
        code.frames[i] = shared->stack[(shared->seen.depth - i) % STACK_RING];
    return code;
}

static moment_t moment_now(void)
{
    const position_t at = w.result->at;
    return (moment_t){at.replay, at.op, at.activity, trace_request(w.trace, at.op)};
}

static uint32_t handle_now(void)
{
    return w.trace->ops[w.result->at.op].handle;
}

static size_t offset_of(wide_t address)
{
    return (size_t)(address - w.result->heap_start);
}

/* How many of these bytes, counted from the first, are in the heap. */
static size_t part_in_heap(wide_t address, size_t size)
{
    return smaller_of(size, excess_of(mem_heapsize(), offset_of(address)));
}

static bool near_heap(wide_t address)
{
    return offset_of(address) + NEAR < w.result->heap_limit + 2 * NEAR;
}

/* The index of the first byte that the allocator has not written, or `size` if there is none. */
static size_t first_unwritten(uintptr_t address, size_t size)
{
    size_t at = 0;
    const size_t inside = part_in_heap(address, size);
    while (at < inside && shadow_writer(offset_of(address) + at) == BY_ALLOCATOR)
        at++;
    return at;
}

static bool is_global(uintptr_t address)
{
    return !near_heap(address) && hooks_is_global((const void *)address); // NOLINT(*-int-to-ptr)
}

/* The index of the first byte that the allocator has not written. If it wrote them all, the index
 * of the first or the last byte, whichever was written more recently. */
static size_t relevant_byte(uintptr_t address, size_t size)
{
    const size_t unwritten = first_unwritten(address, size);
    if (unwritten < size || size == 0)
        return unwritten;
    const size_t offset = offset_of(address);
    return shadow_origin(offset + size - 1).order > shadow_origin(offset).order ? size - 1 : 0;
}

/* Fills in the access's in_heap and is_global, and the origin of the byte with index `byte`. */
static access_t with_origin(access_t access, size_t byte)
{
    byte = byte < access.size ? byte : 0;
    access.in_heap = part_in_heap(access.address + byte, 1) != 0;
    access.is_global = is_global((uintptr_t)access.address);
    if (access.in_heap)
        access.origin = shadow_origin(offset_of(access.address) + byte);
    else if (access.is_global)
        access.origin = *shadow_global((uintptr_t)access.address);
    return access;
}

/* The current access, with its call stack and the origin of the byte with index `byte`. */
static access_t describe(size_t byte)
{
    access_t access = shared->seen.last;
    access.code = callers_now();
    return with_origin(access, byte);
}

/* Describes the tag at this offset as if the current call read it now. */
static access_t describe_tag(size_t offset)
{
    const uintptr_t address = (uintptr_t)w.result->heap_start + offset;
    const size_t size = part_in_heap(address, sizeof(uint32_t));
    const access_t read = {.kind = ACCESS_READ,
                           .serial = w.serial,
                           .moment = shared->seen.last.moment,
                           .address = address,
                           .size = tags_width(),
                           .value = word_load((unsigned char *)mem_heap_lo() + offset, size),
                           .heap_size = mem_heapsize()};
    return with_origin(read, relevant_byte(address, size));
}

/* ---- Writes ---- */

static bool is_free_header(uintptr_t address)
{
    const size_t width = tags_width();
    if ((address + width) % w.plan->alignment != 0 || first_unwritten(address, width) < width)
        return false;
    const wide_t tag = describe_tag(offset_of(address)).value;
    return !tag_is_allocated(tag) && tag != 0 && tag < mem_heapsize();
}

/* A call that crashes returns no payload. So remember the first free block whose header the call
 * overwrites, as the block that it was allocating. */
static void note_block_taken(uintptr_t address, size_t size)
{
    access_t *const last = &shared->seen.last;
    if (last->end.payload == 0 && last->moment.request.kind != OP_FREE && size == tags_width() &&
        is_free_header(address))
        last->end.payload = address + size;
}

static void note_write(uintptr_t address, size_t size)
{
    watch_result_t *const seen = &shared->seen;
    const size_t inside = part_in_heap(address, size);
    const size_t offset = offset_of(address);
    size_t wrong = inside != 0 ? shadow_find_live(offset, inside) - offset : 0;
    if (w.tracked_byte - address < wrong)
        wrong = w.tracked_byte - address;
    if (wrong < size && near_heap(address) && seen->wrong_write.kind == ACCESS_NONE &&
        w.test == NULL)
        seen->wrong_write = describe(wrong);
    const origin_t origin = {BY_ALLOCATOR, seen->last.moment, 0, ++w.writes, callers_now()};
    if (inside != 0)
        shadow_write(offset, inside, &origin);
    else if (is_global(address))
        *shadow_global(address) = origin;
}

/* ---- Tags ---- */

/* Records a read of a bad tag. A bad tag that is never read does no harm, and may only mean that
 * the allocator has another layout. If the chain of headers is broken, a read of a nearby word
 * counts too. */
static void note_tag_read(uintptr_t address)
{
    watch_result_t *const seen = &shared->seen;
    const tag_check_t bad = tags_check_footer(offset_of(address));
    if (seen->tags_used)
        return;
    if (seen->tags.kind != TAGS_VALID) {
        seen->tags_used = address - seen->tags.other.address + LINKS <= 2 * LINKS;
    } else if (bad.kind != TAGS_VALID && shadow_origin(bad.header).order <= w.earlier_writes &&
               shadow_origin(bad.other).order <= w.earlier_writes) {
        seen->tags = (bad_tags_t){TAGS_FOOTER, describe_tag(bad.header), describe_tag(bad.other)};
        const origin_t *const header = &seen->tags.header.origin;
        const origin_t *const footer = &seen->tags.other.origin;
        seen->tags.header.moment =
            (footer->moment.op > header->moment.op ? footer : header)->moment;
        seen->tags.header.serial--;
        seen->tags_used = true;
    }
}

static void check_tags(const void *payload)
{
    watch_result_t *const seen = &shared->seen;
    /* A bad footer, or a payload in a free block, stays recorded even if the heap is repaired
     * later. */
    if (w.writes_only || seen->tags.kind >= TAGS_FOOTER)
        return;
    const tag_check_t found =
        tags_check(w.earlier_writes, offset_of((uintptr_t)payload), &w.effort);
    const bool same =
        found.kind == seen->tags.kind && (found.header == offset_of(seen->tags.header.address) ||
                                          found.other == offset_of(seen->tags.other.address));
    if (found.kind == TAGS_VALID) {
        seen->tags.kind = TAGS_VALID;
        seen->tags_used = false;
    } else if (!same && !seen->tags_used) {
        seen->tags =
            (bad_tags_t){found.kind, describe_tag(found.header), describe_tag(found.other)};
        /* This is an error even if nothing reads the tag. */
        seen->tags_used = found.kind == TAGS_PAYLOAD_IN_FREE;
    }
}

static bool holds_a_payload(tagged_block_t block)
{
    const size_t size = smaller_of(block.size, mem_heapsize() - block.header);
    return shadow_find_live(block.header, size) != block.header + size;
}

/* Whether the block cannot hold the request, even by growing into the next block. It can grow if
 * the next block is free, or is the block that was passed to realloc. */
static bool is_too_small(tagged_block_t block)
{
    const tagged_block_t next = tags_block_at(block.header + block.size);
    return block.size - tags_width() < shared->seen.last.moment.request.size && next.allocated &&
           offset_of((uintptr_t)w.resized.at) - next.header >= next.size;
}

static bool is_old_header(size_t offset, tagged_block_t around)
{
    const access_t word = describe_tag(offset);
    return word.origin.writer == BY_ALLOCATOR && tag_size(word.value) != 0 &&
           tag_size(word.value) <= around.header + around.size - offset;
}

static void note_block(wide_t address)
{
    const size_t header = offset_of(address) - tags_width();
    const tagged_block_t block = tags_block_at(offset_of(address));
    block_state_t *const state = &shared->seen.block;
    if (block.size == 0)
        return;
    *state = (block_state_t){BLOCK_FREE, address, describe_tag(block.header), {{0}}};
    if (holds_a_payload(block))
        state->kind = BLOCK_LIVE;
    else if (block.allocated)
        return;
    else if (header > block.header && is_old_header(header, block))
        state->kind = BLOCK_COALESCED;
    else if (header > block.header + LINKS ||
             (header > block.header && address % w.plan->alignment != 0))
        state->kind = BLOCK_INSIDE;
    else if (header == block.header && is_too_small(block))
        state->kind = BLOCK_TOO_SMALL;
}

static _Noreturn void finish_block(uintptr_t payload)
{
    block_state_t *const state = &shared->seen.block;
    const uintptr_t header = payload - tags_width();
    if (state->kind == BLOCK_TOO_SMALL && mem_heapsize() != state->header.heap_size)
        state->kind = BLOCK_FREE; /* the heap grew, and the block may have grown with it */
    if (state->kind == BLOCK_UNKNOWN && first_unwritten(header, tags_width()) == tags_width())
        *state = (block_state_t){BLOCK_ONE_WORD, payload, describe_tag(offset_of(header)), {{0}}};
    exit(EXIT_SUCCESS);
}

static void note_reader(uintptr_t address)
{
    block_state_t *const state = &shared->seen.block;
    if (state->kind != BLOCK_UNKNOWN && state->reader.frames[0] == 0 &&
        address == state->address - tags_width() &&
        shadow_origin(offset_of(address)).order <= w.earlier_writes)
        state->reader = callers_now();
}

/* ---- Experiments ---- */

/* Tests whether `target` depends on this word. The child process that runs the test also returns
 * from here, with a private copy of `shared`. */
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
    const access_t *const target = &w.experiment->target;
    if (w.test != NULL || target->serial <= w.serial ||
        !same_moment(target->moment, shared->seen.last.moment))
        return;
    influence_t influence =
        target->serial - w.serial <= SOURCE_WINDOW ? test_influence(word, target) : NO_INFLUENCE;
    if (influence == NO_INFLUENCE && target->kind == ACCESS_RETURN &&
        word.value == target->address && word.value != 0)
        influence = SAME_POINTER;
    access_t *const source = &shared->seen.source;
    if (influence != NO_INFLUENCE && influence >= source->influence) {
        *source = describe(relevant_byte((uintptr_t)word.at, word.size));
        source->influence = influence;
    }
}

/* A link that was never set has no last writer. Report the header of its free block instead,
 * because the code that wrote the header should probably have set the link too. */
static void note_header_of_link(uintptr_t link)
{
    for (uintptr_t payload = link; link - payload < LINKS; payload -= sizeof(uint32_t))
        if (is_free_header(payload - tags_width())) {
            shared->seen.source = describe_tag(offset_of(payload - tags_width()));
            shared->seen.source.influence = HEADER_OF_LINK;
            return;
        }
}

static void check_target(const access_t *now)
{
    const access_t *const test = w.test;
    if (test != NULL && (now->serial == test->serial || now->kind == ACCESS_RETURN)) {
        const bool same_code = now->kind == test->kind && now->serial == test->serial &&
                               (now->kind == ACCESS_RETURN || shared->site == test->code.frames[0]);
        if (same_code && now->size != test->size)
            perturb_conclude(SETS_SIZE);
        perturb_conclude(same_code && now->address != test->address ? SETS_ADDRESS : NO_INFLUENCE);
    }
    if (test == NULL && now->serial == w.experiment->target.serial) {
        if (now->kind == ACCESS_READ && shared->seen.source.kind == ACCESS_NONE)
            note_header_of_link((uintptr_t)now->address);
        exit(EXIT_SUCCESS);
    }
}

/* ---- Reads ---- */

static bool same_place(const callers_t *a, const callers_t *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static void note_suspect_read(word_t word, size_t unwritten)
{
    watch_result_t *const seen = &shared->seen;
    const callers_t code = callers_now();
    if (same_place(&code, &w.experiment->inverted)) {
        unsigned char bytes[sizeof word.value];
        for (size_t i = 0; i < word.size; i++)
            bytes[i] = first_unwritten((uintptr_t)word.at + i, 1) == 0 ? (unsigned char)~word.at[i]
                                                                       : word.at[i];
        perturb_alter(word, word_load(bytes, word.size));
    }
    for (size_t i = 0; i < seen->suspect_read_count; i++)
        if (same_place(&code, &seen->suspect_reads[i].code))
            return;
    if (seen->suspect_read_count < MAX_SUSPECT_READS && seen->wrong_write.kind == ACCESS_NONE)
        seen->suspect_reads[seen->suspect_read_count++] = describe(unwritten);
}

static void note_loop_read(uintptr_t address, size_t size)
{
    access_t *const newest = &shared->seen.source;
    if (newest->kind != ACCESS_NONE && first_unwritten(address, size) < size)
        return;
    const access_t read = describe(relevant_byte(address, size));
    if (newest->kind == ACCESS_NONE || read.origin.order > newest->origin.order) {
        *newest = read;
        newest->influence = NEWEST_IN_LOOP;
    }
}

static void note_global_read(uintptr_t address)
{
    const origin_t *const origin = shadow_global(address);
    if (origin->writer == BY_ALLOCATOR && origin->moment.replay != w.result->at.replay)
        shared->seen.old_global = describe(0);
}

static void note_heap_read(word_t word)
{
    const uintptr_t address = (uintptr_t)word.at;
    const size_t unwritten = first_unwritten(address, word.size);
    const bool copying = address - (uintptr_t)w.resized.at < w.resized.size;
    if (unwritten < word.size && !copying)
        note_suspect_read(word, unwritten);
    note_tag_read(address);
    note_reader(address);
    if (w.loop_depth != 0 && part_in_heap(address, word.size) == word.size)
        note_loop_read(address, word.size);
}

static void note_read(unsigned char *at, size_t size)
{
    const uintptr_t address = (uintptr_t)at;
    if (w.tracked_byte - address < size)
        w.tracked_byte = 0; /* the allocator may have saved the byte in a variable */
    if (size > sizeof(uint64_t) || !(near_heap(address) || is_global(address)))
        return;
    /* Crashes only if the real read would. */
    const word_t word = {at, size, word_load(at, size)};
    shared->seen.last.value = word.value;
    if (near_heap(address))
        note_heap_read(word);
    else
        note_global_read(address);
    test_as_source(word);
}

/* ---- The hooks ---- */

/* Stops an endless loop. If possible, it is stopped in the outermost function of the loop, and at
 * an access or a return, where the source line is known exactly (`exact`). Endless recursion is not
 * stopped, because it soon crashes. */
static void stop_endless_loop(bool exact)
{
    const uint64_t endless = ENDLESS + (uint64_t)ENDLESS_PER_OP * w.trace->op_count;
    if (w.steps < endless || shared->seen.depth >= DEEP_CALLS)
        return;
    const size_t depth = shared->seen.depth + 1;
    if (w.steps >= endless + 2 * LOOP_SAMPLE ||
        (w.steps >= endless + LOOP_SAMPLE && exact && depth <= w.loop_depth)) {
        shared->looped = true;
        exit(EXIT_SUCCESS);
    }
    w.loop_depth = w.loop_depth != 0 ? smaller_of(w.loop_depth, depth) : depth;
}

static void begin_hook(const void *pc, access_kind_t kind)
{
    perturb_undo(); /* the previous access has already read the altered value */
    if (redzone_refusal() != 0 && shared->seen.refusal.kind == ACCESS_NONE) {
        shared->seen.refusal = describe(0);
        shared->seen.refusal.kind = ACCESS_REFUSED;
    }
    shared->site = hooks_site(pc);
    shared->seen.last.kind = kind;
    w.just_left = false;
    w.before_step = 0;
}

static void begin_access(const void *pc, access_kind_t kind, const void *at, size_t size)
{
    begin_hook(pc, kind);
    access_t *const last = &shared->seen.last;
    last->serial = ++w.serial;
    w.effort++;
    last->address = (uintptr_t)at;
    last->size = size;
    last->heap_size = mem_heapsize();
    const uint64_t place = near_heap(last->address) ? offset_of(last->address) : 0;
    const uint64_t state =
        place ^ shared->site ^ (uint32_t)redzone_refusal() ^ last->heap_size << 32;
    last->end.digest = w.digest = (w.digest ^ state) * UINT64_C(0x100000001b3);
    check_target(last);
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
    note_block_taken((uintptr_t)at, size);
    note_write((uintptr_t)at, size);
}

static bool is_callers_variable(const void *at)
{
    return (uintptr_t)at - (uintptr_t)__builtin_frame_address(0) < NEAR;
}

/* A copy may include unset padding, so its reads are not suspect. But memcpy to or from a local
 * variable is a common way to read or write one word, so it is treated as a plain read or write. */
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
    const bool payload = w.resized.size != 0 &&
                         (from == w.resized.at || (uintptr_t)w.resized.at - (uintptr_t)from < size);
    if (payload)
        shared->seen.last_copy = describe(0);
    if (payload || tracked < size) /* stop tracking a byte that the payload's copy leaves out */
        w.tracked_byte = 0;
    on_write(pc, to, size);
    if (tracked < size)
        w.tracked_byte = (uintptr_t)to + tracked;
}

static void on_overlap(const void *pc, void *to, const void *from, size_t size)
{
    begin_access(pc, ACCESS_COPY, from, size);
    if (w.result->at.op != w.failure->at.op || shared->seen.overlap.kind != ACCESS_NONE)
        return;
    shared->seen.overlap = describe(0);
    shared->seen.overlap.value = (uintptr_t)to;
}

/* gcc reports one more step after the hook for leaving a function. Its position is ignored. gcc
 * also sends every return statement through one shared step, which has the line of the last of
 * them. So when the outermost function returns, the site before that step is used. */
static void on_step(const void *pc)
{
    const site_t site = shared->site;
    if (!w.just_left && !w.has_returned) {
        begin_hook(pc, ACCESS_STEP);
        w.before_step = site;
    } else if (w.just_left && w.has_returned && w.before_exit != 0) {
        shared->site = w.before_exit;
    }
    w.just_left = false;
    w.steps++;
    stop_endless_loop(false);
}

static void on_stop(const void *pc)
{
    begin_hook(pc, ACCESS_STOP);
}

static void on_enter(const void *function, const void *caller)
{
    begin_hook(function, ACCESS_STEP);
    shared->site = hooks_function(function);
    shared->stack[shared->seen.depth++ % STACK_RING] = hooks_site(caller);
}

static void on_leave(const void *function)
{
    (void)function;
    const site_t site = shared->site;
    w.before_exit = w.before_step;
    begin_hook(NULL, ACCESS_STEP);
    shared->site =
        --shared->seen.depth != 0 ? shared->stack[shared->seen.depth % STACK_RING] : site;
    w.just_left = true;
    w.has_returned = shared->seen.depth == 0;
    stop_endless_loop(true);
}

/* ---- The wrapping allocator ---- */

/* A slow allocator makes so many reads that checking them all would take minutes. */
static void choose_hooks(void)
{
    static const hooks_t ALL = {on_read, on_write, on_copy,  on_overlap,
                                on_step, on_stop,  on_enter, on_leave};
    const position_t now = w.result->at;
    const bool is_close =
        now.op + CLOSE_OPS >= w.failure->at.op && now.replay >= w.failure->at.replay;
    const bool writes_only = w.effort > MAX_EFFORT && !is_close;
    if (w.serial != 0 && writes_only == w.writes_only)
        return;
    hooks_t hooks = ALL;
    w.writes_only = writes_only;
    if (writes_only) {
        hooks.read = NULL;
        hooks.step = NULL;
    }
    hooks_attach(w.plan, &hooks);
}

static void begin_call(void)
{
    watch_result_t *const seen = &shared->seen;
    choose_hooks();
    w.steps = w.loop_depth = 0;
    w.has_returned = false;
    w.earlier_writes = w.writes;
    seen->last.moment = moment_now();
    seen->last.end.serial = seen->last.end.payload = 0;
    seen->last_copy.kind = seen->refusal.kind = ACCESS_NONE;
    if (same_moment(seen->last.moment, w.experiment->call))
        note_block(w.experiment->address);
}

static void note_end(access_t *access)
{
    const access_t *const last = &shared->seen.last;
    if (same_moment(access->moment, last->moment))
        access->end = last->end;
}

/* Ends a call, and marks the payload as the user's. `inside` is how many of its bytes are in the
 * heap. */
static void *end_call(void *payload, size_t inside)
{
    watch_result_t *const seen = &shared->seen;
    const site_t site = shared->site;
    w.steps = 0;
    begin_access(NULL, ACCESS_RETURN, payload, 0);
    const bool is_result_wrong = w.failure->fault.kind != FAULT_DAMAGE;
    shared->site = site != 0 && is_result_wrong ? site | SITE_NEXT_RETURN : site;
    seen->last.end = (call_end_t){w.serial, (uintptr_t)payload, w.digest};
    w.resized = (word_t){0};
    w.tracked_byte = 0;
    if (same_moment(seen->last.moment, w.experiment->call))
        finish_block((uintptr_t)payload);
    if (inside != 0)
        shadow_write(offset_of((uintptr_t)payload), inside,
                     &(origin_t){.writer = BY_USER, .moment = seen->last.moment});
    check_tags(payload);
    for (size_t i = 0; i < seen->suspect_read_count; i++)
        note_end(&seen->suspect_reads[i]);
    note_end(&seen->wrong_write);
    note_end(&seen->tags.header);
    return payload;
}

static void *record_new_payload(void *payload, size_t size)
{
    w.sizes[handle_now()] = (uint32_t)part_in_heap((uintptr_t)payload, size);
    return end_call(payload, w.sizes[handle_now()]);
}

static size_t record_freed_payload(const void *payload)
{
    const size_t size = payload != NULL ? w.sizes[handle_now()] : 0;
    if (size != 0)
        shadow_release(offset_of((uintptr_t)payload), size);
    return size;
}

static bool wrapped_init(void)
{
    shadow_reset();
    tags_reset();
    shared->seen.tags.kind = TAGS_VALID;
    shared->seen.tags_used = false;
    begin_call();
    const bool succeeded = w.mm.init();
    end_call(NULL, 0);
    return succeeded;
}

static void *wrapped_malloc(size_t size)
{
    begin_call();
    return record_new_payload(w.mm.allocate(size), size);
}

static void wrapped_free(void *payload)
{
    record_freed_payload(payload);
    begin_call();
    w.mm.release(payload);
    end_call(NULL, 0);
}

static void *wrapped_realloc(void *payload, size_t size)
{
    w.resized = (word_t){.at = payload, .size = record_freed_payload(payload)};
    begin_call();
    const fault_t *const fault = &w.failure->fault;
    if (fault->kind == FAULT_DAMAGE && w.result->at.op == w.failure->at.op &&
        handle_now() == fault->affected_block.handle)
        w.tracked_byte =
            (uintptr_t)payload + (uintptr_t)(fault->address - fault->affected_block.address);
    return record_new_payload(w.mm.resize(payload, size), size);
}

static bool wrapped_check(void)
{
    begin_call();
    const bool consistent = w.mm.check();
    end_call(NULL, 0);
    return consistent;
}

static void run_passes(const trace_t *trace, const plan_t *given, result_t *result)
{
    w.plan = given;
    w.mm = given->allocators.all[MM];
    w.trace = trace;
    w.result = result;
    w.sizes = must_calloc(trace->handle_count, sizeof *w.sizes);
    plan_t plan = *given;
    plan.allocators.all[MM] = (allocator_t){.init = wrapped_init,
                                            .allocate = wrapped_malloc,
                                            .release = wrapped_free,
                                            .resize = w.mm.resize != NULL ? wrapped_realloc : NULL,
                                            .check = w.mm.check != NULL ? wrapped_check : NULL};
    sandbox_open_heap(&plan, result);
    const uint32_t replays =
        plan.last_pass < PASS_TIMED ? plan.last_pass + 1 : w.failure->at.replay + EXTRA_PASSES;
    for (uint32_t replay = 1; replay <= replays; replay++)
        if (!watch_replay(trace, plan, replay, result))
            return;
}

bool watch_replay(const trace_t *trace, plan_t plan, uint32_t replay, result_t *result)
{
    pass_t pass = replay == 1 ? PASS_FIRST : PASS_SECOND;
    if (replay > 2 && plan.last_pass == PASS_TIMED)
        plan.fill = FILL_NONE; /* a timed replay leaves the payloads and the old heap alone */
    else if (replay > 2)
        pass = PASS_LAST;
    return verify_pass(trace, &plan, pass, result);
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
    for (access_t *suspect = seen.suspect_reads;
         suspect < seen.suspect_reads + seen.suspect_read_count; suspect++)
        if (suspect->end.serial == 0)
            suspect->end = seen.last.end;
    if (seen.wrong_write.end.serial == 0)
        seen.wrong_write.end = seen.last.end;
    if (shared->looped)
        result.fault = (fault_t){.kind = FAULT_HANG};
    seen.result = result;
    sandbox_unshare(shared, sizeof *shared);
    return seen;
}
