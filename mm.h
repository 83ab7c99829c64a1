/* The allocator's interface. mm.c says how it works. */
#ifndef MM_H
#define MM_H

/* Students' allocators rely on this header to include these. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Initializes the allocator on an empty heap. Returns 0, or -1 on failure. */
int mm_init(void);

/* Returns a block of at least `size` bytes, or NULL with errno set to ENOMEM. It is 8-byte aligned,
 * or 16-byte aligned if mm.c was built with -DMM_ALIGNMENT=16. */
void *mm_malloc(size_t size);

/* Frees an allocated block. Does nothing if `ptr` is NULL. */
void mm_free(void *ptr);

/* Resizes a block, keeping as many of its bytes as fit. With a NULL `ptr` it acts as mm_malloc, and
 * with size 0 as mm_free. On failure it returns NULL and the old block is unchanged. */
void *mm_realloc(void *ptr, size_t size);

/* Who wrote the allocator. The course's driver needs the first three fields. */
typedef struct {
    char *teamname;
    char *name1;
    char *id1;
    char *name2;
    char *id2;
} team_t;

extern team_t team;

/* Another allocator may declare the following names with other types. If it does not compile with
 * these declarations, the driver defines MM_LAB_INTERFACE_ONLY to hide them. */
#ifndef MM_LAB_INTERFACE_ONLY

/* Returns nonzero exactly when the heap is consistent. Otherwise it prints on standard error
 * which invariant is broken, and at which heap offset.
 *
 * It detects a write that makes a header, a footer, a link or the tables inconsistent. It cannot
 * detect:
 *   - a write inside a payload, allocated or freed, that changes no link;
 *   - a write that leaves the heap consistent, such as one that changes only a hint about where
 *     to place blocks, or makes a list of recently freed blocks skip some of them;
 *   - a leak;
 *   - a second free of a block that was allocated again in between. */
int mm_check(void);

/* Returns `count * size` zeroed bytes, or NULL with ENOMEM, also when the product overflows. */
void *mm_calloc(size_t count, size_t size);

/* Like mm_malloc, but the address is a multiple of `alignment`. If that is not a power of two, it
 * returns NULL with EINVAL. A later mm_realloc keeps only the usual alignment. */
void *mm_aligned_alloc(size_t alignment, size_t size);

/* Returns how many bytes of a live block may be used: at least what was asked for. That stays
 * the same until the block is resized or freed. NULL gives 0. */
size_t mm_usable_size(const void *ptr);

/* Returns the sum of mm_usable_size over all live blocks. It coalesces all freed blocks and walks
 * the heap, so it is slow and may change where later blocks are placed. */
size_t mm_used_bytes(void);

/* Prints every block and list on standard error. From gdb: call (void)mm_dump() */
void mm_dump(void);

#endif

#ifdef __cplusplus
}
#endif

#endif
