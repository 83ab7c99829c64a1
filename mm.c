/*
 * mm.c: a segregated explicit free-list allocator that is both tight and fast.
 *
 * Three ideas carry it. Boundary tags and best fit keep the heap tight. Small sizes that are in
 * demand drop their headers. And free does almost nothing: merging waits until it can save memory.
 *
 * BLOCKS. The heap is a row of blocks, and then the top, which is space not yet handed out. A block
 * is named by the heap offset of its payload, a multiple of 8. Its size counts its 4-byte header.
 * Links are 4-byte offsets too, so the layout is the same in 32- and 64-bit builds.
 *
 *                 | size, flags | payload ....................................... |   allocated
 *                 | size, FREE  | back link | next link | ................ | size |   free: a hole
 *
 * Only a hole has a footer. The block after it has PREV_FREE set, and so knows to look there.
 * No hole touches another hole or the top: they are merged.
 *
 * BINS. Each hole is on one of 64 doubly linked lists, by size. (An 8-byte hole has no room for
 * links, and waits unlisted until a neighbour is freed.) malloc takes the best fit that a short
 * search finds, and splits it. It uses the top last.
 *
 * RUNS. Alignment makes a header cost 8 bytes for most small sizes. So once a size class is in
 * demand it gets runs: whole 256-byte pages, cut into equal slots with no headers. The page map has
 * a byte for each page, which tells free whether a pointer is a slot, and of what class.
 *
 *       ... block | fence |  32  |  32  |  32  |  32  | 8 | 8 | 8 | 8 | pad | block ...
 *       page map:     0   |  START + 4  |      4      |   START + 1   |     0
 *
 * To their neighbours, runs that lie side by side are one allocated block. Its header, the fence,
 * has size 0, since the map knows the length. The pad is 4 unused bytes that align the next header.
 *
 * QUICK LISTS. free pushes a small block or slot on its class's singly linked list, and malloc pops
 * it. Larger blocks go on one such list, the pending list. All still count as allocated. Pending
 * blocks become holes at the next search of the bins for a large block; quick lists are swept, and
 * empty runs given up, only when the heap would otherwise grow.
 *
 * TABLES. The lab allows no global arrays, so the bins, the classes and the page map live in one
 * block of the heap, which moves when it must grow. A young heap, with only a few blocks, would not
 * repay them: it has one bin and no classes, and the same code serves it.
 *
 * Each section below uses only those above it. Nothing here is safe for threads.
 */
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

team_t team = {"malloclab", "malloclab", "malloclab", "", ""};

/* Hints for gcc and clang. Helpers cost no call, except in a build for debugging. A slow path is
 * kept out of its caller, so that the fast path has no registers to save. */
#ifdef __OPTIMIZE__
#define INLINE inline __attribute__((always_inline))
#else
#define INLINE inline
#endif
#define OUT_OF_LINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(condition, true)

/* ================================== Constants and state ======================================= */

/* A place in the heap, in bytes from its start. It fits in a word. */
typedef size_t offset_t;

/* The layout. Sizes are in bytes. */
enum {
    NONE = 0,         /* the offset of no block */
    WORD = 4,         /* a header, a footer or a link */
    GRAIN = 8,        /* the alignment, and the step between sizes */
    MIN_BLOCK = 16,   /* a header, two links and a footer */
    FIRST_BLOCK = 16, /* before it: a scratch word, a young heap's bin, padding, and its header */
    PAGE = 256,       /* what runs are made of. Larger wastes run space, and smaller map space */
    BINS = 64,        /* one for each bit of a mask */
    MAX_CLASSES = 64, /* likewise; they reach 512 bytes */
    MAX_REQUEST = INT_MAX - 2 * GRAIN, /* its block must fit the int that mem_sbrk takes */
};

/* A header's low bits, which a size leaves clear. GROWN is a hint that realloc has resized the
 * block. It may outlive a quick free and reuse, which does no harm. */
enum { FREE = 1, PREV_FREE = 2, GROWN = 4, FLAGS = GRAIN - 1 };

/* The words of a size class. HEAD and SURPLUS lie apart so that gcc does not join their stores
 * into a slower vector store. */
typedef enum {
    HEAD = 0,    /* the first block on the quick list */
    DEMAND = 4,  /* roughly, how many blocks and slots the class holds, live or listed */
    SURPLUS = 8, /* how far the list is above the length at which a sweep pays; may be negative */
    CLASS_BYTES = 12,
} field_t;

/* A byte of the page map: 0 outside runs. Otherwise it holds a tag, which is the slots' size in
 * grains, plus RUN_START on a run's first page. A sweep borrows the tags from TALLY up. */
enum { TAG = 0x7F, RUN_START = 0x80, TALLY = 0x50, EMPTY = TAG };

_Static_assert(MAX_CLASSES < (int)TALLY && TALLY + PAGE / GRAIN < EMPTY, "tags must not collide");

/* The policy. A DIVISOR names a fraction: 8 stands for an eighth. */
enum {
    /* Bins and the top */
    FIT_TRIES = 6,         /* holes compared in a bin; more barely improves the fit */
    NEAR_BINS = 2,         /* in a bin further up than this, any hole is as good as another */
    GROWTH_DIVISOR = 1024, /* of the heap: its least growth, which the peak may leave unused */

    /* Tables */
    YOUNG_BLOCKS = 16,     /* a heap with more blocks than this gets tables */
    FIRST_CLASSES = 16,    /* the classes in the first tables, which reach 128 bytes */
    LARGE_HEAP = 1 << 17,  /* from here on, the other classes cost the heap under 0.5% */
    MAP_SPARE_DIVISOR = 4, /* of the map: room to grow, so that the tables seldom move */
    MAP_SPARE = 64,        /* the same, in pages, for a map that is still short */

    /* Runs */
    RUN_DEMAND = 8,         /* blocks that a class holds before it gets runs, */
    CLASSES_PER_DEMAND = 2, /* plus one for this many classes below it, */
    PAGES_PER_DEMAND = 16,  /* plus one for this many pages that the map must gain */
    RUN_DIVISOR = 16,       /* of a class's bytes: a new run, which the peak may leave unused */
    MAX_RUN = 4096,         /* longer would save little time */
    RUN_SLOTS = 16,       /* one live slot holds a whole run, so it is divided about this finely */
    TAIL_DIVISOR = 32,    /* of a run: the most that its last slot should leave over */
    MIN_HOLE_FILLER = 32, /* slots this large would rather pay a header than grow the heap */

    /* Making room */
    SWEEP_DIVISOR = 128, /* of the heap: growth allowed after a sweep that did not help */
    SWEEP_BYTES = 1024,  /* the same, for a small heap */
    RESWEEP_DIVISOR = 8, /* of what a sweep left listed: frees that pay for the next one */
    HUGE_DIVISOR = 16,   /* of the heap: a request worth any effort to make room for */
    DEEP_DIVISOR = 32,   /* of the heap: growth that pays for one search of a whole bin */

    /* The reserve */
    RESERVE_STREAK = 3,  /* times that a size comes between larger ones before it is a habit */
    RESERVE_DIVISOR = 8, /* of the heap: the most that is set aside for such a size */

    /* Resizing */
    SLACK_DIVISOR = 8,      /* of a growing block: room to grow further without a copy */
    SLIDE_DIVISOR = 16,     /* of a block: the least distance that is worth copying it down */
    MIN_SLIDE = 256,        /* the same, for a small block */
    MAX_LEFT_BEHIND = 4096, /* of a hole that the last block slides over: room for others */
    SCRAP_DIVISOR = 8,      /* of a block: cut down to this, it moves if a quick list has room */
};

static char *heap;        /* offset 0 */
static offset_t top;      /* the block that the top would become */
static offset_t heap_end; /* the heap's size */

static offset_t bins;     /* the first bin's head: the tables' block, unless the heap is young */
static size_t last_bin;   /* 0 in a young heap */
static uint64_t bin_mask; /* a bit for each bin that has a hole */

static char *classes;       /* the first class's words */
static size_t class_count;  /* 0 in a young heap */
static uint64_t dirty_mask; /* a bit for each class that has had a free since its last sweep */
static offset_t pending;    /* the newest freed block that is too large for a class */

static uint8_t *page_map;
static size_t page_count; /* the map's length. No run lies beyond it */

static size_t young_blocks;  /* mallocs less frees, while the heap is young */
static offset_t swept_at;    /* the heap's size at the last sweep */
static offset_t searched_at; /* and at the last search of a whole bin */

static size_t last_carved;    /* the size that last found no hole */
static offset_t reserve;      /* space set aside for one size; see from_reserve */
static size_t reserve_size;   /* that size */
static size_t reserve_streak; /* how many times in a row it has had a reserve */

/* ======================================= Arithmetic =========================================== */

/* The smaller of two sizes. */
static INLINE size_t min(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The larger of two sizes. */
static INLINE size_t max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The last multiple of `unit` that is at most `n`. */
static INLINE size_t round_down(size_t n, size_t unit)
{
    return n - n % unit;
}

/* The first multiple of `unit` that is at least `n`. */
static INLINE size_t round_up(size_t n, size_t unit)
{
    return round_down(n + unit - 1, unit);
}

/* A mask with only this bit set. */
static INLINE uint64_t bit(size_t index)
{
    return UINT64_C(1) << index;
}

/* The index of the lowest set bit. There must be one. */
static INLINE size_t lowest_bit(uint64_t mask)
{
    return (unsigned)__builtin_ctzll(mask);
}

/* The index of the highest set bit of a word. There must be one. */
static INLINE size_t highest_bit(size_t n)
{
    return 31 ^ (unsigned)__builtin_clz((uint32_t)n);
}

/* ==================================== Words and headers ======================================= */

/* Reads a word. The same bytes hold users' data at other times, so a cast would break C's aliasing
 * rules. memcpy does not, and compiles to one instruction. */
static INLINE size_t load(const char *address)
{
    uint32_t value;
    memcpy(&value, address, sizeof value);
    return value;
}

/* Writes a word, likewise. */
static INLINE void store(char *address, size_t value)
{
    const uint32_t narrow = (uint32_t)value;
    memcpy(address, &narrow, sizeof narrow);
}

/* The address of an offset. */
static INLINE char *address_of(offset_t offset)
{
    return heap + offset;
}

/* The offset of an address. */
static INLINE offset_t offset_of(const void *address)
{
    return (offset_t)((const char *)address - heap);
}

/* The word at an offset. */
static INLINE size_t word(offset_t offset)
{
    return load(address_of(offset));
}

/* Sets the word at an offset. */
static INLINE void set_word(offset_t offset, size_t value)
{
    store(address_of(offset), value);
}

/* A block's size and flags, which lie just before its payload. */
static INLINE size_t header(offset_t block)
{
    return word(block - WORD);
}

/* Sets a block's size and flags. */
static INLINE void set_header(offset_t block, size_t size_and_flags)
{
    set_word(block - WORD, size_and_flags);
}

/* A block's size, which is also the distance to the next block. */
static INLINE size_t size_of(offset_t block)
{
    return header(block) & ~(size_t)FLAGS;
}

/* Sets a block's size, and keeps its flags. */
static INLINE void set_size(offset_t block, size_t size)
{
    set_header(block, size | (header(block) & FLAGS));
}

/* Where the hole before this block has its footer. */
static INLINE offset_t footer_before(offset_t block)
{
    return block - WORD - WORD;
}

/* The size of the hole just before a block, or 0. */
static INLINE size_t free_before(offset_t block)
{
    return header(block) & PREV_FREE ? word(footer_before(block)) : 0;
}

/* The free bytes that start at a block: the top's, a hole's, or 0. */
static INLINE size_t free_at(offset_t block)
{
    if (block == top)
        return heap_end - top;
    return header(block) & FREE ? size_of(block) : 0;
}

/* The smallest block that holds this payload, which is at most MAX_REQUEST. */
static INLINE size_t block_size_for(size_t payload)
{
    return max(round_up(payload + WORD, GRAIN), MIN_BLOCK);
}

/* ========================================== Bins ============================================== */

/* A hole's back link is the offset of the word that points at it: a bin's head, or another hole's
 * next link. And NONE's back link is the heap's scratch word. So neither end is a special case. */

/* Where a hole keeps its next link. Its back link is its first word. */
static INLINE offset_t next_link(offset_t hole)
{
    return hole + WORD;
}

/* Where a bin keeps its first hole. */
static INLINE offset_t bin_head(size_t bin)
{
    return bins + WORD * bin;
}

/* The bin for a size: one for each size below 64, then four to each doubling. The highest set bit
 * picks the doubling, and the two bits after it pick the quarter. */
static INLINE size_t bin_of(size_t size)
{
    const size_t shift = highest_bit(size | 4 * GRAIN) - 2;
    const size_t least = 4 * highest_bit(GRAIN) + MIN_BLOCK / GRAIN; /* the sum for MIN_BLOCK */
    return min(4 * shift + (size >> shift) - least, last_bin);
}

/* Puts a hole at the front of its bin. */
static INLINE void bin_insert(offset_t hole, size_t size)
{
    const size_t bin = bin_of(size);
    const offset_t next = word(bin_head(bin));
    set_word(hole, bin_head(bin));
    set_word(next, next_link(hole));
    set_word(next_link(hole), next);
    set_word(bin_head(bin), hole);
    bin_mask |= bit(bin);
}

/* Takes a hole out of its bin, if it is large enough to be in one. */
static INLINE void bin_remove(offset_t hole, size_t size)
{
    if (size < MIN_BLOCK)
        return;
    const offset_t back = word(hole);
    const offset_t next = word(next_link(hole));
    set_word(back, next);
    set_word(next, back);
    /* The bin is now empty if `back` is its head and nothing follows. A branch here could not be
     * predicted. When `back` is no head, `bin` is junk, and the % only keeps the shift legal. */
    const size_t bin = (back - bins) / WORD;
    bin_mask &= ~((uint64_t)((bin <= last_bin) & (next == NONE)) << bin % BINS);
}

/* The smallest hole of at least `need` bytes among a bin's first few, or NONE. The bin has one. */
static INLINE offset_t best_in_bin(size_t bin, size_t need)
{
    size_t tries = FIT_TRIES;
    offset_t best = NONE;
    size_t best_size = SIZE_MAX;
    offset_t hole = word(bin_head(bin));
    do {
        const size_t size = size_of(hole);
        if (size >= need && size < best_size) {
            best = hole;
            best_size = size;
        }
        hole = word(next_link(hole));
    } while (hole != NONE && best_size != need && --tries > 0);
    return best;
}

/* A hole of at least `need` bytes, or NONE. The mask skips empty bins, and any hole in a later bin
 * fits, so at most two are searched. */
static INLINE offset_t find_hole(size_t need)
{
    const size_t own = bin_of(need);
    for (uint64_t ahead = bin_mask >> own; ahead != 0; ahead &= ahead - 1) {
        const size_t bin = own + lowest_bit(ahead);
        const offset_t hole = bin - own > NEAR_BINS ? word(bin_head(bin)) : best_in_bin(bin, need);
        if (hole != NONE)
            return hole;
    }
    return NONE;
}

/* Whether some bin after this size's own has a hole, which would certainly fit. */
static INLINE bool has_larger_hole(size_t size)
{
    return bin_mask >> bin_of(size) > 1;
}

/* Moves the holes of `need`'s bin that fit it to the front, where find_hole will see them. */
static void promote_fits(size_t need)
{
    for (offset_t hole = word(bin_head(bin_of(need))), next; hole != NONE; hole = next) {
        next = word(next_link(hole));
        if (size_of(hole) >= need) {
            bin_remove(hole, size_of(hole));
            bin_insert(hole, size_of(hole));
        }
    }
}

/* ================================== Splitting and merging ===================================== */

/* Writes a hole's header and footer and lists it. The caller sees to its neighbours. */
static INLINE void make_hole(offset_t hole, size_t size)
{
    set_header(hole, size | FREE);
    set_word(footer_before(hole + size), size);
    if (size >= MIN_BLOCK)
        bin_insert(hole, size);
}

/* Really frees an allocated block, merging it with what is free on either side.
 *     | hole | block | hole |  ->  | hole |            | hole | block | top  ->  | top */
static INLINE void release(offset_t block)
{
    offset_t next = block + size_of(block);
    if (header(block) & PREV_FREE) {
        const size_t before = word(footer_before(block));
        block -= before;
        bin_remove(block, before);
    }
    if (next == top) {
        top = block;
        return;
    }
    if (header(next) & FREE) {
        const size_t after = size_of(next);
        bin_remove(next, after);
        next += after;
    } else {
        set_header(next, header(next) | PREV_FREE);
    }
    make_hole(block, next - block);
}

/* Allocates the first `size` bytes of a hole, which must have them.
 *     | hole         |  ->  | block | hole | */
static INLINE offset_t take_hole(offset_t hole, size_t size)
{
    const size_t have = size_of(hole);
    bin_remove(hole, have);
    if (have > size)
        make_hole(hole + size, have - size);
    else
        set_header(hole + size, header(hole + size) & ~(size_t)PREV_FREE);
    set_header(hole, size);
    return hole;
}

/* Allocates the first `size` bytes of the top, which must have them. */
static INLINE offset_t take_top(size_t size)
{
    set_header(top, size);
    top += size;
    return top - size;
}

/* Allocates the first `size` bytes of either. */
static INLINE offset_t take(offset_t space, size_t size)
{
    return space == top ? take_top(size) : take_hole(space, size);
}

/* Cuts an allocated block in two after `size` bytes, and returns the second, also allocated. */
static INLINE offset_t split(offset_t block, size_t size)
{
    set_header(block + size, size_of(block) - size);
    set_size(block, size);
    return block + size;
}

/* Gives an allocated block a new size. To grow it, there must be enough free space after it. */
static INLINE void set_extent(offset_t block, size_t size)
{
    const size_t have = size_of(block);
    if (size < have) {
        release(split(block, size));
    } else if (size > have) {
        take(block + have, size - have);
        set_size(block, size);
    }
}

/* Grows the heap by exactly this much, if mem_sbrk can and offsets will still fit in a word. */
static INLINE bool extend_heap(size_t bytes)
{
    if (bytes > min(INT_MAX, UINT32_MAX - heap_end) || (intptr_t)mem_sbrk((int)bytes) == -1)
        return false;
    heap_end += bytes;
    return true;
}

/* Makes the top at least `need` bytes long. It grows the heap by a small step that saves calls to
 * mem_sbrk or, if that is too little or is refused, by just the shortfall. */
static INLINE bool ensure_top(size_t need)
{
    if (need <= free_at(top))
        return true;
    const size_t shortfall = need - free_at(top);
    const size_t step = round_down(heap_end / GROWTH_DIVISOR, GRAIN);
    return (step > shortfall && extend_heap(step)) || extend_heap(shortfall);
}

/* Allocates a block from the hole that a search found or, if it found NONE, from the top.
 * Returns NONE if the heap cannot grow. */
static INLINE offset_t take_or_grow(offset_t hole, size_t size)
{
    if (hole != NONE)
        return take_hole(hole, size);
    return ensure_top(size) ? take_top(size) : NONE;
}

/* ========================================== Runs ============================================== */

/* The page map's byte for an offset: nonzero exactly in runs. */
static INLINE size_t map_entry(offset_t offset)
{
    return offset / PAGE < page_count ? page_map[offset / PAGE] : 0;
}

/* The start of the run that an offset lies in. */
static INLINE offset_t run_start(offset_t offset)
{
    while (!(map_entry(offset) & RUN_START))
        offset -= PAGE;
    return round_down(offset, PAGE);
}

/* The end of the run that starts here. */
static INLINE offset_t run_end(offset_t run)
{
    do
        run += PAGE;
    while (map_entry(run) != 0 && !(map_entry(run) & RUN_START));
    return run;
}

/* Records a run in the page map. */
static INLINE void map_run(offset_t run, offset_t end, size_t tag)
{
    memset(&page_map[run / PAGE], (int)tag, (end - run) / PAGE);
    page_map[run / PAGE] |= RUN_START;
}

/* Where a run could start in a hole or the top. Right after another run it needs no pad or fence,
 * and so starts a grain early. Two grains back is inside whatever comes before.
 *     | run | pad | header | space ...      ->      | run | new run ... */
static INLINE offset_t first_page_in(offset_t space)
{
    return map_entry(space - MIN_BLOCK) != 0 ? space - GRAIN : round_up(space, PAGE);
}

/* The longest run that fits in a hole. It must leave a grain at the end for the pad and the next
 * header, unless another run follows. */
static INLINE size_t run_room(offset_t hole)
{
    const offset_t next = hole + size_of(hole);
    const offset_t end = round_down(map_entry(next) != 0 ? next : next - GRAIN, PAGE);
    return end - min(end, first_page_in(hole));
}

/* A hole with room for a run of `length` bytes, or NONE. The best fit has it only if it is well
 * aligned; one that is a page longer always does. */
static offset_t find_run_hole(size_t length)
{
    const offset_t hole = find_hole(length - GRAIN);
    return hole == NONE || run_room(hole) >= length ? hole : find_hole(length + PAGE);
}

/* Allocates the pages from first_page_in(space) to `end`, leaving the rest of the space free.
 *     | hole                          |  ->  | hole | fence | pages | pad | hole | */
static INLINE void take_pages(offset_t space, offset_t end)
{
    const offset_t run = first_page_in(space);
    take(space, min(end + GRAIN - space, free_at(space)));
    if (run > space) {
        split(space, run - space);
        release(space);
    }
    if (run >= space)
        set_size(run, 0);
}

/* Frees a run's pages, by making an ordinary block of them. A run that stays on either side gets
 * its pad or its fence out of those pages.
 *     | run | this run | run |  ->  | run | pad | hole | fence | run | */
static void release_run(offset_t run)
{
    offset_t block = run;
    offset_t next = run_end(run);
    memset(&page_map[run / PAGE], 0, (next - run) / PAGE);
    if (map_entry(run - PAGE) != 0) {
        block += GRAIN;
        set_header(block, 0);
    }
    if (map_entry(next) != 0)
        set_header(next, 0);
    else
        next += GRAIN;
    set_size(block, next - block);
    release(block);
}

/* ======================================= Quick lists ========================================== */

/* Class c serves requests of up to 8 (c + 1) bytes, from slots of that size and from blocks that
 * are one grain larger. A listed block or slot holds the link to the next in its first word. */

/* The address of one of a class's words. */
static INLINE char *field(size_t cls, field_t which)
{
    return classes + cls * CLASS_BYTES + which;
}

/* The largest request that a class serves. */
static INLINE size_t slot_size(size_t cls)
{
    return (cls + 1) * GRAIN;
}

/* The class that a request belongs to, if there are that many. Size 0 counts as 1. */
static INLINE size_t class_for(size_t size)
{
    return (size - (size != 0)) / GRAIN;
}

/* The block size for a request that has no class. The block must have none either, or free would
 * put it where the same request does not look. */
static INLINE size_t large_size_for(size_t request)
{
    return max(round_up(request + WORD, GRAIN), MIN_BLOCK + class_count * GRAIN);
}

/* The class of a slot, from its page's entry in the map. */
static INLINE size_t class_of_slot(size_t entry)
{
    return (entry & TAG) - 1;
}

/* The class that a block belongs to, if there are that many. */
static INLINE size_t class_of_block(offset_t block)
{
    return (header(block) - MIN_BLOCK) / GRAIN;
}

/* Whether a class's list has grown enough to be worth a sweep: its SURPLUS is positive. One
 * unsigned comparison rules out both 0 and the words that stand for negative numbers. */
static INLINE bool has_surplus(size_t cls)
{
    return load(field(cls, SURPLUS)) - 1 < INT32_MAX;
}

/* Puts a block or slot on its class's list. */
static INLINE void push(size_t cls, offset_t block)
{
    set_word(block, load(field(cls, HEAD)));
    store(field(cls, HEAD), block);
    store(field(cls, SURPLUS), load(field(cls, SURPLUS)) + 1);
    dirty_mask |= bit(cls);
}

/* Takes the newest block or slot off a class's list, which must have one. */
static INLINE void *pop(size_t cls)
{
    char *const payload = address_of(load(field(cls, HEAD)));
    store(field(cls, HEAD), load(payload));
    store(field(cls, SURPLUS), load(field(cls, SURPLUS)) - 1);
    return payload;
}

/* Makes holes of all the pending blocks. */
static INLINE void release_pending(void)
{
    while (pending != NONE) {
        const offset_t block = pending;
        pending = word(block);
        release(block);
        young_blocks--;
    }
}

/* ========================================= Sweeping =========================================== */

/* Runs keep no count of their free slots, which would slow every call. A sweep counts them when it
 * matters, in the map's own bytes, and chains slots of interest through their second words. */
typedef struct {
    size_t cls;
    offset_t chain;
    size_t kept;    /* slots that stay on the list */
    size_t dropped; /* blocks and slots that leave it */
} sweep_t;

/* Adds a slot to a sweep's chain. */
static INLINE void chain_slot(sweep_t *sweep, offset_t slot)
{
    set_word(next_link(slot), sweep->chain);
    sweep->chain = slot;
}

/* Walks the list, releasing its blocks and counting its slots. Each page that has free slots gets
 * the tag TALLY plus their number, and one of them is chained. */
static INLINE void tally_slots(sweep_t *sweep)
{
    char *link = field(sweep->cls, HEAD);
    for (offset_t block = load(link); block != NONE; block = load(link)) {
        size_t entry = map_entry(block);
        if (entry == 0) {
            store(link, word(block));
            release(block);
            sweep->dropped++;
            continue;
        }
        if ((entry & TAG) < TALLY) {
            entry = (entry & RUN_START) + TALLY;
            chain_slot(sweep, block);
        }
        page_map[block / PAGE] = (uint8_t)(entry + 1);
        sweep->kept++;
        link = address_of(block);
    }
}

/* Adds up the tallies of each run on the chain. A run with a live slot gets its tag back, and the
 * others are tagged EMPTY. Leaves one slot of each empty run on the chain. */
static INLINE void find_empty_runs(sweep_t *sweep)
{
    const size_t size = slot_size(sweep->cls);
    offset_t slot = sweep->chain;
    sweep->chain = NONE;
    for (offset_t next; slot != NONE; slot = next) {
        next = word(next_link(slot));
        const size_t tag = map_entry(slot) & TAG;
        if (tag < TALLY || tag == EMPTY)
            continue; /* judged already, through another of its pages */
        const offset_t run = run_start(slot);
        const offset_t end = run_end(run);
        size_t slots = 0;
        for (offset_t page = run; page < end; page += PAGE)
            slots += max(map_entry(page) & TAG, TALLY) - TALLY;
        const bool empty = (slots + 1) * size > end - run;
        map_run(run, end, empty ? EMPTY : size / GRAIN);
        if (empty) {
            chain_slot(sweep, slot);
            sweep->kept -= slots;
            sweep->dropped += slots;
        }
    }
}

/* Takes the slots of empty runs off the list, then releases those runs. */
static INLINE void release_empty_runs(const sweep_t *sweep)
{
    char *link = field(sweep->cls, HEAD);
    offset_t slot = load(link);
    for (size_t left = sweep->kept; left > 0; slot = word(slot)) {
        if ((map_entry(slot) & TAG) != EMPTY) {
            store(link, slot);
            link = address_of(slot);
            left--;
        }
    }
    store(link, NONE);

    for (offset_t chained = sweep->chain, next; chained != NONE; chained = next) {
        next = word(next_link(chained));
        release_run(run_start(chained));
    }
}

/* Gives back all that a class's list can spare: its blocks, and its runs with no live slot. The
 * next sweep waits for frees in proportion to what is left, so that the cost for each is flat. */
static OUT_OF_LINE void sweep_class(size_t cls)
{
    sweep_t sweep = {.cls = cls, .chain = NONE};
    tally_slots(&sweep);
    find_empty_runs(&sweep);
    if (sweep.chain != NONE)
        release_empty_runs(&sweep);

    const size_t demand = load(field(cls, DEMAND));
    store(field(cls, DEMAND), demand - min(demand, sweep.dropped));
    store(field(cls, SURPLUS), 0 - sweep.kept / RESWEEP_DIVISOR);
}

/* ========================================== Tables ============================================ */

/* The bytes of the tables that come before the page map:  | bins | classes | page map | */
static INLINE size_t map_position(size_t count)
{
    return BINS * WORD + count * CLASS_BYTES;
}

/* Moves the tables into a new block, with `count` classes and a map that fills the rest of it. */
static OUT_OF_LINE void move_tables(offset_t block, size_t count)
{
    const offset_t old = bins;
    const bool was_young = class_count == 0;
    char *const new_map = address_of(block + map_position(count));
    memset(address_of(block), 0, size_of(block) - WORD);
    if (!was_young) {
        memcpy(address_of(block), address_of(old), map_position(class_count));
        memcpy(new_map, page_map, page_count);
    }
    bins = block;
    last_bin = BINS - 1;
    classes = address_of(bin_head(BINS));
    class_count = count;
    page_map = (uint8_t *)new_map;
    page_count = size_of(block) - WORD - map_position(count);

    if (was_young) { /* sort the one bin's holes into the new bins */
        bin_mask = 0;
        for (offset_t hole = word(old), next; hole != NONE; hole = next) {
            next = word(next_link(hole));
            bin_insert(hole, size_of(hole));
        }
    } else { /* each bin's first hole still links back to the old head */
        for (size_t bin = 0; bin < BINS; bin++)
            set_word(word(bin_head(bin)), bin_head(bin));
        release(old);
    }
}

/* Gives the tables `count` classes and at least `pages` of map. Returns false if there is no room,
 * and the old tables then serve on. Nothing may be pending: it might be about to have a class. */
static OUT_OF_LINE bool grow_tables(size_t count, size_t pages)
{
    const size_t size = block_size_for(map_position(count) + pages);
    const offset_t block = take_or_grow(find_hole(size), size);
    if (block != NONE)
        move_tables(block, count);
    return block != NONE;
}

/* Before a block of this size is allocated, adds the classes that the heap has grown to repay. */
static INLINE void add_classes_if_due(size_t size)
{
    if (class_count == 0 && ++young_blocks > YOUNG_BLOCKS)
        grow_tables(FIRST_CLASSES, 0);
    else if (size <= slot_size(MAX_CLASSES) && class_count == FIRST_CLASSES &&
             heap_end >= LARGE_HEAP)
        grow_tables(MAX_CLASSES, page_count);
}

/* ======================================== Making room ========================================= */

/* Makes a hole of what is left of the reserve. */
static void release_reserve(void)
{
    if (reserve != NONE)
        release(reserve);
    reserve = NONE;
}

/* Sweeps the lists that have had frees: all of them, or just those that have grown enough. */
static INLINE void sweep_lists(bool all)
{
    for (uint64_t dirty = dirty_mask; dirty != 0; dirty &= dirty - 1) {
        const size_t cls = lowest_bit(dirty);
        if (load(field(cls, HEAD)) != NONE) {
            if (!all && !has_surplus(cls))
                continue;
            sweep_class(cls);
        }
        dirty_mask &= ~bit(cls);
    }
}

/* Frees all that can be freed, and moves the tables down out of the way, so that nothing of the
 * allocator's own splits the free space. */
static OUT_OF_LINE void reclaim_everything(void)
{
    release_pending();
    sweep_lists(true);
    release_reserve();
    if (class_count != 0 && free_before(bins) >= size_of(bins))
        move_tables(take_hole(bins - free_before(bins), size_of(bins)), class_count);
}

/* Whether a request is worth any effort to make room for. */
static INLINE bool is_huge(size_t need)
{
    return need > heap_end / HUGE_DIVISOR;
}

/* Whether to reclaim before taking `need` bytes from the top: only if the heap would grow. And once
 * reclaiming has failed to prevent growth, it rests until the heap has grown a little more. */
static INLINE bool reclaim_is_due(size_t need)
{
    const size_t growth = heap_end - swept_at;
    return need > free_at(top) && (growth == 0 || is_huge(need) ||
                                   growth + need >= heap_end / SWEEP_DIVISOR + SWEEP_BYTES);
}

/* Tries to make room for `need` bytes, cheapest way first. It turns what waits on lists into holes;
 * for a huge request it goes on to everything; and now and then it looks for fits that a few holes
 * hide at the front of their bin. */
static OUT_OF_LINE void reclaim(size_t need)
{
    swept_at = heap_end;
    release_pending();
    sweep_lists(false);
    if (is_huge(need))
        release_reserve();
    if (heap_end - searched_at + need < heap_end / DEEP_DIVISOR || need <= free_at(top) ||
        find_hole(need) != NONE)
        return;
    searched_at = heap_end;
    if (is_huge(need))
        reclaim_everything();
    promote_fits(need);
}

/* Reclaims if that is due, and returns whether it was. */
static INLINE bool reclaim_before_growing(size_t need)
{
    if (!reclaim_is_due(need))
        return false;
    reclaim(need);
    return true;
}

/* ======================================== Placement =========================================== */

/* Blocks of one size tend to die together, and can merge only if they lie together. So when a size
 * keeps coming between larger ones at the top, a stretch is set aside for it, one block longer each
 * time. Allocates a block from that reserve, or returns NONE if the heap cannot grow.
 *     | a | BBB | a | BBB | a | BBB |   becomes   | a | a | a | BBB | BBB | BBB | */
static OUT_OF_LINE offset_t from_reserve(size_t size)
{
    if (size != reserve_size) {
        release_reserve();
        reserve_size = size;
        reserve_streak = 0;
    }
    if (reserve == NONE) {
        const size_t spares = max(++reserve_streak, RESERVE_STREAK) - RESERVE_STREAK;
        reserve = take_or_grow(NONE, (1 + min(spares, heap_end / RESERVE_DIVISOR / size)) * size);
        last_carved = size;
    }
    const offset_t block = reserve;
    reserve = block != NONE && size_of(block) > size ? split(block, size) : NONE;
    return block;
}

/* Fails a request. */
static void *out_of_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

/* When the heap cannot grow: reclaims everything, and takes any hole at all that holds the request,
 * without rounding it up to its class. */
static OUT_OF_LINE void *last_resort(size_t request)
{
    const size_t size = block_size_for(request);
    reclaim_everything();
    promote_fits(size);
    const offset_t block = take_or_grow(find_hole(size), size);
    return block != NONE ? address_of(block) : out_of_memory();
}

/* The rest of place, for a block that no hole fits. */
static INLINE void *place_without_hole(size_t size, size_t request)
{
    offset_t block = reclaim_before_growing(size) ? find_hole(size) : NONE;
    if (block != NONE) {
        take_hole(block, size);
    } else if (size < last_carved || (size == reserve_size && reserve != NONE)) {
        block = from_reserve(size);
    } else {
        last_carved = size;
        block = take_or_grow(NONE, size);
    }
    return block != NONE ? address_of(block) : last_resort(request);
}

/* Allocates a block of `size` bytes for a request, from the first of these that has it:
 *   1. a hole, by best fit;
 *   2. a hole that reclaiming makes, if the heap would otherwise grow;
 *   3. the reserve, if this size comes between larger ones;
 *   4. the top, growing the heap if it must;
 *   5. the last resort. */
static INLINE void *place(size_t size, size_t request)
{
    const offset_t hole = find_hole(size);
    return hole != NONE ? address_of(take_hole(hole, size)) : place_without_hole(size, request);
}

/* Whether a class holds enough blocks that their headers cost more than runs would: a part-filled
 * run, which costs more for larger slots, and a map that reaches the top. */
static INLINE bool deserves_runs(size_t cls)
{
    const size_t unmapped = heap_end / PAGE - min(heap_end / PAGE, page_count);
    return load(field(cls, DEMAND)) >=
           RUN_DEMAND + cls / CLASSES_PER_DEMAND + unmapped / PAGES_PER_DEMAND;
}

/* How long a class's next run should be: a share of what the class holds, then as many more pages
 * as make its slots nearly fill it. */
static INLINE size_t run_length(size_t cls)
{
    const size_t size = slot_size(cls);
    const size_t share = min(load(field(cls, DEMAND)) * size / RUN_DIVISOR, MAX_RUN);
    size_t length = max(round_down(share, PAGE), round_up(size, PAGE));
    while (length % size > length / TAIL_DIVISOR)
        length += PAGE;
    return length;
}

/* Makes a new run's slots the list of its class, which was empty. Where a slot starts a page, the
 * run can be divided at no cost into shorter ones, which are more likely to empty. */
static INLINE void list_slots(size_t cls, offset_t run, offset_t end)
{
    const size_t size = slot_size(cls);
    const size_t slots = (end - run) / size;
    const offset_t last = run + (slots - 1) * size;
    for (offset_t slot = run; slot < last; slot += size)
        set_word(slot, slot + size);
    set_word(last, NONE);
    for (offset_t slot = run; slot <= last; slot += RUN_SLOTS * size)
        if (slot % PAGE == 0)
            page_map[slot / PAGE] |= RUN_START;
    store(field(cls, HEAD), run);
    store(field(cls, DEMAND), load(field(cls, DEMAND)) + slots);
}

/* Gives a class a run: in the smallest hole that has room for one, even a short one, or else at the
 * top. Returns false if an ordinary block would do better, if the map had to grow first, or if the
 * heap cannot grow. */
static OUT_OF_LINE bool add_run(size_t cls)
{
    const size_t size = slot_size(cls);
    const size_t shortest = round_up(size, PAGE);
    release_pending();
    offset_t hole = find_run_hole(shortest);
    if (hole == NONE && size >= MIN_HOLE_FILLER && has_larger_hole(size + GRAIN))
        return false;
    const size_t length = run_length(cls);
    if (hole == NONE && reclaim_before_growing(first_page_in(top) + length + GRAIN - top))
        hole = find_run_hole(shortest);

    const offset_t space = hole != NONE ? hole : top;
    const offset_t run = first_page_in(space);
    const offset_t end = run + (hole != NONE ? min(length, run_room(hole)) : length);
    const size_t pages = end / PAGE;
    if (pages > page_count) {
        grow_tables(class_count, pages + pages / MAP_SPARE_DIVISOR + MAP_SPARE);
        return false; /* the tables may have taken the space; the next request will find another */
    }
    if (hole == NONE && !ensure_top(end + GRAIN - top))
        return false;
    take_pages(space, end);
    map_run(run, end, size / GRAIN);
    list_slots(cls, run, end);
    return true;
}

/* Serves a request whose class has an empty list: from a new run, or else with one block. */
static OUT_OF_LINE void *malloc_small(size_t request)
{
    const size_t cls = class_for(request);
    store(field(cls, SURPLUS), 0);
    if (deserves_runs(cls) && add_run(cls))
        return pop(cls);
    store(field(cls, DEMAND), load(field(cls, DEMAND)) + 1);
    return place(slot_size(cls) + GRAIN, request);
}

/* Serves a request that has no class, once the pending blocks have had their chance to merge. */
static OUT_OF_LINE void *malloc_large(size_t request)
{
    const size_t size = large_size_for(request);
    release_pending();
    add_classes_if_due(size);
    return place(size, request);
}

/* ========================================= Resizing =========================================== */

/* The size to give a block that needs to grow. One that keeps growing in small steps gets slack,
 * so that the bytes copied stay in proportion to the bytes gained. */
static INLINE size_t with_slack(offset_t block, size_t need)
{
    const bool creeping = (header(block) & GROWN) && need - need / SLACK_DIVISOR < size_of(block);
    return creeping ? round_down(need + need / SLACK_DIVISOR, GRAIN) : need;
}

/* How far a block could slide down into the hole before it, or 0 if that is not worth the copy.
 * The last block leaves room for the blocks that would otherwise land behind it and pen it in. */
static INLINE size_t slide_distance(offset_t block)
{
    const size_t size = size_of(block);
    size_t distance = free_before(block);
    if (block + size == top)
        distance -= min(distance, 2 * min(last_carved, MAX_LEFT_BEHIND / 2));
    return distance > max(size / SLIDE_DIVISOR, MIN_SLIDE) ? distance : 0;
}

/* Moves a block's start and contents down into the hole before it. Its end stays.
 *     | hole      | block |  ->  | hole | block      | */
static offset_t slide(offset_t block, size_t distance)
{
    const size_t size = size_of(block);
    const size_t before = free_before(block);
    const offset_t moved = block - distance;
    bin_remove(block - before, before);
    memmove(address_of(moved), address_of(block), size - WORD);
    set_header(moved, (size + distance) | (distance < before ? PREV_FREE : 0));
    if (distance < before)
        make_hole(block - before, before - distance);
    return moved;
}

/* Grows a block into the free space around it, and returns where it now is. Returns NONE, with the
 * block untouched, if that is too little.
 *
 * A block that has grown before slides down even when it need not. That passes the hole on to the
 * next block, so when many grow at once each finds room beside it, and holes drift upward. */
static OUT_OF_LINE offset_t grow_in_place(offset_t block, size_t need)
{
    const size_t have = size_of(block);
    if (need > have && block + have == top)
        reclaim_before_growing(need - have);
    else if (need > have)
        release_pending();

    const bool last = block + have == top;
    const size_t room = have + free_at(block + have);
    const bool slides = room < need || ((header(block) & GROWN) && !last);
    const size_t distance = slides ? slide_distance(block) : 0;
    if (distance + room < need && !(last && ensure_top(need - have - distance)))
        return NONE;

    const size_t size = last ? need : min(with_slack(block, need), distance + room);
    if (distance != 0)
        block = slide(block, distance);
    set_extent(block, size);
    set_header(block, header(block) | GROWN);
    return block;
}

/* ======================================== Interface =========================================== */

/* Starts a young heap. Nothing is assumed about the bytes that mem_sbrk returns. */
int mm_init(void)
{
    char *const start = mem_sbrk(FIRST_BLOCK);
    if ((intptr_t)start == -1)
        return -1;
    heap = start;
    top = heap_end = FIRST_BLOCK;
    bins = WORD;
    set_word(bin_head(0), NONE);
    bin_mask = dirty_mask = 0;
    last_bin = class_count = page_count = young_blocks = swept_at = searched_at = 0;
    pending = reserve = NONE;
    last_carved = reserve_size = reserve_streak = 0;
    return 0;
}

/* Allocates at least `size` bytes, even for 0. The fast paths reuse the newest freed block: of the
 * request's class or, if it has none, the newest pending block if that fits exactly. */
void *mm_malloc(size_t size)
{
    const size_t cls = class_for(size);
    if (LIKELY(cls < class_count))
        return load(field(cls, HEAD)) != NONE ? pop(cls) : malloc_small(size);
    if (size > MAX_REQUEST)
        return out_of_memory();
    const offset_t block = pending;
    if (block == NONE || size_of(block) != large_size_for(size))
        return malloc_large(size);
    pending = word(block);
    return address_of(block);
}

/* Frees a block or slot by putting it on a list. The map gives a slot's class, and the header a
 * block's. */
void mm_free(void *ptr)
{
    if (ptr == NULL)
        return;
    const offset_t block = offset_of(ptr);
    const size_t entry = map_entry(block);
    if (entry != 0) {
        push(class_of_slot(entry), block);
    } else if (class_of_block(block) < class_count) {
        push(class_of_block(block), block);
    } else {
        set_word(block, pending);
        pending = block;
    }
}

/* How many bytes of a live block or slot may be used. */
size_t mm_usable_size(const void *ptr)
{
    if (ptr == NULL)
        return 0;
    const size_t entry = map_entry(offset_of(ptr));
    return entry != 0 ? slot_size(class_of_slot(entry)) : size_of(offset_of(ptr)) - WORD;
}

/* Allocates `count` zeroed elements of `size` bytes. */
void *mm_calloc(size_t count, size_t size)
{
    if (size != 0 && count > MAX_REQUEST / size)
        return out_of_memory();
    void *const ptr = mm_malloc(count * size);
    return ptr != NULL ? memset(ptr, 0, count * size) : NULL;
}

/* Moves a block or slot to a new one of `wanted` bytes, or at least of `size`. It keeps
 * last_carved as it was, since slide_distance needs the size of other blocks, not this one. */
static OUT_OF_LINE void *relocate(void *ptr, size_t size, size_t wanted)
{
    const size_t carved = last_carved;
    void *moved = mm_malloc(wanted);
    if (moved == NULL && wanted > size)
        moved = mm_malloc(size);
    last_carved = carved;
    if (moved == NULL)
        return NULL;

    memcpy(moved, ptr, min(size, mm_usable_size(ptr)));
    if (map_entry(offset_of(moved)) == 0)
        set_header(offset_of(moved), header(offset_of(moved)) | GROWN);
    mm_free(ptr);
    release_pending(); /* so that its neighbours can grow into the hole */
    return moved;
}

/* Resizes a slot. It cannot be cut, so it moves to grow, and also to shrink by half if it can. */
static OUT_OF_LINE void *resize_slot(void *ptr, size_t size)
{
    const size_t have = mm_usable_size(ptr);
    if (size <= have && 2 * round_up(size, GRAIN) > have)
        return ptr;
    void *const moved = relocate(ptr, size, size);
    return moved == NULL && size <= have ? ptr : moved;
}

/* Resizes a block with a header: in place if it can, and else by moving it. */
static OUT_OF_LINE void *resize_block(offset_t block, size_t size)
{
    const size_t need = block_size_for(size);
    const size_t have = size_of(block);
    if (need <= have && (!(header(block) & GROWN) || need < have - have / SLACK_DIVISOR)) {
        /* A scrap left in place would split the space that it frees, perhaps for good. */
        const size_t cls = class_for(size);
        if (need <= have / SCRAP_DIVISOR && cls < class_count && load(field(cls, HEAD)) != NONE)
            return relocate(address_of(block), size, size);
        set_extent(block, need);
        return address_of(block);
    }
    offset_t grown = grow_in_place(block, need);
    if (grown != NONE)
        return address_of(grown);
    void *const moved = relocate(address_of(block), size, with_slack(block, need) - WORD);
    if (moved != NULL)
        return moved;
    grown = grow_in_place(block, need); /* the failed malloc may have made holes next to it */
    return grown != NONE ? address_of(grown) : out_of_memory();
}

/* Resizes a block or slot. The fast paths are for a buffer that keeps growing: into its slack, or
 * into the top. */
void *mm_realloc(void *ptr, size_t size)
{
    if (ptr == NULL)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(ptr);
        return NULL;
    }
    if (size > MAX_REQUEST)
        return out_of_memory();
    const offset_t block = offset_of(ptr);
    if (map_entry(block) != 0)
        return resize_slot(ptr, size);

    const size_t need = block_size_for(size);
    const size_t have = size_of(block);
    if ((header(block) & GROWN) && (!(header(block) & PREV_FREE) || slide_distance(block) == 0)) {
        if (need <= have && need >= have - have / SLACK_DIVISOR)
            return ptr;
        if (need > have && block + have == top && !reclaim_is_due(need - have) &&
            ensure_top(need - have)) {
            top = block + need;
            set_size(block, need);
            return ptr;
        }
    }
    return resize_block(block, size);
}

/* ========================================= Checker ============================================ */

/* The checker trusts nothing in the heap. It first walks the blocks in address order, testing each
 * size before it steps by it. Then it holds every list against that walk, testing each link before
 * it follows it. It stops at the first fault, and writes nothing to the heap. */

enum { LANDMARKS = 4096 };

typedef struct {
    bool print;   /* describe everything on the way, for mm_dump */
    size_t holes; /* those that the walk met, less those found in bins */
    /* landmarks[i] is the first block or run at or after i * spacing. From there a short walk tells
     * whether an offset really is a block. */
    size_t spacing;
    size_t landmark_count;
    uint32_t landmarks[LANDMARKS];
} survey_t;

/* Returns whether an invariant holds, and prints the fault if it does not. */
static bool expect(bool holds, offset_t offset, const char *fault)
{
    if (!holds)
        fprintf(stderr, "mm_check: heap offset %zu: %s\n", offset, fault);
    return holds;
}

/* The block or run that follows this one. */
static offset_t next_in_heap(offset_t block)
{
    if (map_entry(block) == 0)
        return block + size_of(block);
    const offset_t end = run_end(block);
    return map_entry(end) != 0 ? end : end + GRAIN;
}

/* Whether the walk met a block with a header at this offset. */
static bool is_block(const survey_t *survey, offset_t offset)
{
    if (offset >= top || offset / survey->spacing >= survey->landmark_count)
        return false;
    offset_t block = survey->landmarks[offset / survey->spacing];
    while (block < offset)
        block = next_in_heap(block);
    return block == offset && map_entry(offset) == 0;
}

/* Checks that the map claims none of the pages that start in a stretch of the heap. */
static bool check_unmapped(offset_t from, offset_t to)
{
    for (size_t page = from / PAGE + (from % PAGE != 0); page < page_count; page++) {
        if (page > (to - 1) / PAGE)
            break;
        if (!expect(page_map[page] == 0, page * PAGE, "the map has a run where there is none"))
            return false;
    }
    return true;
}

/* Checks a run: its place, its fence, and its entries in the map. */
static bool check_run(const survey_t *survey, offset_t run)
{
    const size_t entry = map_entry(run);
    if (!expect(run % PAGE == 0 && entry & RUN_START, run, "run has no start in the map") ||
        !expect(class_of_slot(entry) < class_count, run, "run has an unknown class") ||
        !expect(map_entry(run - PAGE) != 0 || (header(run) & ~(size_t)PREV_FREE) == 0, run,
                "run's fence is damaged"))
        return false;
    const offset_t end = run_end(run);
    const size_t size = slot_size(class_of_slot(entry));
    for (offset_t page = run + PAGE; page < end; page += PAGE)
        if (!expect(map_entry(page) == (entry & TAG), page, "run's pages differ in class"))
            return false;
    if (survey->print)
        fprintf(stderr, "%10zu %10zu  run of %zu-byte slots\n", run, end - run, size);
    return expect(end < top && end - run >= size, run, "run has an impossible length");
}

/* Checks a hole: that it is merged, that its footer agrees, and that something links to it. */
static bool check_hole(survey_t *survey, offset_t hole)
{
    const size_t size = size_of(hole);
    if (!expect(!(header(hole) & PREV_FREE) && hole + size != top, hole,
                "free block escaped coalescing") ||
        !expect(word(footer_before(hole + size)) == size, hole, "footer differs from header"))
        return false;
    if (size < MIN_BLOCK)
        return true;
    survey->holes++;
    return expect(word(hole) <= top - WORD && word(word(hole)) == hole, hole,
                  "free block is not linked into a list");
}

/* What a block is used for, as far as its header and the globals tell. */
static const char *describe(offset_t block)
{
    if (header(block) & FREE)
        return "free";
    if (block == bins)
        return "tables";
    return block == reserve ? "reserve" : "allocated";
}

/* Checks a block with a header. Since each starts where the last one ended, none can overlap. */
static bool check_block(survey_t *survey, offset_t block)
{
    const size_t size = size_of(block);
    const bool free = header(block) & FREE;
    if (survey->print)
        fprintf(stderr, "%10zu %10zu  %s\n", block, size, describe(block));
    return expect(size >= (free ? GRAIN : MIN_BLOCK), block, "block is too small") &&
           expect(size <= top - block, block, "block overlaps the top or leaves the heap") &&
           check_unmapped(block, block + size) && (!free || check_hole(survey, block));
}

/* Walks the heap, checking each block and run, and that each knows whether a hole precedes it. */
static bool check_walk(survey_t *survey)
{
    size_t prev_free = 0;
    for (offset_t block = FIRST_BLOCK; block < top; block = next_in_heap(block)) {
        const bool run = map_entry(block) != 0;
        if (!(run ? check_run(survey, block) : check_block(survey, block)))
            return false;
        const bool has_header = !run || map_entry(block - PAGE) == 0;
        if (has_header && !expect((header(block) & PREV_FREE) == prev_free, block,
                                  "PREV_FREE disagrees with the block before"))
            return false;
        prev_free = !run && header(block) & FREE ? PREV_FREE : 0;
        while (survey->landmark_count <= block / survey->spacing)
            survey->landmarks[survey->landmark_count++] = (uint32_t)block;
    }
    return check_unmapped(top, SIZE_MAX);
}

/* Checks a bin: its bit in the mask, and that it lists only holes of its sizes. It cannot loop,
 * because a second visit to a hole would contradict that hole's back link. */
static bool check_bin(survey_t *survey, size_t bin)
{
    offset_t link = bin_head(bin);
    if (!expect((word(link) != NONE) == ((bin_mask & bit(bin)) != 0), link,
                "bin disagrees with the bin mask"))
        return false;
    for (offset_t hole; (hole = word(link)) != NONE; link = next_link(hole)) {
        if (!expect(is_block(survey, hole), link, "bin's link does not point at a block") ||
            !expect(header(hole) & FREE, hole, "block in a bin is not marked free") ||
            !expect(size_of(hole) >= MIN_BLOCK && bin_of(size_of(hole)) == bin, hole,
                    "free block is in the wrong bin") ||
            !expect(word(hole) == link, hole, "free block's back link is wrong"))
            return false;
        if (survey->print)
            fprintf(stderr, "bin %zu: %zu\n", bin, hole);
        survey->holes--;
    }
    return true;
}

/* Checks that what `link` points at belongs on a class's list. One past the last class stands for
 * the pending list. */
static bool check_listed(const survey_t *survey, size_t cls, offset_t link, offset_t block)
{
    if (map_entry(block) != 0) {
        const offset_t run = run_start(block);
        const size_t size = slot_size(cls);
        return expect(class_of_slot(map_entry(block)) == cls, block, "slot is on the wrong list") &&
               expect((block - run) % size == 0 && size <= run_end(run) - block, link,
                      "quick link does not point at a slot");
    }
    return expect(is_block(survey, block), link, "quick link does not point at a block") &&
           expect(!(header(block) & FREE) && block != bins && block != reserve, block,
                  "block on a quick list has another use") &&
           expect(min(class_of_block(block), class_count) == cls, block,
                  "block is on the wrong quick list");
}

/* Checks a class's list and counters, or the pending list. A double free makes a list loop. To
 * notice, it remembers the 1st, 2nd, 4th, 8th ... block and watches for that one's return. */
static bool check_quick_list(const survey_t *survey, size_t cls)
{
    const bool is_pending = cls == class_count;
    const offset_t head = is_pending ? NONE : offset_of(field(cls, HEAD));
    offset_t link = head;
    offset_t remembered = NONE;
    size_t length = 0;
    for (offset_t block = is_pending ? pending : word(head); block != NONE; block = word(link)) {
        if (!check_listed(survey, cls, link, block) ||
            !expect(block != remembered, block, "quick list loops: was a block freed twice?"))
            return false;
        if (survey->print && is_pending)
            fprintf(stderr, "pending: %zu\n", block);
        else if (survey->print)
            fprintf(stderr, "quick list %zu: %zu\n", slot_size(cls), block);
        length++;
        if ((length & (length - 1)) == 0)
            remembered = block;
        link = block;
    }
    return is_pending || !has_surplus(cls) ||
           expect(load(field(cls, SURPLUS)) <= length && dirty_mask & bit(cls), head,
                  "class's counters disagree with its list");
}

/* Whether there is an allocated block of at least `size` bytes at this offset. */
static bool is_allocated(const survey_t *survey, offset_t block, size_t size)
{
    return is_block(survey, block) && !(header(block) & FREE) && size_of(block) >= size;
}

/* Checks everything: the heap's bounds, its blocks, the allocator's own blocks, and each list. */
static bool check_heap(bool print)
{
    survey_t survey = {.print = print, .spacing = max(top / LANDMARKS + 1, PAGE)};
    if (!expect(heap != NULL && heap == mem_heap_lo() && heap_end == mem_heapsize(), heap_end,
                "the heap is not the one that mm_init set up") ||
        !expect(top <= heap_end, top, "the top lies outside the heap") || !check_walk(&survey))
        return false;
    if (print)
        fprintf(stderr, "%10zu %10zu  top\n", top, free_at(top));

    const size_t tables = WORD + map_position(class_count) + page_count;
    if (!expect(class_count == 0 || is_allocated(&survey, bins, tables), bins,
                "the tables' block is damaged") ||
        !expect(reserve == NONE || (is_allocated(&survey, reserve, reserve_size) &&
                                    size_of(reserve) % reserve_size == 0),
                reserve, "the reserve's block is damaged"))
        return false;
    for (size_t bin = 0; bin <= last_bin; bin++)
        if (!check_bin(&survey, bin))
            return false;
    for (size_t cls = 0; cls <= class_count; cls++)
        if (!check_quick_list(&survey, cls))
            return false;
    return expect(survey.holes == 0, bins, "some free blocks cannot be reached from a bin");
}

/* Returns nonzero exactly when the heap is consistent, and otherwise prints the first fault. */
int mm_check(void)
{
    return check_heap(false);
}

/* Prints every block and list, as far as the first fault. */
void mm_dump(void)
{
    fprintf(stderr, "%10s %10s\n", "offset", "size");
    check_heap(true);
}
