#include "tags.h"

#include "driver/os/util.h"
#include "memlib.h"
#include "perturb.h"
#include "shadow.h"

enum {
    PAYLOAD_STEP = 8,        /* every payload is aligned to this */
    MAX_FIRST_OFFSET = 4096, /* the first block must start before this offset */
    MAX_PADDING = 32,        /* bytes after the last header */
    MAX_WITHOUT_FOOTER = 32, /* free blocks above this size are expected to have footers */
    MAX_BAD_FOOTERS = 64,
    MAX_SEARCHES = 4, /* the first block is searched for only after this many first calls */
};

static struct {
    size_t width, first; /* a header's size, and the offset of the first header */
    bool known;
    uint32_t searches;
    tagged_block_t with_bad_footer[MAX_BAD_FOOTERS];
    size_t bad_footers;
    /* The smallest size that needs a footer, indexed by `allocated`. */
    size_t least_with_footer[2];
} tags;

void tags_reset(void)
{
    tags.known = false;
    tags.searches = 0;
    tags.bad_footers = 0;
    tags.least_with_footer[false] = MAX_WITHOUT_FOOTER + 1;
    tags.least_with_footer[true] = SIZE_MAX;
}

size_t tags_width(void)
{
    return tags.known ? tags.width : sizeof(uint32_t);
}

static bool is_written(size_t offset)
{
    return offset + tags.width <= mem_heapsize() && shadow_writer(offset) == BY_ALLOCATOR;
}

/* Reads only 4 bytes, because the upper half of an 8-byte tag may hold something else. */
static tagged_block_t block_from(size_t header)
{
    const uint64_t tag = word_load((unsigned char *)mem_heap_lo() + header, sizeof(uint32_t));
    return (tagged_block_t){header, (size_t)tag_size(tag), tag_is_allocated(tag)};
}

/* Checks that this block's size leads to a valid next header. */
static tag_fault_t check_step(tagged_block_t block)
{
    const size_t room = mem_heapsize() - block.header;
    if (block.size > room)
        return TAGS_PAST_END;
    if (!is_written(block.header + block.size))
        return TAGS_NO_HEADER;
    const bool ends = block_from(block.header + block.size).size == 0;
    return ends && room - block.size > MAX_PADDING ? TAGS_EARLY_END : TAGS_VALID;
}

static bool leads_to_the_end(size_t header)
{
    if (!is_written(header) || block_from(header).size == 0)
        return false;
    tagged_block_t block = block_from(header);
    for (; block.size != 0; block = block_from(block.header + block.size))
        if (check_step(block) != TAGS_VALID)
            return false;
    return block.allocated;
}

static bool find_first_block(void)
{
    const size_t skew = (uintptr_t)mem_heap_lo() % PAYLOAD_STEP;
    for (size_t payload = PAYLOAD_STEP - skew; payload < MAX_FIRST_OFFSET; payload += PAYLOAD_STEP)
        for (tags.width = sizeof(uint32_t); tags.width <= sizeof(uint64_t); tags.width *= 2) {
            tags.first = payload - tags.width;
            if (payload >= tags.width && leads_to_the_end(tags.first))
                return true;
        }
    return false;
}

/* Many allocators give a footer only to some blocks. A footer is expected if a block with the same
 * allocated flag, and of the same size or smaller, has had one. The first block is ignored, because
 * it may be a prologue. The size in an allocated block's footer is not checked, because nothing
 * uses it. */
static bool lacks_its_footer(tagged_block_t block)
{
    const size_t footer = block.header + block.size - tags.width;
    size_t *const least = &tags.least_with_footer[block.allocated];
    const tagged_block_t copy = block_from(footer);
    if (!is_written(footer) || copy.allocated != block.allocated ||
        (copy.size != block.size && !block.allocated))
        return block.size >= *least;
    if (block.header != tags.first && footer != block.header && copy.size == block.size)
        *least = smaller_of(*least, block.size);
    return false;
}

tag_check_t tags_check(uint32_t writes, size_t payload, uint64_t *effort)
{
    const tag_check_t valid = {TAGS_VALID, 0, 0};
    tags.bad_footers = 0;
    if (!tags.known && tags.searches++ < MAX_SEARCHES)
        tags.known = find_first_block();
    if (!tags.known || !is_written(tags.first))
        return valid;

    for (tagged_block_t block = block_from(tags.first); block.size != 0; ++*effort) {
        const size_t next = block.header + block.size;
        const tag_fault_t step = check_step(block);
        if (step == TAGS_PAST_END)
            return (tag_check_t){step, block.header, block.header};
        if (!block.allocated &&
            (payload - block.header < block.size || shadow_origin(block.header).order > writes)) {
            const size_t live = shadow_find_live(block.header, block.size);
            if (live != next)
                return (tag_check_t){TAGS_PAYLOAD_IN_FREE, block.header, live};
        }
        if (step != TAGS_VALID)
            return (tag_check_t){step, block.header, next};
        if (lacks_its_footer(block) && tags.bad_footers < MAX_BAD_FOOTERS)
            tags.with_bad_footer[tags.bad_footers++] = block;
        block = block_from(next);
    }
    return valid;
}

tag_check_t tags_check_footer(size_t offset)
{
    for (size_t i = 0; i < tags.bad_footers; i++) {
        const tagged_block_t block = tags.with_bad_footer[i];
        if (offset == block.header + block.size - tags.width && lacks_its_footer(block))
            return (tag_check_t){TAGS_FOOTER, block.header, offset};
    }
    return (tag_check_t){TAGS_VALID, 0, 0};
}

tagged_block_t tags_block_at(size_t offset)
{
    for (size_t header = tags.first; tags.known && header <= offset && is_written(header);) {
        const tagged_block_t block = block_from(header);
        if (block.size == 0 || offset - header < block.size)
            return block;
        header += block.size;
    }
    return (tagged_block_t){0, 0, false};
}
