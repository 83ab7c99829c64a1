#include "verify.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "driver/os/util.h"
#include "heap.h"
#include "pattern.h"

/* If realloc keeps more than this many bytes in place, they are not checked until the block moves,
 * is freed or the trace ends. Otherwise, growing a block in small steps would take quadratic
 * time. */
enum { ALWAYS_COMPARED = 4096 };

typedef struct {
    const trace_t *trace;
    const plan_t *plan;
    const allocator_t *allocator;
    size_t alignment;
    const fault_t *suspect; /* the plan's suspect, if it is from this pass */
    pass_t pass;
    pattern_t pattern;
    result_t *result;
    block_t *blocks; /* by handle */
    uint8_t *taken;  /* for each alignment unit of the heap, whether a payload covers it */
    size_t requests; /* the requests made so far */
} verifier_t;

static bool fail(verifier_t *v, fault_kind_t kind)
{
    v->result->fault.kind = kind;
    v->result->heap_now = heap_largest_size();
    return false;
}

static uint32_t current_line(const verifier_t *v)
{
    return v->trace->lines[v->result->at.op];
}

static size_t offset_of(const verifier_t *v, const block_t *block)
{
    return (size_t)(block->address - v->result->heap_start);
}

/* ---- Checking addresses ---- */

static size_t units(const verifier_t *v, size_t bytes)
{
    return (bytes + v->alignment - 1) / v->alignment;
}

/* Marks the block's bytes after its first `kept` as no longer taken. */
static void vacate(verifier_t *v, const block_t *block, size_t kept)
{
    if (kept < block->size && v->taken != NULL)
        memset(v->taken + offset_of(v, block) / v->alignment + units(v, kept), false,
               units(v, (size_t)block->size) - units(v, kept));
}

/* Records an overlap and returns false if any of these bytes is in a live payload. */
static bool is_unused(verifier_t *v, wide_t address, wide_t size)
{
    for (const block_t *block = v->blocks; block < v->blocks + v->trace->handle_count; block++)
        if (block->size != 0 && block->address < address + size &&
            address < block->address + block->size) {
            v->result->fault.affected_block = *block;
            return fail(v, FAULT_OVERLAP);
        }
    return true;
}

/* After an overlap, names a live payload that contains an end of the block, if there is one. The
 * classic driver finds only such overlaps. Returns false. */
static bool prefer_ends(verifier_t *v, const block_t *block, size_t kept)
{
    if (is_unused(v, block->address + kept, 1))
        is_unused(v, block->address + block->size - 1, 1);
    return false;
}

/* Checks a block's address, and marks its bytes after the first `kept` as taken. */
static bool occupy(verifier_t *v, const block_t *block, size_t kept)
{
    const size_t offset = offset_of(v, block);
    if (block->address == 0)
        return fail(v, FAULT_NULL);
    if (block->address % v->alignment != 0)
        return fail(v, FAULT_MISALIGNED);
    const size_t end = smaller_of(heap_largest_size(), (size_t)v->result->heap_limit);
    if (offset > end || block->size > end - offset)
        return fail(v, FAULT_OUTSIDE);
    if (v->taken == NULL)
        return is_unused(v, block->address, block->size) || prefer_ends(v, block, 0);

    uint8_t *const first = v->taken + offset / v->alignment + units(v, kept);
    const size_t count = units(v, (size_t)block->size) - units(v, kept);
    const uint8_t *const clash = memchr(first, true, count);
    if (clash != NULL)
        return is_unused(v, v->result->heap_start + (size_t)(clash - v->taken) * v->alignment, 1) ||
               prefer_ends(v, block, kept);
    memset(first, true, count);
    return true;
}

/* ---- Checking contents ---- */

static bool intact(verifier_t *v, const block_t *block, size_t from, size_t to)
{
    const size_t at = block->address != 0 ? pattern_mismatch(v->pattern, block, from, to) : to;
    if (at == to)
        return true;
    fault_t *const fault = &v->result->fault;
    fault->affected_block = *block;
    fault->address = block->address + at;
    fault->found = block_payload(block)[at];
    fault->wanted = pattern_byte(v->pattern, block, at);
    return fail(v, FAULT_DAMAGE);
}

static bool redzone_intact(verifier_t *v, bool thorough)
{
    const unsigned char *const damage =
        redzone_damage(thorough, v->suspect != NULL ? (uintptr_t)v->suspect->address : 0);
    if (damage == NULL)
        return true;
    v->result->fault.address = (uintptr_t)damage;
    return fail(v, FAULT_WRITE_OUTSIDE);
}

/* Checks the byte that an earlier run found damaged, even if realloc has moved its block. */
static bool suspect_intact(verifier_t *v)
{
    if (v->suspect == NULL || v->suspect->kind != FAULT_DAMAGE)
        return true;
    const block_t *const then = &v->suspect->affected_block;
    const block_t *const now = &v->blocks[then->handle];
    const size_t at = (size_t)(v->suspect->address - then->address);
    return now->alloc_line != then->alloc_line || at >= now->size || intact(v, now, at, at + 1);
}

/* ---- The checker ---- */

/* The checker is slow, so passes after the first call it only at their end, unless this run is
 * looking for the request that made it fail. */
static bool check_is_due(const verifier_t *v)
{
    const uint32_t every = v->plan->check_every;
    if (v->suspect != NULL && v->suspect->kind == FAULT_CHECK)
        return current_line(v) > v->suspect->last_valid_line;
    return every != 0 && (v->requests == v->trace->requests ||
                          (v->pass == PASS_FIRST && v->requests % every == 0));
}

static bool check_passes(verifier_t *v)
{
    v->result->at.activity = IN_CHECK;
    const bool consistent = checker_passes(v->plan->checker, v->allocator->check);
    v->result->at.activity = IN_DRIVER;
    if (!consistent)
        return fail(v, FAULT_CHECK);
    v->result->fault.last_valid_line = current_line(v);
    return true;
}

/* ---- The replay ---- */

void *verify_call(const allocator_t *allocator, op_t op, size_t size, void *old)
{
    if (op.kind == OP_MALLOC)
        return allocator->allocate(size);
    if (op.kind != OP_FREE)
        return allocator->resize(op.kind == OP_REALLOC ? old : NULL, size);
    allocator->release(old);
    return NULL;
}

static void *call_allocator(verifier_t *v, op_t op, size_t size, void *old)
{
    redzone_take_refusal();
    if (current_line(v) == v->plan->break_line)
        raise(SIGTRAP);
    v->result->at.activity = IN_REQUEST;
    void *const payload = verify_call(v->allocator, op, size, old);
    v->result->at.activity = IN_DRIVER;
    v->result->refused_sbrk = redzone_take_refusal();
    return payload;
}

/* Every request turns an old block into a new one, though either may be absent. */
static bool request(verifier_t *v, op_t op)
{
    const block_t old = v->blocks[op.handle];
    const size_t size = (size_t)trace_size(v->trace, v->result->at.op);
    const size_t kept = smaller_of((size_t)old.size, size);
    if (!intact(v, &old, kept, (size_t)old.size))
        return false;
    if (op.kind != OP_MALLOC && op.kind != OP_FREE && v->allocator->resize == NULL)
        return fail(v, FAULT_NO_REALLOC);

    block_t new = {.address = (uintptr_t)call_allocator(v, op, size, block_payload(&old)),
                   .size = size,
                   .handle = op.handle,
                   .id = v->trace->ids[op.handle]};
    new.alloc_line = old.alloc_line != 0 ? old.alloc_line : current_line(v);
    new.resize_line = old.alloc_line != 0 ? current_line(v) : 0;
    if (!op_leaves_block(op) && new.address != 0 && v->plan->realloc_0_is_null)
        return fail(v, FAULT_NOT_NULL);
    if (!op_leaves_block(op))
        new = (block_t){0};
    if (new.address != 0)
        v->result->block = new;

    const size_t unmoved = new.address == old.address ? kept : 0;
    vacate(v, &old, unmoved);
    v->blocks[op.handle] = (block_t){0};
    const size_t filled = old.size > TRACE_MAX_SIZE ? smaller_of(kept, ALWAYS_COMPARED) : kept;
    if ((new.size != 0 && !occupy(v, &new, unmoved)) || !redzone_intact(v, false) ||
        (unmoved <= ALWAYS_COMPARED && !intact(v, &new, 0, filled)))
        return false;
    pattern_fill(v->pattern, &new, filled);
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
    v->result->heap_now = heap_largest_size();
    v->result->growth[v->pass] += heap_largest_size();
    if (!(op->kind == OP_WRITE ? intact(v, block, 0, op->size) : request(v, *op)))
        return false;
    if (v->plan->placements != NULL && v->pass == PASS_FIRST)
        v->plan->placements[v->result->placed++] =
            (placement_t){.offset = offset_of(v, block), .heap_bytes = heap_largest_size()};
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
    v->result->heap_start = heap_start(); /* some allocators call mem_init themselves */
    if (!redzone_intact(v, true))
        return false;
    v->result->at.activity = IN_DRIVER;

    for (uint32_t i = 0; i < trace->op_count; i++)
        if (!step(v, i))
            return false;
    for (size_t i = 0; i < trace->leftover_count; i++) {
        const block_t *const block = &v->blocks[trace->leftovers[i]];
        if (!intact(v, block, 0, (size_t)block->size))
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
        .pattern = {plan->fill, pass},
        .result = result,
        .blocks = must_calloc(trace->handle_count, sizeof(block_t)),
    };
    /* Use mmap, because calloc might touch the whole table, and usually little of it is needed. A
     * trace with huge blocks is short, so it searches the live blocks instead of using the
     * table. */
    const size_t taken_bytes = units(&v, (size_t)result->heap_limit);
    if (trace->huge_sizes == NULL) {
        v.taken = mmap(NULL, taken_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        must_have(v.taken == MAP_FAILED ? NULL : v.taken); // NOLINT(performance-no-int-to-ptr)
    }
    result->at = (position_t){.pass = pass, .replay = result->at.replay + 1};
    result->block = (block_t){0};
    result->fault = (fault_t){.pass = pass};
    heap_start_pass(pass == PASS_SECOND ? REDZONE_OFF : REDZONE_ON);

    const bool passed = replay(&v);
    result->growth[pass] += heap_largest_size();
    result->heap_bytes = larger_of((size_t)result->heap_bytes, heap_largest_size());
    free(v.blocks);
    if (v.taken != NULL)
        munmap(v.taken, taken_bytes);
    return passed;
}
