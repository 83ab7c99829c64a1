/* Reads a watched heap as the textbook lays one out: each block starts with a header that holds its
 * size, and in its lowest bit whether it is allocated; a header of size 0 ends the heap. Nothing is
 * said of a heap until its headers have been seen to lead from its start to its end. */
#ifndef DRIVER_TAGS_H
#define DRIVER_TAGS_H

#include "clues.h"

/* Offsets count from the heap's start. */
typedef struct {
    tag_fault_t kind;
    size_t header, other; /* as in bad_tags_t */
} tag_check_t;

typedef struct {
    size_t header; /* the offset of that word */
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

/* Forgets everything, as for a new heap. */
void tags_reset(void);

/* Checks the chain of headers after a call that made the writes after number `writes`, and returned
 * the payload at this offset. Adds the number of blocks to `*effort`. */
tag_check_t tags_check(uint32_t writes, size_t payload, uint64_t *effort);

/* Whether that check found a bad footer at this offset, which nothing has mended since. */
tag_check_t tags_check_footer(size_t offset);

/* The bytes of a header. */
size_t tags_width(void);

/* The block that holds this byte. */
tagged_block_t tags_block_at(size_t offset);

#endif
