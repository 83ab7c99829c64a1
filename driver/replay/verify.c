#include "verify.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "driver/os/util.h"
#include "pattern.h"
#include "redzone.h"

/* A larger block that realloc leaves in place is not compared until it moves, is freed or the
 * trace ends. Otherwise growing it in small steps would take quadratic time. */
enum { ALWAYS_COMPARED = 4096 };

typedef struct {
    const trace_t *trace;
    const plan_t *plan;
    const allocator_t *allocator;
    size_t alignment;
    const fault_t *suspect; /* the plan's, if it belongs to this pass */
    pass_t pass;
    result_t *result;
    block_t *blocks; /* by handle */
    uint8_t *taken;  /* for each unit of alignment in the heap, whether a payload lies on them */
    size_t requests; /* made so far */
} verifier_t;

static bool fail(verifier_t *v, fault_kind_t kind)
{
    v->result->fault.kind = kind;
    v->result->heap_now = redzone_heap_size();
    return false;
}

static uint32_t present_line(const verifier_t *v)
{
    return v->trace->lines[v->result->at.op];
}

static size_t offset_of(const verifier_t *v, const block_t *block)
{
    return (size_t)(block->address - v->result->heap_start);
}

/* ---- Where blocks lie ---- */

static size_t units(const verifier_t *v, size_t bytes)
{
    return (bytes + v->alignment - 1) / v->alignment;
}

/* Marks the block's bytes after its first `kept` as no longer taken. */
static void vacate(verifier_t *v, const block_t *block, size_t kept)
{
    if (kept < block->size)
        memset(v->taken + offset_of(v, block) / v->alignment + units(v, kept), false,
               units(v, block->size) - units(v, kept));
}

static block_t block_over(const verifier_t *v, size_t offset)
{
    const block_t *block = v->blocks;
    while (offset - offset_of(v, block) >= block->size)
        block++;
    return *block;
}

/* Checks where a block lies, and marks its bytes after the first `kept` as taken. */
static bool occupy(verifier_t *v, const block_t *block, size_t kept)
{
    const size_t offset = offset_of(v, block);
    if (block->address == 0)
        return fail(v, FAULT_NULL);
    if (block->address % v->alignment != 0)
        return fail(v, FAULT_MISALIGNED);
    if (offset > redzone_heap_size() || block->size > redzone_heap_size() - offset)
        return fail(v, FAULT_OUTSIDE);

    uint8_t *const first = v->taken + offset / v->alignment + units(v, kept);
    const size_t count = units(v, block->size) - units(v, kept);
    const uint8_t *const clash = memchr(first, true, count);
    if (clash != NULL) {
        v->result->fault.victim = block_over(v, (size_t)(clash - v->taken) * v->alignment);
        return fail(v, FAULT_OVERLAP);
    }
    memset(first, true, count);
    return true;
}

/* ---- What was written ---- */

static bool intact(verifier_t *v, const block_t *block, size_t from, size_t to)
{
    const size_t at = block->address != 0 ? pattern_mismatch(block, v->pass, from, to) : to;
    if (at == to)
        return true;
    fault_t *const fault = &v->result->fault;
    fault->victim = *block;
    fault->address = block->address + at;
    fault->found = block_payload(block)[at];
    fault->wanted = pattern_byte(block, v->pass, at);
    return fail(v, FAULT_DAMAGE);
}

static bool redzone_intact(verifier_t *v, bool thorough)
{
    const unsigned char *const damage =
        redzone_damage(thorough, v->suspect != NULL ? (uintptr_t)v->suspect->address : 0);
    if (damage == NULL)
        return true;
    v->result->fault.address = (uintptr_t)damage;
    return fail(v, FAULT_STRAY);
}

/* Watches the one byte that an earlier run found damaged, wherever realloc has taken it. */
static bool suspect_intact(verifier_t *v)
{
    if (v->suspect == NULL || v->suspect->kind != FAULT_DAMAGE)
        return true;
    const block_t *const then = &v->suspect->victim;
    const block_t *const now = &v->blocks[then->handle];
    const size_t at = (size_t)(v->suspect->address - then->address);
    return now->born != then->born || at >= now->size || intact(v, now, at, at + 1);
}

/* ---- The checker ---- */

/* It is slow, so the later passes call it only at their end, unless they are looking for a fault.
 */
static bool check_is_due(const verifier_t *v)
{
    const uint32_t every = v->plan->check_every;
    if (v->suspect != NULL && v->suspect->kind == FAULT_CHECK)
        return present_line(v) > v->suspect->sound_line;
    return every != 0 && (v->requests == v->trace->requests ||
                          (v->pass == PASS_FIRST && v->requests % every == 0));
}

static bool check_passes(verifier_t *v)
{
    v->result->at.activity = IN_CHECK;
    const bool consistent = v->allocator->check();
    v->result->at.activity = IN_DRIVER;
    if (!consistent)
        return fail(v, FAULT_CHECK);
    v->result->fault.sound_line = present_line(v);
    return true;
}

/* ---- The replay ---- */

void *verify_call(const allocator_t *allocator, op_t op, void *old)
{
    if (op.kind == OP_MALLOC)
        return allocator->allocate(op.size);
    if (op.kind != OP_FREE)
        return allocator->resize(op.kind == OP_REALLOC ? old : NULL, op.size);
    allocator->release(old);
    return NULL;
}

static void *call_allocator(verifier_t *v, op_t op, void *old)
{
    redzone_take_refusal();
    if (present_line(v) == v->plan->break_line)
        raise(SIGTRAP);
    v->result->at.activity = IN_REQUEST;
    void *const payload = verify_call(v->allocator, op, old);
    v->result->at.activity = IN_DRIVER;
    v->result->refused_sbrk = redzone_take_refusal();
    return payload;
}

/* Every request turns an old block into a new one, though either may be absent. */
static bool request(verifier_t *v, op_t op)
{
    const block_t old = v->blocks[op.handle];
    const size_t kept = smaller_of(old.size, op.size);
    if (!intact(v, &old, kept, old.size))
        return false;
    if (op.kind != OP_MALLOC && op.kind != OP_FREE && v->allocator->resize == NULL)
        return fail(v, FAULT_NO_REALLOC);

    block_t new = {.address = (uintptr_t)call_allocator(v, op, block_payload(&old)),
                   .size = op.size,
                   .handle = op.handle,
                   .id = v->trace->ids[op.handle]};
    new.born = old.born != 0 ? old.born : present_line(v);
    new.resized = old.born != 0 ? present_line(v) : 0;
    if (!op_leaves_block(op))
        new = (block_t){0};
    if (new.address != 0)
        v->result->block = new;

    const size_t unmoved = new.address == old.address ? kept : 0;
    vacate(v, &old, unmoved);
    v->blocks[op.handle] = (block_t){0};
    if ((new.size != 0 && !occupy(v, &new, unmoved)) || !redzone_intact(v, false) ||
        (unmoved <= ALWAYS_COMPARED && !intact(v, &new, 0, kept)))
        return false;
    pattern_fill(&new, v->pass, kept);
    v->blocks[op.handle] = new;
    v->requests++;
    return (!check_is_due(v) || check_passes(v)) && suspect_intact(v);
}

static bool step(verifier_t *v, uint32_t index)
{
    const op_t *const op = &v->trace->ops[index];
    const block_t *const block = &v->blocks[op->handle];
    v->result->at.op = index;
    v->result->block = *block;
    v->result->heap_now = redzone_heap_size();
    v->result->growth[v->pass] += redzone_heap_size();
    if (!(op->kind == OP_WRITE ? intact(v, block, 0, op->size) : request(v, *op)))
        return false;
    if (v->plan->placements != NULL && v->pass == PASS_FIRST)
        v->plan->placements[v->result->placed++] =
            (placement_t){.offset = offset_of(v, block), .heap_bytes = redzone_heap_size()};
    return true;
}

static bool replay(verifier_t *v)
{
    const trace_t *const trace = v->trace;
    v->result->at.activity = IN_INIT;
    if (!v->allocator->init()) {
        v->result->refused_sbrk = redzone_take_refusal();
        return fail(v, FAULT_INIT);
    }
    if (!redzone_intact(v, true))
        return false;
    v->result->at.activity = IN_DRIVER;

    for (uint32_t i = 0; i < trace->op_count; i++)
        if (!step(v, i))
            return false;
    for (size_t i = 0; i < trace->leftover_count; i++) {
        const block_t *const block = &v->blocks[trace->leftovers[i]];
        if (!intact(v, block, 0, block->size))
            return false;
    }
    return redzone_intact(v, true);
}

bool verify_pass(const trace_t *trace, const plan_t *plan, pass_t pass, result_t *result)
{
    verifier_t v = {
        .trace = trace,
        .plan = plan,
        .allocator = &plan->allocators.all[MM],
        .alignment = plan->alignment,
        .suspect = plan->suspect != NULL && plan->suspect->pass == pass ? plan->suspect : NULL,
        .pass = pass,
        .result = result,
        .blocks = must_calloc(trace->handle_count, sizeof(block_t)),
    };
    /* Not from calloc, which might clear it all, though the heap seldom nears its limit. */
    const size_t taken_bytes = units(&v, (size_t)result->heap_limit);
    v.taken = mmap(NULL, taken_bytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    must_have(v.taken == MAP_FAILED ? NULL : v.taken); // NOLINT(performance-no-int-to-ptr)
    result->at = (position_t){.pass = pass, .replay = result->at.replay + 1};
    result->block = (block_t){0};
    result->fault = (fault_t){.pass = pass};
    redzone_reset(pass == PASS_SECOND ? REDZONE_OFF : REDZONE_ON);

    const bool passed = replay(&v);
    result->growth[pass] += redzone_heap_size();
    result->heap_bytes = larger_of((size_t)result->heap_bytes, redzone_heap_size());
    free(v.blocks);
    munmap(v.taken, taken_bytes);
    return passed;
}
