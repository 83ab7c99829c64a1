/*
 * mm.c: a segregated explicit free-list allocator that is both tight and fast.
 *
 * It is the textbook's segregated fit (examples/segregated.c) with two additions. free only puts a
 * block on a list, and coalescing waits until it can save memory. And small blocks of one size are
 * packed together without headers.
 *
 * BLOCKS. The heap is a row of blocks and then the wilderness, which is space not yet handed out.
 * A block is named by the heap offset of its payload. Its size counts its header. Links are offsets
 * too, so the layout is the same in 32- and 64-bit builds.
 *
 *     allocated   | size, flags | payload ......................................... |
 *     free        | size, FREE  | back link | next link | .................. | size |
 *
 * Only a free block has a footer. The block after it has PREV_FREE set, and so knows to look there.
 * No free block touches another, or the wilderness: they are coalesced.
 *
 * BINS, the book's size classes. Each free block with room for links is on one of 64 doubly linked
 * lists, by size. malloc takes the best fit that a short search finds, and splits it.
 *
 * QUICK LISTS. free pushes a block on the singly linked list for its size, its class, and malloc
 * pops it from there. Large blocks share the last list. A listed block still counts as allocated,
 * until a flush frees it for real.
 *
 * RUNS. A header adds a third to a 24-byte object. So a small class that is in demand gets runs:
 * allocated blocks that fill one page of the heap, and are cut into equal slots. The page map has a
 * byte for each page, which tells free whether a pointer is a slot, and of what class.
 *
 *     heap       ... block | header | slot | slot | slot | slot | notes | header | block ...
 *     page map        0             |              the slots' class              |    0
 *
 * Slots and blocks of a class share its quick list. A flush returns each slot to its run, and a run
 * that has thinned out dissolves into ordinary blocks.
 *
 * TABLES. The lab allows no global arrays, so the lists' heads and the map live in a block of the
 * heap. A young heap, of a few blocks, would not repay it: it has one bin and one quick list.
 *
 * Each section uses only those above it, except that resizing calls mm_malloc and mm_free. To begin
 * with, read as far as "Quick lists", and then mm_free, mm_malloc, malloc_small and allocate. In
 * the helpers, a `request` is a payload's bytes and a `size` a block's. There is no lock.
 */
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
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

/* What a helper relies on its caller for. -DMM_DEBUG checks it. */
#ifdef MM_DEBUG
#define REQUIRE(condition) assert(condition)
#else
#define REQUIRE(condition) ((void)0)
#endif

/* ========================================= Layout ============================================= */

#ifndef MM_ALIGNMENT
#define MM_ALIGNMENT 8
#endif

/* A part-used run wastes more the longer it is, but long runs keep a program's objects close
 * together. The default suits heaps of up to a few megabytes. */
#ifndef MM_RUN_BYTES
#define MM_RUN_BYTES 512
#endif

/* A header, a footer or a link. */
#if MM_ALIGNMENT == 16
typedef uint64_t word_t;
#else
typedef uint32_t word_t;
#endif

/* A place in the heap, in bytes from its start. It fits in a word. */
typedef size_t offset_t;

/* Sizes are in bytes. */
enum {
    NONE = 0,                 /* the offset of no block */
    WORD = sizeof(word_t),    /* half of a grain */
    GRAIN = MM_ALIGNMENT,     /* the step between sizes */
    MIN_BLOCK = 4 * WORD,     /* a header, two links and a footer */
    FIRST_BLOCK = 4 * WORD,   /* after a scratch word, a young heap's two lists, and its header */
    LISTS = 64,               /* bins, one for each bit of a mask; and as many quick lists */
    RUN_BYTES = MM_RUN_BYTES, /* a run's slots */
    MAX_SLOT = RUN_BYTES / 4, /* for larger blocks, a header costs no more than a run does */
    PAGE = RUN_BYTES + GRAIN, /* a run's slots, its notes, and the next header */
    RUN_CLASSES = MAX_SLOT / GRAIN + 1,
};

/* A header's low bits, which a size leaves clear. GROWN marks a large block that realloc has
 * enlarged. */
enum { FREE = 1, PREV_FREE = 2, GROWN = 4, FLAGS = GRAIN - 1 };

/* The tables: pairs of words, and then the page map.
 *     | bin, quick list | ... LISTS times | runs, demand | ... RUN_CLASSES times | page map | */
enum { RUN_TABLE = LISTS * GRAIN, PAGE_MAP = RUN_TABLE + RUN_CLASSES * GRAIN };

/* An offset must fit in a word, and the sum of two requests must not overflow. */
static const size_t MAX_HEAP_END = (size_t)(word_t)-1;
static const size_t MAX_REQUEST = (size_t)(word_t)-1 / 2 - MIN_BLOCK;

_Static_assert(GRAIN == 2 * WORD, "MM_ALIGNMENT must be 8 or 16");
_Static_assert((FREE | PREV_FREE | GROWN) <= FLAGS, "a size must leave room for the flags");
_Static_assert(RUN_BYTES % GRAIN == 0 && RUN_BYTES / GRAIN <= UINT8_MAX, "a note is a byte");
_Static_assert(RUN_CLASSES < LISTS, "each class of slots needs a quick list");

static char *heap;          /* offset 0 */
static offset_t wilderness; /* where the next block at the end would have its payload */
static offset_t heap_end;   /* the heap's size */

static char *tables;      /* a block's payload; in a young heap, the two words before the blocks */
static size_t last_list;  /* LISTS - 1; in a young heap, 0 */
static size_t page_count; /* the map's length. No run lies beyond it */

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

/* The index of the lowest set bit. */
static INLINE size_t lowest_bit(uint64_t mask)
{
    REQUIRE(mask != 0);
    return (unsigned)__builtin_ctzll(mask);
}

/* The index of the highest set bit. */
static INLINE size_t highest_bit(uint64_t mask)
{
    REQUIRE(mask != 0);
    return 63 ^ (unsigned)__builtin_clzll(mask);
}

/* ====================================== Boundary tags ========================================= */

/* Reads a word. The same bytes hold users' data at other times, so a cast would break C's aliasing
 * rules. memcpy does not, and compiles to one instruction. */
static INLINE size_t load(const char *address)
{
    word_t value;
    memcpy(&value, address, sizeof value);
    return (size_t)value;
}

/* Writes a word, likewise. */
static INLINE void store(char *address, size_t value)
{
    const word_t narrow = (word_t)value;
    memcpy(address, &narrow, sizeof narrow);
}

/* The address of an offset. */
static INLINE char *address_of(offset_t offset)
{
    return heap + offset;
}

/* The offset of an address. NULL's is past the heap's end. */
static INLINE offset_t offset_of(const void *address)
{
    return (uintptr_t)address - (uintptr_t)heap;
}

/* The word at an offset. */
static INLINE size_t word(offset_t offset)
{
    return load(address_of(offset));
}

/* Sets the word at an offset. */
static INLINE void set_word(offset_t offset, size_t value)
{
    REQUIRE(offset <= heap_end - WORD);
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

/* Where a free block that ends at this block has its footer. */
static INLINE offset_t footer_before(offset_t block)
{
    return block - GRAIN;
}

/* The size of the free block just before a block, or 0. */
static INLINE size_t free_before(offset_t block)
{
    return header(block) & PREV_FREE ? word(footer_before(block)) : 0;
}

/* The free bytes that start at a block: the wilderness's, a free block's, or 0. */
static INLINE size_t free_at(offset_t block)
{
    if (block == wilderness)
        return heap_end - wilderness;
    return header(block) & FREE ? size_of(block) : 0;
}

/* The smallest block that holds a request. */
static INLINE size_t block_size_for(size_t request)
{
    return max(round_up(request + WORD, GRAIN), MIN_BLOCK);
}

/* =================================== Doubly linked lists ====================================== */

/* A node's first word is its back link: the offset of the word that points at it, which is the
 * list's head or another node's next link. NONE's first word is the heap's scratch word. So neither
 * end of a list is a special case. */

/* Where a node keeps its next link. */
static INLINE offset_t next_link(offset_t node)
{
    return node + WORD;
}

/* Puts a node at the front of a list. */
static INLINE void list_insert(offset_t head, offset_t node)
{
    const offset_t next = word(head);
    set_word(node, head);
    set_word(next, next_link(node));
    set_word(next_link(node), next);
    set_word(head, node);
}

/* Takes a node off its list. */
static INLINE void list_remove(offset_t node)
{
    const offset_t back = word(node);
    const offset_t next = word(next_link(node));
    REQUIRE(word(back) == node);
    set_word(back, next);
    set_word(next, back);
}

/* ========================================== Bins ============================================== */

enum {
    FIT_TRIES = 8,     /* the most blocks compared in a bin; more barely improves the fit */
    SEARCH_CREDIT = 8, /* blocks that each failed search earns towards one of a whole bin */
};

static uint64_t bin_mask;       /* a bit for each bin that is not empty */
static size_t binned_bytes;     /* the total size of the blocks in bins */
static ptrdiff_t search_credit; /* blocks that search_whole_bin may yet visit; may be negative */

/* Where a bin keeps its first block. */
static INLINE offset_t bin_head(size_t bin)
{
    return offset_of(tables) + bin * GRAIN;
}

/* The bin for a size: one for each size below 8 grains, then four to each doubling. The highest set
 * bit picks the doubling, and the two bits after it pick the quarter: 16 to 19 grains share a bin.
 */
static INLINE size_t bin_of(size_t size)
{
    const size_t grains = size / GRAIN;
    const size_t shift = highest_bit(grains | 4) - 2;
    return min(4 * shift + (grains >> shift) - MIN_BLOCK / GRAIN, last_list);
}

/* Puts a free block at the front of its bin. A block of one grain has no room for links, and waits
 * unlisted until a neighbour is freed. */
static INLINE void bin_insert(offset_t block, size_t size)
{
    if (size < MIN_BLOCK)
        return;
    const size_t bin = bin_of(size);
    list_insert(bin_head(bin), block);
    bin_mask |= bit(bin);
    binned_bytes += size;
}

/* Takes a free block out of its bin. */
static INLINE void bin_remove(offset_t block, size_t size)
{
    REQUIRE(header(block) == (size | FREE));
    if (size < MIN_BLOCK)
        return;
    /* The bin becomes empty if the back link is its head and nothing follows. A branch here could
     * not be predicted. When it is no head, `bin` is junk, and the % only keeps the shift legal. */
    const size_t bin = (word(block) - bin_head(0)) / GRAIN;
    const bool only = (bin <= last_list) & (word(next_link(block)) == NONE);
    list_remove(block);
    bin_mask &= ~((uint64_t)only << bin % LISTS);
    binned_bytes -= size;
}

/* The smallest block of at least `size` bytes among a bin's first few, or NONE. A larger size has
 * more to lose, and so gets more tries. */
static INLINE offset_t best_in_bin(size_t bin, size_t size)
{
    REQUIRE(bin_mask & bit(bin));
    size_t tries = min(1 + size / GRAIN / LISTS, FIT_TRIES);
    offset_t best = NONE;
    size_t best_size = SIZE_MAX;
    offset_t block = word(bin_head(bin));
    do {
        if (size_of(block) >= size && size_of(block) < best_size) {
            best = block;
            best_size = size_of(block);
        }
        block = word(next_link(block));
    } while (block != NONE && best_size != size && --tries > 0);
    return best;
}

/* A free block of at least `size` bytes, or NONE: the best that its own bin shows, or else the
 * first of the next bin that has any. The mask finds that bin in one step. */
static INLINE offset_t find_fit(size_t size)
{
    const size_t own = bin_of(size);
    const uint64_t ahead = bin_mask >> own;
    const offset_t fit = ahead & 1 ? best_in_bin(own, size) : NONE;
    if (fit != NONE || ahead <= 1)
        return fit;
    return word(bin_head(own + 1 + lowest_bit(ahead >> 1)));
}

/* After find_fit has failed, looks for fits that smaller blocks hide, and moves them to the front.
 * The credit keeps the average cost flat, however long the bin is. Returns a fit, or NONE. */
static INLINE offset_t search_whole_bin(size_t size)
{
    offset_t fit = NONE;
    search_credit = (search_credit < 0 ? search_credit : 0) + SEARCH_CREDIT;
    if (search_credit <= 0)
        return NONE;
    const offset_t head = bin_head(bin_of(size));
    for (offset_t block = word(head), next; block != NONE; block = next, search_credit--) {
        next = word(next_link(block));
        if (size_of(block) >= size) {
            list_remove(block);
            list_insert(head, block);
            fit = block;
        }
    }
    return fit;
}

/* ================================= Splitting and coalescing =================================== */

/* The heap grows by at least this share of itself, which saves calls and which the peak may leave
 * unused. Here and below, a SHARE of 8 means an eighth. */
enum { GROWTH_SHARE = 1024 };

/* Writes a free block's header and footer, and lists it. The caller sees to its neighbours. */
static INLINE void make_free(offset_t block, size_t size)
{
    set_header(block, size | FREE);
    set_word(footer_before(block + size), size);
    bin_insert(block, size);
}

/* Really frees an allocated block, joining it to what is free on either side.
 *     | free | block | free |  ->  | free |        | free | block | wilderness  ->  | wilderness */
static INLINE void coalesce(offset_t block)
{
    REQUIRE(block < wilderness && !(header(block) & FREE));
    offset_t next = block + size_of(block);
    if (header(block) & PREV_FREE) {
        const size_t before = word(footer_before(block));
        block -= before;
        bin_remove(block, before);
    }
    if (next == wilderness) {
        wilderness = block;
        return;
    }
    if (header(next) & FREE) {
        const size_t after = size_of(next);
        bin_remove(next, after);
        next += after;
    } else {
        set_header(next, header(next) | PREV_FREE);
    }
    make_free(block, next - block);
}

/* Allocates the first `size` bytes of a free block.
 *     | free         |  ->  | block | free | */
static INLINE offset_t place(offset_t block, size_t size)
{
    const size_t have = size_of(block);
    REQUIRE(size <= have);
    bin_remove(block, have);
    if (have > size)
        make_free(block + size, have - size);
    else
        set_header(block + size, header(block + size) & ~(size_t)PREV_FREE);
    set_header(block, size);
    return block;
}

/* Cuts an allocated block in two after `size` bytes, and returns the second, also allocated. */
static INLINE offset_t split(offset_t block, size_t size)
{
    REQUIRE(0 < size && size < size_of(block));
    set_header(block + size, size_of(block) - size);
    set_header(block, size | (header(block) & PREV_FREE));
    return block + size;
}

/* Frees what an allocated block has before `start`, and returns the block that starts there. */
static INLINE offset_t trim_front(offset_t block, offset_t start)
{
    if (start > block) {
        split(block, start - block);
        coalesce(block);
    }
    return start;
}

/* Frees what an allocated block has beyond `size` bytes. */
static INLINE void trim_back(offset_t block, size_t size)
{
    if (size < size_of(block))
        coalesce(split(block, size));
}

/* Grows the heap by this much, in pieces that fit mem_sbrk's int, or returns false. */
static INLINE bool extend_heap(size_t bytes)
{
    if (bytes > MAX_HEAP_END - heap_end)
        return false;
    for (size_t piece; bytes > 0; bytes -= piece) {
        piece = min(bytes, round_down(INT_MAX, GRAIN));
        if ((intptr_t)mem_sbrk((int)piece) == -1)
            return false;
        heap_end += piece;
    }
    return true;
}

/* Allocates a block from the wilderness, or returns NONE if the heap cannot grow enough. It grows
 * by the usual step or, if that is too little or is refused, by just the shortfall. */
static INLINE offset_t carve(size_t size)
{
    if (size > free_at(wilderness)) {
        const size_t shortfall = size - free_at(wilderness);
        const size_t step = round_down(heap_end / GROWTH_SHARE, GRAIN);
        if (!(step > shortfall && extend_heap(step)) && !extend_heap(shortfall))
            return NONE;
    }
    set_header(wilderness, size);
    wilderness += size;
    return wilderness - size;
}

/* ======================================= Quick lists ========================================== */

/* Class c holds slots of c grains, and blocks of c + 1 grains with their headers. Every class from
 * last_list up shares that list. A listed block or slot links to the next in its first word. */

/* The address of a quick list's head. */
static INLINE char *quick_head(size_t list)
{
    return tables + list * GRAIN + WORD;
}

/* The class that serves a request. Up to one class past the slots, it is rounded up to grains;
 * above that, it may use a block's last word too. Size 0, and sizes that wrap around, give class 0.
 */
static INLINE size_t class_for(size_t request)
{
    return (request + (request <= MAX_SLOT + GRAIN ? GRAIN - 1 : WORD - 1)) / GRAIN;
}

/* The size of a class's blocks. */
static INLINE size_t class_block_size(size_t cls)
{
    return (cls + 1) * GRAIN;
}

/* The class of a block. */
static INLINE size_t class_of_block(offset_t block)
{
    return header(block) / GRAIN - 1;
}

/* Puts a block or slot on a quick list. */
static INLINE void push(size_t list, void *payload)
{
    store(payload, load(quick_head(list)));
    store(quick_head(list), offset_of(payload));
}

/* Takes the newest block or slot off a quick list. */
static INLINE void *pop(size_t list)
{
    REQUIRE(load(quick_head(list)) != NONE);
    char *const payload = address_of(load(quick_head(list)));
    store(quick_head(list), load(payload));
    return payload;
}

/* Coalesces the blocks on the last list. Large blocks are too costly to keep waiting. */
static INLINE void flush_large(void)
{
    while (load(quick_head(last_list)) != NONE)
        coalesce(offset_of(pop(last_list)));
}

/* ========================================== Runs ============================================== */

/* A run's slots go on their class's quick list, so malloc and free never look at the run. Slots
 * that a flush returns wait in a chain, linked as on a quick list. The chain's last slot, the
 * anchor, holds instead the run's links in its class's doubly linked list of such runs.
 *
 * The run's notes are these bytes, after its slots. A slot is noted by its grain within the run. */
typedef enum {
    RETURNED, /* how many slots the chain has. If none, the others mean nothing */
    CHAIN,    /* its first slot */
    ANCHOR,   /* its last */
    EXAMINED, /* whether dissolve_runs has seen the run since it last had a slot returned */
} note_t;

_Static_assert((int)EXAMINED < WORD, "the notes must fit before the next header");

static bool unexamined_runs; /* whether a slot has been returned since dissolve_runs last ran */

/* The class of the slots in this offset's page, or 0 if the page is no run. */
static INLINE size_t class_of_page(offset_t offset)
{
    return offset / PAGE < page_count ? (uint8_t)tables[PAGE_MAP + offset / PAGE] : 0;
}

/* Records that a page is a run of this class or, with 0, that it no longer is. */
static INLINE void map_page(offset_t run, size_t cls)
{
    REQUIRE(run % PAGE == 0 && run / PAGE < page_count);
    tables[PAGE_MAP + run / PAGE] = (char)cls;
}

/* Where a class keeps the anchor of its first run with returned slots. */
static INLINE offset_t runs_head(size_t cls)
{
    return offset_of(tables) + RUN_TABLE + cls * GRAIN;
}

/* Where a class counts its demand: the blocks and runs that it has been given. */
static INLINE char *demand(size_t cls)
{
    return tables + RUN_TABLE + cls * GRAIN + WORD;
}

/* The address of one of a run's notes. */
static INLINE uint8_t *note(offset_t run, note_t which)
{
    return (uint8_t *)address_of(run + RUN_BYTES) + which;
}

/* The slot that a note names. */
static INLINE offset_t noted_slot(offset_t run, note_t which)
{
    return run + (size_t)*note(run, which) * GRAIN;
}

/* Makes a note name a slot. */
static INLINE void note_slot(offset_t run, note_t which, offset_t slot)
{
    *note(run, which) = (uint8_t)((slot - run) / GRAIN);
}

/* Makes a run of an allocated block that fills a page. Its slots go on the class's quick list. */
static INLINE void start_run(offset_t run, size_t cls)
{
    REQUIRE(size_of(run) == PAGE);
    const size_t size = cls * GRAIN;
    offset_t slot = run;
    for (; slot + 2 * size <= run + RUN_BYTES; slot += size)
        set_word(slot, slot + size);
    set_word(slot, load(quick_head(cls)));
    store(quick_head(cls), run);
    *note(run, RETURNED) = 0;
    map_page(run, cls);
}

/* Makes the chain of a class's first run its quick list, and takes a slot from it. */
static INLINE void *reuse_run(size_t cls)
{
    const offset_t anchor = word(runs_head(cls));
    const offset_t run = round_down(anchor, PAGE);
    REQUIRE(anchor != NONE && load(quick_head(cls)) == NONE);
    list_remove(anchor);
    set_word(anchor, NONE);
    store(quick_head(cls), noted_slot(run, CHAIN));
    *note(run, RETURNED) = 0;
    return pop(cls);
}

/* Returns a listed slot to its run, with those that follow it on the list and lie in the same run.
 * The run goes to the front of its class's list or, if it is now empty, is freed. Gives back the
 * rest of the quick list. */
static INLINE offset_t return_slots(offset_t first, size_t cls)
{
    const offset_t run = round_down(first, PAGE);
    size_t count = *note(run, RETURNED) + 1U;
    offset_t last = first;
    for (; word(last) - run < PAGE; last = word(last))
        count++;
    const offset_t rest = word(last);

    if (*note(run, RETURNED) == 0) {
        note_slot(run, ANCHOR, last);
    } else {
        set_word(last, noted_slot(run, CHAIN));
        list_remove(noted_slot(run, ANCHOR));
    }
    if ((count + 1) * cls * GRAIN > RUN_BYTES) {
        map_page(run, 0);
        coalesce(run);
        return rest;
    }
    list_insert(runs_head(cls), noted_slot(run, ANCHOR));
    note_slot(run, CHAIN, first);
    *note(run, RETURNED) = (uint8_t)count;
    *note(run, EXAMINED) = false;
    unexamined_runs = true;
    return rest;
}

/* If no two of a run's slots in use touch, gives each a header from the returned slot before it,
 * and frees the rest. The payloads stay where they are, as ordinary blocks of the same class.
 *     | header | used | returned | returned | used | ...  ->  | block | free | block | ... */
static INLINE void try_to_dissolve(offset_t run, size_t cls)
{
    const size_t size = cls * GRAIN;
    bool returned[RUN_BYTES / GRAIN] = {false}; /* by a slot's first grain */
    offset_t slot = noted_slot(run, CHAIN);
    for (size_t left = *note(run, RETURNED); left > 0; left--, slot = word(slot))
        returned[(slot - run) / GRAIN] = true;
    for (size_t at = size; at + size <= RUN_BYTES; at += size)
        if (!returned[at / GRAIN] && !returned[at / GRAIN - cls])
            return;

    list_remove(noted_slot(run, ANCHOR));
    map_page(run, 0);
    offset_t rest = run;
    for (size_t at = 0; at + size <= RUN_BYTES; at += size) {
        if (returned[at / GRAIN])
            continue;
        if (size_of(trim_front(rest, run + at)) == class_block_size(cls))
            return;
        rest = split(run + at, class_block_size(cls));
    }
    coalesce(rest);
}

/* Lets other sizes use the runs that have thinned out. Only those that have had slots returned
 * since last time can have changed, and they are at the front. The very first is spared, because
 * its class would only make another. */
static OUT_OF_LINE void dissolve_runs(void)
{
    unexamined_runs = false;
    for (size_t cls = 1; cls < RUN_CLASSES; cls++) {
        const offset_t spared = word(runs_head(cls));
        for (offset_t anchor = spared != NONE ? word(next_link(spared)) : NONE; anchor != NONE;) {
            const offset_t run = round_down(anchor, PAGE);
            if (*note(run, EXAMINED))
                break;
            *note(run, EXAMINED) = true;
            anchor = word(next_link(anchor));
            try_to_dissolve(run, cls);
        }
    }
}

/* ========================================== Tables ============================================ */

enum {
    YOUNG_BLOCKS = 16, /* a heap with this many blocks gets tables */
    TABLES_SHARE = 4,  /* of the tables: room for the map to grow, so that they seldom move */
};

/* Moves the tables into an allocated block, and gives the map all the rest of it. */
static OUT_OF_LINE void move_tables(offset_t block)
{
    const offset_t old = offset_of(tables);
    REQUIRE(size_of(block) - WORD >= PAGE_MAP + page_count && load(quick_head(last_list)) == NONE);
    tables = memset(address_of(block), 0, size_of(block) - WORD);
    if (last_list == 0) { /* sort the one bin's blocks into the new bins */
        last_list = LISTS - 1;
        bin_mask = binned_bytes = 0;
        for (offset_t node = word(old), next; node != NONE; node = next) {
            next = word(next_link(node));
            bin_insert(node, size_of(node));
        }
    } else { /* each doubly linked list's first node must link back to the new head */
        memcpy(tables, address_of(old), PAGE_MAP + page_count);
        for (offset_t head = block; head < block + PAGE_MAP; head += GRAIN)
            set_word(word(head), head);
        coalesce(old);
    }
    page_count = size_of(block) - WORD - PAGE_MAP;
}

/* Moves the tables to where the map has at least this many pages. Returns false if there is no
 * room, and the old tables then serve on. */
static OUT_OF_LINE bool grow_tables(size_t pages)
{
    const size_t size = block_size_for(PAGE_MAP + pages + (PAGE_MAP + pages) / TABLES_SHARE);
    const offset_t fit = find_fit(size);
    const offset_t block = fit != NONE ? place(fit, size) : carve(size);
    if (block != NONE)
        move_tables(block);
    return block != NONE;
}

/* Gives a young heap its tables, if it has come to have enough blocks. */
static INLINE void grow_up_if_due(void)
{
    size_t blocks = 0;
    for (offset_t at = FIRST_BLOCK; at < wilderness && blocks < YOUNG_BLOCKS; at += size_of(at))
        blocks++;
    if (blocks == YOUNG_BLOCKS)
        grow_tables(0);
}

/* Moves the tables to the start of the free block before them, if it holds them, so that they do
 * not divide the free space.     | free | tables | free |  ->  | tables | free | */
static INLINE void lower_tables(void)
{
    const offset_t block = offset_of(tables);
    if (last_list != 0 && free_before(block) >= size_of(block))
        move_tables(place(block - free_before(block), size_of(block)));
}

/* ========================================= Flushing =========================================== */

enum {
    FLUSH_SHARE = 128, /* of the heap: what must be at stake for a flush to be worth its time */
    FLUSH_BYTES = 512, /* the same, for a small heap */
    HUGE_SHARE = 16,   /* of the heap: growth that is worth a flush in any case */
};

static size_t freed_grains;  /* freed since the last flush; a large block counts as LISTS */
static uint64_t freed_lists; /* a bit for each class that has had a free since then */
static offset_t flushed_at;  /* the heap's size at the last flush */

/* Empties the quick lists in a mask: blocks are coalesced, and slots go back to their runs. */
static OUT_OF_LINE void flush(uint64_t lists)
{
    freed_lists = freed_grains = 0;
    flushed_at = heap_end;
    flush_large();
    for (lists &= bit(last_list) - 1; lists != 0; lists &= lists - 1) {
        const size_t cls = lowest_bit(lists);
        offset_t block = load(quick_head(cls));
        store(quick_head(cls), NONE);
        while (block != NONE) {
            offset_t next = word(block);
            if (class_of_page(block) != 0)
                next = return_slots(block, cls);
            else
                coalesce(block);
            block = next;
        }
    }
    lower_tables();
}

/* Whether a request is worth any effort to make room for. */
static INLINE bool is_huge(size_t size)
{
    return size > heap_end / HUGE_SHARE;
}

/* Whether to flush before the heap grows for `size` bytes. As a rule, enough must have been freed;
 * and once a flush has failed to prevent growth, the next waits until the heap has grown a little.
 * But a few listed blocks can divide much free space, so none waits through huge growth. */
static INLINE bool flush_is_due(size_t size)
{
    const size_t stake = heap_end / FLUSH_SHARE + FLUSH_BYTES;
    const size_t grown = heap_end - flushed_at;
    if (freed_grains * GRAIN >= stake && (grown == 0 || grown + size >= stake))
        return true;
    return is_huge(freed_grains != 0 ? grown + size : size);
}

/* ======================================== The reserve ========================================= */

/* Blocks of a like size tend to die together, and can coalesce only if they lie together. So runs,
 * and small blocks that come between large ones, get a stretch of new space to themselves. The peak
 * may leave it unused, so it is long only while the heap grows steadily.
 *     | a | BBB | a | BBB | a | BBB |   becomes   | a | a | a | BBB | BBB | BBB | */
enum {
    STRETCH_SHARE = 16, /* of the growth since the last flush: a new stretch */
    RESERVE_SHARE = 64, /* of the heap: the longest */
};

static offset_t reserve;   /* an allocated block that is what is left of the stretch, or NONE */
static size_t last_carved; /* the last size that came straight from the wilderness */

/* Frees what is left of the reserve. */
static OUT_OF_LINE void release_reserve(void)
{
    if (reserve != NONE)
        coalesce(reserve);
    reserve = NONE;
}

/* Allocates a block at a multiple of `unit` from the reserve, carving a new reserve if this one is
 * too short. Returns NONE if the heap cannot grow enough. */
static INLINE offset_t from_reserve(size_t size, size_t unit)
{
    if (reserve == NONE || round_up(reserve, unit) + size > reserve + size_of(reserve)) {
        release_reserve();
        const size_t gap = round_up(wilderness, unit) - wilderness;
        const size_t bytes = min((heap_end - flushed_at) / STRETCH_SHARE, heap_end / RESERVE_SHARE);
        reserve = carve(gap + max(size, round_down(bytes, size)));
        if (reserve == NONE)
            return NONE;
    }
    const offset_t block = trim_front(reserve, round_up(reserve, unit));
    reserve = size_of(block) > size ? split(block, size) : NONE;
    return block;
}

/* Allocates a block in new space: the reserve if it is small beside the last one, and else the
 * wilderness. Returns NONE if the heap cannot grow enough. */
static INLINE offset_t from_new_space(size_t size)
{
    if (size < last_carved / 2)
        return from_reserve(size, GRAIN);
    last_carved = size;
    return carve(size);
}

/* ======================================== Placement =========================================== */

enum {
    RUN_DEMAND = 3,        /* blocks that a class is given before it gets runs, */
    PAGES_PER_DEMAND = 16, /* plus one for this many pages that the map would have to gain */
    DEMAND_PER_RUN = 64,   /* one more run at a time for this much demand, and pages of heap, */
    MAX_RUNS = 8,          /* up to this many; more would save little time */
    SCRAP_SHARE = 256,     /* of the heap: what may lie free in pieces too short for a run */
};

/* Before the heap grows for a size: tries each way of making a fit that is worth its cost, or that
 * is `urgent`, and returns the fit or NONE. Dissolving frees less than a page at a time, so it is
 * no use to a size that two such pieces cannot hold. */
static INLINE offset_t make_room(size_t size, bool urgent)
{
    offset_t fit = NONE;
    if (urgent || flush_is_due(size)) {
        const bool everything = urgent || is_huge(size);
        if (everything)
            release_reserve();
        flush(everything ? UINT64_MAX : freed_lists);
        fit = find_fit(size);
        if (fit != NONE || size <= free_at(wilderness))
            return fit;
    }
    if (unexamined_runs && (urgent || size <= 2 * PAGE)) {
        dissolve_runs();
        fit = find_fit(size);
    }
    return fit != NONE ? fit : search_whole_bin(size);
}

/* Fails a request. */
static void *out_of_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

/* When the heap cannot grow: takes any block or slot at all that holds the request. */
static OUT_OF_LINE void *last_resort(size_t request)
{
    const size_t size = block_size_for(request);
    const offset_t fit = make_room(size, true);
    const offset_t block = fit != NONE ? place(fit, size) : carve(size);
    if (block != NONE)
        return address_of(block);
    for (size_t cls = max(class_for(request), 1); cls < min(RUN_CLASSES, last_list); cls++)
        if (word(runs_head(cls)) != NONE)
            return reuse_run(cls);
    return out_of_memory();
}

/* Allocates a block of `size` bytes for a request, from the first of these that has it:
 *   1. a free block, by best fit;
 *   2. a free block that make_room makes, if the heap would otherwise grow;
 *   3. new space;
 *   4. the last resort. */
static INLINE void *allocate(size_t size, size_t request)
{
    offset_t fit = find_fit(size);
    if (fit == NONE && size > free_at(wilderness))
        fit = make_room(size, false);
    const offset_t block = fit != NONE ? place(fit, size) : from_new_space(size);
    return block != NONE ? address_of(block) : last_resort(request);
}

/* Whether a run holds a class's slots more tightly than headers would, and the class has had enough
 * demand to repay a part-used run, and a map that reaches the heap's end. */
static INLINE bool deserves_runs(size_t cls)
{
    const size_t slots = RUN_BYTES / GRAIN / (uint32_t)cls;
    const size_t unmapped = heap_end / PAGE - min(heap_end / PAGE, page_count);
    return slots * class_block_size(cls) > PAGE &&
           load(demand(cls)) >= RUN_DEMAND + unmapped / PAGES_PER_DEMAND;
}

/* A free block that holds a whole page, or NONE. The best fit does only if it is well aligned; one
 * that is a page longer always does. */
static INLINE offset_t find_page(void)
{
    const offset_t fit = find_fit(PAGE);
    if (fit == NONE || round_up(fit, PAGE) + PAGE <= fit + size_of(fit))
        return fit;
    return find_fit(2 * PAGE - GRAIN);
}

/* Whether so much is free, in pieces too short for runs, that a class should use it for blocks. */
static INLINE bool should_use_scraps(size_t cls)
{
    return binned_bytes > heap_end / SCRAP_SHARE + PAGE && find_fit(class_block_size(cls)) != NONE;
}

/* Gives a class new runs: in a free block if there is one, and else from the reserve. Returns false
 * if a block would do better, or if the heap cannot grow. */
static OUT_OF_LINE bool add_runs(size_t cls)
{
    flush_large();
    offset_t fit = find_page();
    if (fit == NONE && !should_use_scraps(cls) && free_at(wilderness) < 2 * PAGE - GRAIN) {
        make_room(2 * PAGE - GRAIN, false);
        fit = find_page();
    }
    if (fit == NONE && should_use_scraps(cls))
        return false;

    const offset_t start = round_up(fit, PAGE);
    size_t runs = min(1 + min(load(demand(cls)), heap_end / PAGE) / DEMAND_PER_RUN, MAX_RUNS);
    if (fit != NONE)
        runs = min(runs, (fit + size_of(fit) - start) / PAGE);
    const offset_t first = fit != NONE ? trim_front(place(fit, start - fit + runs * PAGE), start)
                                       : from_reserve(runs * PAGE, PAGE);
    if (first == NONE)
        return false;
    if (first / PAGE + runs > page_count && !grow_tables(first / PAGE + runs)) {
        coalesce(first);
        return false;
    }
    store(demand(cls), load(demand(cls)) + runs);
    while (--runs > 0)
        start_run(split(first, runs * PAGE), cls);
    start_run(first, cls);
    return true;
}

/* Serves a request that has no quick list of its own, once the last list has been coalesced. */
static OUT_OF_LINE void *malloc_large(size_t request)
{
    if (request > MAX_REQUEST)
        return out_of_memory();
    flush_large();
    if (last_list == 0)
        grow_up_if_due();
    return allocate(class_block_size(max(class_for(request), 1)), request);
}

/* Serves a request whose quick list is empty: from a run with returned slots, from a new run, or
 * else with a block. Class 0 has no blocks, and borrows class 1's. */
static OUT_OF_LINE void *malloc_small(size_t request, size_t cls)
{
    if (request > MAX_REQUEST)
        return out_of_memory();
    if (cls == 0 && load(quick_head(++cls)) != NONE)
        return pop(cls);
    if (cls < RUN_CLASSES && word(runs_head(cls)) != NONE)
        return reuse_run(cls);

    size_t size = class_block_size(cls);
    if (cls < RUN_CLASSES && deserves_runs(cls)) {
        /* A block that stands in for a slot is not rounded up, so it may be of the class below. */
        size = block_size_for(request);
        const offset_t below = load(quick_head(cls - 1));
        if (size < class_block_size(cls) && below != NONE && class_of_page(below) == 0)
            return pop(cls - 1);
        if (add_runs(cls))
            return pop(cls);
    } else if (cls < RUN_CLASSES) {
        store(demand(cls), load(demand(cls)) + 1);
    }
    return allocate(size, request);
}

/* ========================================= Resizing =========================================== */

enum {
    SLACK_SHARE = 8,  /* of a growing block: room to grow further without a copy */
    SLIDE_SHARE = 16, /* of a block: the least distance that is worth copying it down */
};

/* How many bytes of a live block or slot may be used. */
size_t mm_usable_size(const void *ptr)
{
    const size_t cls = class_of_page(offset_of(ptr));
    return cls != 0 || ptr == NULL ? cls * GRAIN : size_of(offset_of(ptr)) - WORD;
}

/* The size to give a block that needs to grow. One that keeps growing in small steps gets slack,
 * so that the bytes copied stay in proportion to the bytes gained. */
static INLINE size_t with_slack(offset_t block, size_t size)
{
    const size_t slack = round_down(size_of(block) / SLACK_SHARE, GRAIN);
    return header(block) & GROWN && size < size_of(block) + slack ? size + slack : size;
}

/* How far a block could slide down into the free block before it, or 0 if that is not worth the
 * copy. The last block leaves a little, for blocks that would otherwise land behind it. */
static INLINE size_t slide_distance(offset_t block)
{
    const size_t size = size_of(block);
    size_t distance = free_before(block);
    if (block + size == wilderness)
        distance -= min(distance, round_down(size / SLIDE_SHARE / 2, GRAIN));
    return distance > size / SLIDE_SHARE ? distance : 0;
}

/* Moves a block's start, and its first `bytes`, down into the free block before it. Its end stays.
 *     | free      | block |  ->  | free | block      | */
static INLINE offset_t slide(offset_t block, size_t distance, size_t bytes)
{
    const size_t before = free_before(block);
    REQUIRE(0 < distance && distance <= before);
    const offset_t joined = place(block - before, before);
    set_header(joined, before + size_of(block));
    memmove(address_of(block - distance), address_of(block), bytes);
    return trim_front(joined, block - distance);
}

/* Enlarges a block into the free space after it. Returns false if the heap cannot grow enough. */
static INLINE bool extend_block(offset_t block, size_t size)
{
    const offset_t next = block + size_of(block);
    const size_t more = size - size_of(block);
    if ((next == wilderness ? carve(more) : place(next, more)) == NONE)
        return false;
    set_header(block, header(block) + more);
    return true;
}

/* Grows a block into the free space around it, and returns where it now is; or NULL, with the block
 * untouched, if that is too little. Unless it is last, it slides down even when it need not. That
 * passes the free space on to the next block, so when many grow at once each finds room. */
static OUT_OF_LINE void *grow_into_neighbours(offset_t block, size_t size)
{
    const size_t have = size_of(block);
    flush_large();
    if (block + have == wilderness && size > heap_end - block && flush_is_due(size - have))
        flush(freed_lists);

    const bool last = block + have == wilderness;
    const size_t distance = !last || size > heap_end - block ? slide_distance(block) : 0;
    const size_t room = distance + have + free_at(block + have);
    const size_t target = last ? size : min(with_slack(block, size), room);
    if (target < size || (target > distance + have && !extend_block(block, target - distance)))
        return NULL;
    if (distance != 0)
        block = slide(block, distance, have - WORD);
    trim_back(block, target);
    return address_of(block);
}

/* Moves a block or slot to a new one of `wanted` bytes, or at least of `request`. */
static OUT_OF_LINE void *relocate(void *ptr, size_t request, size_t wanted)
{
    void *moved = mm_malloc(wanted);
    if (moved == NULL && wanted > request)
        moved = mm_malloc(request);
    if (moved == NULL)
        return NULL;
    memcpy(moved, ptr, min(request, mm_usable_size(ptr)));
    mm_free(ptr);
    flush_large(); /* so that its neighbours can grow into the space */
    return moved;
}

/* Shrinks a block or slot where it lies. But one that is halved, to the size of a slot, moves if it
 * can: a slot cannot be cut, and a block would divide the space that it frees. */
static OUT_OF_LINE void *shrink(void *ptr, size_t request)
{
    const bool halved = request <= MAX_SLOT && round_up(request, GRAIN) <= mm_usable_size(ptr) / 2;
    void *const moved = halved ? relocate(ptr, request, request) : NULL;
    if (moved != NULL)
        return moved;
    if (class_of_page(offset_of(ptr)) == 0)
        trim_back(offset_of(ptr), block_size_for(request));
    return ptr;
}

/* Enlarges a block: in place if it can, and else by moving it. If moving fails, the attempt may
 * still have freed its neighbours. Only blocks for the last quick list are marked GROWN, so that no
 * other list hands the mark on. */
static OUT_OF_LINE void *grow(offset_t block, size_t request)
{
    const size_t size = block_size_for(request);
    void *ptr = grow_into_neighbours(block, size);
    if (ptr == NULL)
        ptr = relocate(address_of(block), request, with_slack(block, size) - WORD);
    if (ptr == NULL)
        ptr = grow_into_neighbours(block, size);
    if (ptr != NULL && size >= LISTS * GRAIN)
        set_header(offset_of(ptr), header(offset_of(ptr)) | GROWN);
    return ptr;
}

/* ======================================== Interface =========================================== */

/* Starts a young heap, at the first aligned byte. Nothing is assumed about what the bytes hold. */
int mm_init(void)
{
    char *const start = mem_sbrk(FIRST_BLOCK);
    const size_t padding = -(uintptr_t)start % GRAIN;
    if ((intptr_t)start == -1 || (padding != 0 && (intptr_t)mem_sbrk((int)padding) == -1))
        return -1;
    heap = memset(start + padding, 0, FIRST_BLOCK);
    wilderness = heap_end = FIRST_BLOCK;
    tables = address_of(WORD);
    last_list = page_count = 0;
    bin_mask = binned_bytes = 0;
    search_credit = 0;
    unexamined_runs = false;
    reserve = NONE;
    freed_lists = last_carved = freed_grains = flushed_at = 0;
    return 0;
}

/* Allocates at least `size` bytes, even for 0. The fast path reuses the newest block on the
 * request's quick list. On the last list, that block must be of the right size, and not GROWN. */
void *mm_malloc(size_t size)
{
    const size_t cls = class_for(size);
    if (LIKELY(cls < last_list))
        return load(quick_head(cls)) != NONE ? pop(cls) : malloc_small(size, cls);
    const offset_t newest = load(quick_head(last_list));
    if (newest != NONE && (header(newest) & ~(size_t)PREV_FREE) == class_block_size(cls))
        return pop(last_list);
    return malloc_large(size);
}

/* Frees a block or slot by putting it on a quick list. The map gives a slot's class, and the header
 * a block's. */
void mm_free(void *ptr)
{
    size_t cls = class_of_page(offset_of(ptr));
    if (cls == 0) {
        if (ptr == NULL)
            return;
        cls = class_of_block(offset_of(ptr));
        if (cls >= last_list) {
            freed_grains += LISTS;
            push(last_list, ptr);
            return;
        }
    }
    freed_grains += cls;
    freed_lists |= bit(cls);
    push(cls, ptr);
}

/* Resizes a block or slot. The fast paths are for a buffer that keeps growing: into its slack, or
 * into the wilderness. */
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
    if (class_of_page(block) != 0)
        return size <= mm_usable_size(ptr) ? shrink(ptr, size) : relocate(ptr, size, size);

    const size_t need = block_size_for(size);
    const size_t have = size_of(block);
    if (need <= have && (!(header(block) & GROWN) || need < have - have / SLACK_SHARE))
        return shrink(ptr, size);
    if (!(header(block) & PREV_FREE) || slide_distance(block) == 0) {
        if (need <= have)
            return ptr;
        if (block + have == wilderness &&
            (need <= heap_end - block || !flush_is_due(need - have)) && extend_block(block, need))
            return ptr;
    }
    return grow(block, size);
}

/* Allocates `count` zeroed elements of `size` bytes. */
void *mm_calloc(size_t count, size_t size)
{
    if (size != 0 && count > MAX_REQUEST / size)
        return out_of_memory();
    void *const ptr = mm_malloc(count * size);
    return ptr != NULL ? memset(ptr, 0, count * size) : NULL;
}

/* Allocates at a multiple of `alignment`: takes a block that is longer by that much, and too large
 * to be a slot, and trims both its ends. */
void *mm_aligned_alloc(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
        errno = EINVAL;
        return NULL;
    }
    if (alignment <= GRAIN)
        return mm_malloc(size);
    if (alignment > MAX_REQUEST || size > MAX_REQUEST)
        return out_of_memory();
    const size_t need = block_size_for(size);
    void *const ptr = mm_malloc(max(need + alignment - GRAIN - WORD, MAX_SLOT + 1));
    if (ptr == NULL)
        return NULL;
    const offset_t block = trim_front(offset_of(ptr), offset_of(ptr) + -(uintptr_t)ptr % alignment);
    trim_back(block, need);
    return address_of(block);
}

/* The usable bytes of all live blocks and slots. After a flush, a walk of the heap can tell. */
size_t mm_used_bytes(void)
{
    flush(UINT64_MAX);
    size_t used = 0;
    for (offset_t block = FIRST_BLOCK; block < wilderness; block += size_of(block)) {
        const size_t slot = class_of_page(block) * GRAIN;
        if (slot != 0)
            used += (RUN_BYTES / slot - *note(block, RETURNED)) * slot;
        else if (!(header(block) & FREE) && block != offset_of(tables) && block != reserve)
            used += size_of(block) - WORD;
    }
    return used;
}

/* ========================================= Checker ============================================ */

/* The checker trusts nothing in the heap. It first walks the blocks in address order, testing each
 * size before it steps by it. Then it holds every list against that walk, testing each link before
 * it follows it. It stops at the first fault, and writes nothing to the heap. */

enum { LANDMARKS = 4096 };

typedef struct {
    bool print;        /* describe everything on the way, for mm_dump */
    size_t free_bytes; /* in blocks that belong in bins: those met, less those found there */
    size_t runs;       /* with returned slots: those met, less those found on lists */
    /* landmarks[i] is the first block at or after i * spacing. From there a short walk tells
     * whether an offset really is a block. */
    size_t spacing;
    size_t landmark_count;
    word_t landmarks[LANDMARKS];
} survey_t;

/* Returns whether an invariant holds, and prints the fault if it does not. */
static bool expect(bool holds, offset_t offset, const char *fault)
{
    if (!holds)
        fprintf(stderr, "mm_check: heap offset %zu: %s\n", offset, fault);
    return holds;
}

/* Whether the walk met a block at this offset. */
static bool is_block(const survey_t *survey, offset_t offset)
{
    if (offset >= wilderness || offset / survey->spacing >= survey->landmark_count)
        return false;
    offset_t block = (offset_t)survey->landmarks[offset / survey->spacing];
    while (block < offset)
        block += size_of(block);
    return block == offset;
}

/* Whether a slot of this class starts at this offset. */
static bool is_slot(offset_t offset, size_t cls)
{
    const size_t size = cls * GRAIN;
    return cls != 0 && class_of_page(offset) == cls && offset % PAGE % size == 0 &&
           offset % PAGE + size <= RUN_BYTES;
}

/* What a block is used for, as far as its header, the map and the globals tell. */
static const char *describe(offset_t block)
{
    if (header(block) & FREE)
        return "free";
    if (class_of_page(block) != 0)
        return "run";
    if (block == offset_of(tables))
        return "tables";
    return block == reserve ? "reserve" : "allocated";
}

/* Checks the map for the pages that start in a block or the wilderness: only a run may have one. */
static bool check_pages(survey_t *survey, offset_t block, offset_t end)
{
    for (size_t page = (block - 1) / PAGE + 1; page < page_count && page <= (end - 1) / PAGE;
         page++) {
        const offset_t run = page * PAGE;
        if (class_of_page(run) == 0)
            continue;
        if (!expect(run == block && end == run + PAGE && !(header(run) & FREE), run,
                    "the map has a run where there is none") ||
            !expect(class_of_page(run) < RUN_CLASSES, run, "run has an unknown class"))
            return false;
        survey->runs += *note(run, RETURNED) != 0;
    }
    return true;
}

/* Checks a block: its size, that it knows what comes before it, and its footer if it is free. */
static bool check_block(offset_t block, bool after_free)
{
    const size_t size = size_of(block);
    const bool is_free = header(block) & FREE;
    return expect(size >= (is_free || block == reserve ? GRAIN : MIN_BLOCK), block,
                  "block is too small") &&
           expect(size <= wilderness - block, block, "block runs into the wilderness") &&
           expect(after_free == ((header(block) & PREV_FREE) != 0), block,
                  "PREV_FREE disagrees with the block before") &&
           expect(!is_free || (!after_free && block + size != wilderness), block,
                  "free block escaped coalescing") &&
           expect(!is_free || header(block) == word(footer_before(block + size)) + FREE, block,
                  "footer differs from header");
}

/* Walks the heap. Since each block starts where the last one ended, none can overlap. */
static bool check_blocks(survey_t *survey)
{
    bool after_free = false;
    for (offset_t block = FIRST_BLOCK; block < wilderness; block += size_of(block)) {
        const size_t size = size_of(block);
        if (survey->print)
            fprintf(stderr, "%10zu %10zu  %s\n", block, size, describe(block));
        if (!check_block(block, after_free) || !check_pages(survey, block, block + size))
            return false;
        after_free = header(block) & FREE;
        survey->free_bytes += after_free && size >= MIN_BLOCK ? size : 0;
        while (survey->landmark_count <= block / survey->spacing)
            survey->landmarks[survey->landmark_count++] = (word_t)block;
    }
    return expect(class_of_page(0) == 0, 0, "the map has a run where there is none") &&
           check_pages(survey, wilderness, SIZE_MAX) &&
           expect(survey->free_bytes == binned_bytes, 0, "free blocks do not add up");
}

/* Checks a bin: its bit in the mask, and that it lists only free blocks of its sizes. It cannot
 * loop, because a second visit to a block would contradict that block's back link. */
static bool check_bin(survey_t *survey, size_t bin)
{
    offset_t link = bin_head(bin);
    if (!expect((word(link) != NONE) == ((bin_mask & bit(bin)) != 0), link,
                "bin disagrees with the bin mask"))
        return false;
    for (offset_t block; (block = word(link)) != NONE; link = next_link(block)) {
        if (!expect(is_block(survey, block), link, "bin's link does not point at a block") ||
            !expect(header(block) & FREE, block, "block in a bin is not marked free") ||
            !expect(size_of(block) >= MIN_BLOCK && bin_of(size_of(block)) == bin, block,
                    "free block is in the wrong bin") ||
            !expect(word(block) == link, block, "free block's back link is wrong"))
            return false;
        if (survey->print)
            fprintf(stderr, "bin %zu: %zu\n", bin, block);
        survey->free_bytes -= size_of(block);
    }
    return true;
}

/* Checks that a run's chain leads through as many of its slots as it notes, to this anchor. */
static bool check_chain(offset_t anchor, size_t cls)
{
    const offset_t run = round_down(anchor, PAGE);
    offset_t slot = noted_slot(run, CHAIN);
    size_t length = 1;
    for (; slot != anchor && length < *note(run, RETURNED); slot = word(slot), length++)
        if (!expect(slot - run < PAGE && is_slot(slot, cls), run, "run's chain leaves its slots"))
            return false;
    return expect(slot == anchor && anchor == noted_slot(run, ANCHOR) &&
                      length == *note(run, RETURNED),
                  run, "run's chain disagrees with its notes");
}

/* Checks a class's list of runs with returned slots. Like a bin, it cannot loop. */
static bool check_runs(survey_t *survey, size_t cls)
{
    for (offset_t link = runs_head(cls), anchor; (anchor = word(link)) != NONE; survey->runs--) {
        if (!expect(is_slot(anchor, cls), link, "link to a run does not point at a slot") ||
            !expect(word(anchor) == link, anchor, "run's back link is wrong") ||
            !check_chain(anchor, cls))
            return false;
        if (survey->print)
            fprintf(stderr, "runs of class %zu: %zu\n", cls, round_down(anchor, PAGE));
        link = next_link(anchor);
    }
    return true;
}

/* Checks that what `link` points at belongs on this quick list. */
static bool check_listed(const survey_t *survey, size_t list, offset_t link)
{
    const offset_t block = word(link);
    if (class_of_page(block) != 0)
        return expect(is_slot(block, list), link, "quick link points at no slot of its class");
    return expect(is_block(survey, block), link, "quick link does not point at a block") &&
           expect(strcmp(describe(block), "allocated") == 0, block,
                  "block on a quick list has another use") &&
           expect(min(class_of_block(block), last_list) == list, block,
                  "block is on the wrong quick list");
}

/* Checks a quick list. A double free makes it loop. To notice, this remembers the 1st, 2nd, 4th,
 * 8th ... block and watches for that one's return. */
static bool check_quick_list(const survey_t *survey, size_t list)
{
    offset_t remembered = NONE;
    size_t length = 0;
    for (offset_t link = offset_of(quick_head(list)), block; (block = word(link)) != NONE;) {
        if (!check_listed(survey, list, link) ||
            !expect(block != remembered, block, "quick list loops: was a block freed twice?"))
            return false;
        if (survey->print)
            fprintf(stderr, "quick list %zu: %zu\n", list, block);
        length++;
        if ((length & (length - 1)) == 0)
            remembered = block;
        link = block;
    }
    return true;
}

/* Whether the walk met an allocated block at this offset. */
static bool is_allocated(const survey_t *survey, offset_t block)
{
    return is_block(survey, block) && !(header(block) & FREE);
}

/* Checks everything: the heap's bounds, its blocks, the allocator's own blocks, and each list. */
static bool check_heap(bool print)
{
    survey_t survey = {.print = print, .spacing = max(wilderness / LANDMARKS + 1, PAGE)};
    const size_t padding = offset_of(heap) - offset_of(mem_heap_lo());
    if (!expect(heap != NULL && padding < GRAIN && padding + heap_end == mem_heapsize(), heap_end,
                "the heap is not the one that mm_init set up") ||
        !expect(wilderness <= heap_end, wilderness, "the wilderness lies outside the heap") ||
        !check_blocks(&survey))
        return false;
    if (print)
        fprintf(stderr, "%10zu %10zu  wilderness\n", wilderness, free_at(wilderness));

    const offset_t own = offset_of(tables);
    if (!expect(last_list == 0 ||
                    (is_allocated(&survey, own) && mm_usable_size(tables) >= PAGE_MAP + page_count),
                own, "the tables' block is damaged") ||
        !expect(reserve == NONE || is_allocated(&survey, reserve), reserve,
                "the reserve's block is damaged"))
        return false;
    for (size_t list = 0; list <= last_list; list++)
        if (!check_bin(&survey, list) || !check_quick_list(&survey, list) ||
            (list != 0 && list < RUN_CLASSES && !check_runs(&survey, list)))
            return false;
    return expect(survey.free_bytes == 0, own, "some free blocks cannot be reached from a bin") &&
           expect(survey.runs == 0, own, "some runs with returned slots are on no list");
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
