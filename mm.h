/* The allocator's interface. mm.c says how it works. */
#ifndef MM_H
#define MM_H

/* Hand-ins count on this header for these. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts afresh on an empty heap. Returns 0, or -1 on failure. */
int mm_init(void);

/* Returns a block of at least `size` bytes, or NULL with errno set to ENOMEM. It is 8-byte aligned,
 * or 16-byte aligned if mm.c was built with -DMM_ALIGNMENT=16. */
void *mm_malloc(size_t size);

/* Frees a live block. NULL does nothing. */
void mm_free(void *ptr);

/* Resizes a block, keeping as many of its bytes as fit. NULL acts as mm_malloc and size 0 as
 * mm_free. On failure it returns NULL and the old block is untouched. */
void *mm_realloc(void *ptr, size_t size);

/* Who wrote the allocator. The course's driver needs the first three. */
typedef struct {
    char *teamname;
    char *name1;
    char *id1;
    char *name2;
    char *id2;
} team_t;

extern team_t team;

/* Other people's allocators lack what follows, or give these names other types, and the driver
 * hides it from a file that does not compile with it. */
#ifndef MM_LAB_INTERFACE_ONLY

/* Returns nonzero exactly when the heap is consistent. Otherwise it prints on standard error
 * which invariant broke, and at which heap offset.
 *
 * It sees a write that damages a header, a footer, a link or the tables. It cannot see one that
 * stays inside a payload, live or freed, away from the links. Nor can it see a link that was
 * changed to another block of the same quick list, a leak, or a second free after the block was
 * reused. */
int mm_check(void);

/* Returns `count * size` zeroed bytes, or NULL with ENOMEM, also when the product overflows. */
void *mm_calloc(size_t count, size_t size);

/* As mm_malloc, but at a multiple of `alignment`. If that is no power of two, it returns NULL with
 * EINVAL. mm_realloc keeps only the usual alignment. */
void *mm_aligned_alloc(size_t alignment, size_t size);

/* Returns how many bytes of a live block may be used: at least what was asked for. That stays
 * the same until the block is resized or freed. NULL gives 0. */
size_t mm_usable_size(const void *ptr);

/* Returns the sum of mm_usable_size over all live blocks. It walks the heap. */
size_t mm_used_bytes(void);

/* Prints every block and list on standard error. From gdb: call (void)mm_dump() */
void mm_dump(void);

#endif

#ifdef __cplusplus
}
#endif

#endif
