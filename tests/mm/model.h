/* The allocator under test, with a shadow copy of every live block. Each call checks its answer. */
#ifndef TESTS_MM_MODEL_H
#define TESTS_MM_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tools/tracegen/rng.h"

#ifndef MM_ALIGNMENT
#define MM_ALIGNMENT 8
#endif

enum { MODEL_IDS = 1 << 16, MODEL_MAX_SIZE = 1 << 20, ROOMY_HEAP = 1 << 24 };

/* Makes the random bytes that blocks are filled with, once. model_start calls it too, but a call
 * before the tests are forked saves each of them the time. */
void model_init(void);

/* Starts the allocator on a dirty heap that is only 8-byte aligned, and can grow to `limit`. */
void model_start(size_t limit);

/* Starts the allocator again on the same heap, as the last run left it. */
void model_restart(void);

/* Makes block `id` this size: by malloc if it is not live, by free if the size is 0, and else by
 * realloc. Returns false if the allocator refused, which it may only if the test gave it cause:
 * by fail_sbrk, by a limit other than ROOMY_HEAP, or by a size above that. */
bool model_try(uint32_t id, size_t size);

/* The same, but it must succeed. */
void model_resize(uint32_t id, size_t size);

/* model_try as a workload's sink. A refusal is followed by model_verify. */
void model_request(uint32_t id, uint64_t old_size, uint64_t size);

/* Makes one random request on ids below `ids`, with sizes up to `largest`. */
void model_random_request(rng_t *rng, uint32_t ids, uint32_t largest);

/* Block `id`, or NULL. */
void *model_block(uint32_t id);

/* Checks every live byte, and calls mm_check. */
void model_verify(void);

/* A copy of the heap, the allocator's variables and the model. */
typedef struct snapshot snapshot_t;

/* Returns a snapshot, which the caller frees. It leaves out the heap's first `skipped` bytes. */
snapshot_t *model_save(size_t skipped);

/* Goes back to a snapshot of the current heap. */
void model_restore(const snapshot_t *saved);

/* Frees every live block. */
void model_free_all(void);

/* How many words of the heap mm.c has read or written: its work, by a count that cannot vary. */
extern uint64_t words_touched;

/* mm.c calls this in place of mem_sbrk. */
void *faulty_sbrk(int incr);

/* Makes `count` calls of faulty_sbrk fail, after the next `skip` have succeeded. */
void fail_sbrk(size_t skip, size_t count);

/* Whether all of those failures have happened. */
bool sbrk_has_failed(void);

#endif
