/* Checks the boundary tags of a heap in an instrumented run. It assumes the textbook's layout: each
 * block starts with a header that holds its size, with an allocated flag in the lowest bit, and a
 * header of size 0 ends the heap. No error is reported until the headers have been seen to form a
 * chain from the heap's start to its end. */
#ifndef DRIVER_TAGS_H
#define DRIVER_TAGS_H

#include "clues.h"

/* Offsets count from the heap's start. */
typedef struct {
    tag_fault_t kind;
    size_t header, other; /* the offsets of the two words in bad_tags_t */
} tag_check_t;

typedef struct {
    size_t header; /* the header's offset */
    size_t size;   /* 0 if no block is known */
    bool allocated;
} tagged_block_t;

static inline wide_t tag_size(wide_t tag)
{
    return tag & ~(wide_t)7;
}

static inline bool tag_is_allocated(wide_t tag)
{
    return (tag & 1) != 0;
}

/* Clears all state, for a new heap. */
void tags_reset(void);

/* Checks the chain of headers after a call. `writes` is the number of writes before that call, and
 * `payload` is the offset that it returned. Adds the number of blocks visited to `*effort`. */
tag_check_t tags_check(uint32_t writes, size_t payload, uint64_t *effort);

/* Reports TAGS_FOOTER if tags_check found a bad footer at this offset, and it is still bad. */
tag_check_t tags_check_footer(size_t offset);

/* The size of a header, in bytes. */
size_t tags_width(void);

/* The block that holds this byte. */
tagged_block_t tags_block_at(size_t offset);

#endif
