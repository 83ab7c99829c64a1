/*
 * mm.c: a segregated explicit free-list allocator that aims for both high utilization and speed.
 *
 * It starts from the textbook's segregated fit (examples/segregated.c), and adds six things. Each
 * has a section below, and docs/design.md gives the reasons.
 *   1. Quick lists: free only puts a block on a list. Coalescing is deferred.
 *   2. Runs: small objects of one size are packed together, without headers.
 *   3. Groups: a run that is mostly unused is broken up, so that other sizes can use its space.
 *   4. The reserve: small blocks are kept apart from large ones, so that both coalesce better.
 *   5. Resizing: realloc uses the free space on both sides of a block, and leaves room to grow.
 *   6. Tables: the lab allows no global arrays, so one block of the heap holds all list heads.
 *
 * BLOCKS. The heap is a sequence of blocks followed by the wilderness, the unused space at its end.
 * A block is identified by the heap offset of its payload. Its size includes its header, and is a
 * multiple of a double word (8 bytes by default). A header, footer or link is one word. Links are
 * offsets too, so the layout is the same in 32- and 64-bit builds.
 *
 *     allocated   | size, flags | payload ......................................... |
 *     free        | size, FREE  | back link | next link | .................. | size |
 *
 * Only a free block has a footer. The PREV_FREE flag in the next block's header shows that it is
 * there. "Free block" always means a block that is marked FREE. Such a block has been coalesced
 * with its free neighbours, and with the wilderness.
 *
 * BINS are the textbook's segregated free lists: 64 doubly linked lists, each for a range of sizes.
 * malloc takes the best fit that a short search finds, and splits it.
 *
 * QUICK LISTS. A class is a size in double words: a request for 17 to 24 bytes is in class 3. free
 * pushes a block on its class's quick list, which is singly linked, and malloc pops it from there.
 * Large blocks share the last list. The block does not become a free block yet. It stays marked as
 * allocated until a flush, which empties the lists and coalesces.
 *
 * RUNS. A header adds a third to a 24-byte object. So a small class that is often requested gets
 * runs: allocated blocks that are divided into equal slots, which have no headers. A run's offset
 * is a multiple of its size. The run map has one byte for each such offset, from which free finds
 * out whether a pointer is a slot, and of what class.
 *
 *     heap       ... block | header | slot | slot | slot | slot | trailer | header | block ...
 *     run map         0             |               the slots' class               |    0
 *
 * Each section uses only those above it, except that resizing calls mm_malloc and mm_free. On a
 * first reading, stop after "Quick lists", then read mm_free, mm_malloc, malloc_small and allocate.
 * In the helpers, `request` is a payload size and `size` is a block size. There is no lock.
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

/* Hints for gcc and clang. Helpers are inlined, except in an unoptimized build. A slow path is
 * never inlined, so that its caller's fast path has no registers to save. */
#ifdef __OPTIMIZE__
#define INLINE inline __attribute__((always_inline))
#else
#define INLINE inline
#endif
#define OUT_OF_LINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(condition, true)
#define UNLIKELY(condition) __builtin_expect((condition) != 0, false)

/* A precondition of a helper. It is checked only with -DMM_DEBUG. */
#ifdef MM_DEBUG
#define REQUIRE(condition) assert(condition)
#else
#define REQUIRE(condition) ((void)0)
#endif

/* ========================================= Layout ============================================= */

#ifndef MM_ALIGNMENT
#define MM_ALIGNMENT 8
#endif

/* A partly used run wastes more the longer it is, but long runs keep a program's objects close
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

/* A position in the heap, in bytes from its start. It fits in a word. */
typedef size_t offset_t;

/* LISTS and RUN_CLASSES are counts. The other values are in bytes. */
enum {
    NONE = 0, /* the offset that means "no block" */
    WORD = sizeof(word_t),
    DWORD = MM_ALIGNMENT,         /* a double word */
    MIN_BLOCK = 4 * WORD,         /* a header, two links and a footer */
    FIRST_BLOCK = 4 * WORD,       /* after one spare word, two list heads and its own header */
    LISTS = 64,                   /* the number of bins, and also of quick lists */
    LARGE_BLOCK = LISTS * DWORD,  /* the smallest block on the last quick list */
    RUN_BYTES = MM_RUN_BYTES,     /* the space for slots in a run */
    RUN_SIZE = RUN_BYTES + DWORD, /* a run's block size, with its header and trailer */
    MAX_SLOT = RUN_BYTES > 512 ? 15 * DWORD : RUN_BYTES / 4, /* the largest slot */
    RUN_CLASSES = MAX_SLOT / DWORD + 1, /* higher classes get no runs: they would gain little */
};

/* The flags in a header's low bits. GROWN marks a large block that realloc has enlarged. In a free
 * block, the same bit is HAS_SMALLER, which is used only in a full heap: see pair_blocks. */
enum { FREE = 1, PREV_FREE = 2, GROWN = 4, HAS_SMALLER = 4, FLAGS = DWORD - 1 };

/* The tables start with the heads of the bins and quick lists. Then each small class has the head
 * of its list of runs, and a counter (see `demand`). The run map comes last.
 *     | bin, quick list | ... LISTS times | runs, demand | ... RUN_CLASSES times | run map | */
enum { RUN_TABLE = LISTS * DWORD, RUN_MAP = RUN_TABLE + RUN_CLASSES * DWORD };

/* An offset must fit in a word, and the sum of two requests must not overflow. */
static const size_t MAX_HEAP_END = (size_t)(word_t)-1;
static const size_t MAX_REQUEST = (size_t)(word_t)-1 / 2 - MIN_BLOCK;

_Static_assert(DWORD == 2 * WORD, "MM_ALIGNMENT must be 8 or 16");
_Static_assert((FREE | PREV_FREE | GROWN) <= FLAGS, "a size must leave room for the flags");
_Static_assert(RUN_BYTES % DWORD == 0, "slots must be aligned");
_Static_assert(RUN_CLASSES + RUN_BYTES / DWORD <= UINT8_MAX + 1, "MM_RUN_BYTES is too large");

static char *heap;          /* offset 0 */
static offset_t wilderness; /* the offset that a new block at the end of the heap would have */
static offset_t heap_end;   /* the heap's size */

static char *tables;      /* the tables' payload, or else the two list heads before FIRST_BLOCK */
static size_t last_list;  /* the highest bin and quick list: LISTS - 1, or 0 without tables */
static size_t map_length; /* entries in the run map, which covers every run */

/* Whether the tables exist yet. They would be a large part of a heap with few blocks, so a new heap
 * has only one bin and one quick list. */
static INLINE bool has_tables(void)
{
    return last_list != 0;
}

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

/* The largest multiple of `unit` that is at most `n`. */
static INLINE size_t round_down(size_t n, size_t unit)
{
    return n - n % unit;
}

/* The smallest multiple of `unit` that is at least `n`. */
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

/* Writes a word, with memcpy for the same reason. */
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

/* The offset of an address. For NULL, the result is past the end of the heap. */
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

/* A block's size and flags, which are just before its payload. */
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

/* The offset of the previous block's footer, which exists only if that block is free. */
static INLINE offset_t footer_before(offset_t block)
{
    return block - DWORD;
}

/* The size of the previous block if it is free, or else 0. */
static INLINE size_t free_before(offset_t block)
{
    return header(block) & PREV_FREE ? word(footer_before(block)) : 0;
}

/* The size of the free block or the wilderness at this offset, or 0 if the block is allocated. */
static INLINE size_t free_at(offset_t block)
{
    if (block == wilderness)
        return heap_end - wilderness;
    return header(block) & FREE ? size_of(block) : 0;
}

/* The smallest block size that holds a request. */
static INLINE size_t block_size_for(size_t request)
{
    return max(round_up(request + WORD, DWORD), MIN_BLOCK);
}

/* =================================== Doubly linked lists ====================================== */

/* A node's first word is its back link: the offset of the word that points to the node, which is
 * the list's head or another node's next link. Setting the back link of NONE writes to the scratch
 * word at offset 0, which is never read. So neither end of a list is a special case. */

/* The offset of a node's next link. */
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
    MIN_TRIES = 2,           /* blocks that a search compares in a bin, for a small size */
    MAX_TRIES = 8,           /* the same for a large size; more would barely improve the fit */
    LARGE_FREE_BLOCK = 4096, /* a free block this large is worth keeping for a large request */
    SEARCH_STEPS = 8,        /* what each call of search_whole_bin adds to its budget */
};

static uint64_t bin_mask;       /* a bit for each bin that is not empty */
static size_t binned_bytes;     /* the total size of the blocks in bins */
static ptrdiff_t search_budget; /* blocks that search_whole_bin may visit; can be negative */

/* The offset of a bin's head. */
static INLINE offset_t bin_head(size_t bin)
{
    return offset_of(tables) + bin * DWORD;
}

/* The bin for a size. Below 8 double words, each size has its own bin. Above that, the range from
 * one power of two to the next has four bins. The highest set bit selects the range, and the next
 * two bits select the bin. For example, sizes of 16 to 19 double words share a bin. */
static INLINE size_t bin_of(size_t size)
{
    const size_t dwords = size / DWORD;
    const size_t shift = highest_bit(dwords | 4) - 2;
    return min(4 * shift + (dwords >> shift) - MIN_BLOCK / DWORD, last_list);
}

/* Puts a free block at the front of its bin. A block of one double word has no room for links, so
 * it stays out of the bins until it is coalesced. */
static INLINE void bin_insert(offset_t block, size_t size)
{
    if (size < MIN_BLOCK)
        return;
    const size_t bin = bin_of(size);
    list_insert(bin_head(bin), block);
    bin_mask |= bit(bin);
    binned_bytes += size;
}

/* Moves a free block, which is on some list, to the front of another. */
static INLINE void move_to(offset_t head, offset_t block)
{
    list_remove(block);
    list_insert(head, block);
}

/* The offset of the head of a free block's own list of smaller blocks, which pair_blocks builds.
 * Only a block that is marked HAS_SMALLER has such a list. On a first reading, skip this,
 * pair_blocks and search_whole_bin: they matter only when the short search fails. */
static INLINE offset_t smaller_head(offset_t block)
{
    return block + 2 * WORD;
}

/* Takes a free block out of its bin. Any blocks on its own list go back to the bin. */
static INLINE void bin_remove(offset_t block, size_t size)
{
    REQUIRE(header(block) & FREE && size_of(block) == size);
    if (size < MIN_BLOCK)
        return;
    while (UNLIKELY(header(block) & HAS_SMALLER) && word(smaller_head(block)) != NONE)
        move_to(bin_head(bin_of(size)), word(smaller_head(block)));
    /* The bin becomes empty if the back link is its head and no block follows. A branch on that
     * would often be mispredicted. If the back link is not a head, `only` is false, and the % just
     * keeps the shift count in range. */
    const size_t bin = (word(block) - bin_head(0)) / DWORD;
    const bool only = (bin <= last_list) & (word(next_link(block)) == NONE);
    list_remove(block);
    bin_mask &= ~((uint64_t)only << bin % LISTS);
    binned_bytes -= size;
}

/* The smallest block of at least `size` bytes among the first `tries` in a bin, or NONE. */
static INLINE offset_t best_in_bin(size_t bin, size_t size, size_t tries)
{
    REQUIRE(bin_mask & bit(bin));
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

/* Finds a free block of at least `size` bytes, or NONE. It searches the size's own bin first, with
 * more tries for a larger size, where a poor fit wastes more. Then it uses the next bin that is not
 * empty. Every block there fits, so it takes the first, unless that is large and worth keeping. */
static INLINE offset_t find_fit(size_t size)
{
    const size_t own = bin_of(size);
    const uint64_t nonempty = bin_mask >> own;
    const size_t tries = min(MIN_TRIES + size / LARGE_BLOCK, MAX_TRIES);
    const offset_t fit = nonempty & 1 ? best_in_bin(own, size, tries) : NONE;
    if (fit != NONE || nonempty <= 1)
        return fit;
    const size_t next = own + 1 + lowest_bit(nonempty >> 1);
    const offset_t first = word(bin_head(next));
    return size_of(first) < LARGE_FREE_BLOCK ? first : best_in_bin(next, size, MAX_TRIES);
}

/* Turns a bin into a pairing heap (a kind of priority queue). Each round takes the blocks in pairs,
 * and moves the smaller of each pair to the larger one's own list, until only the largest is left.
 * A search can skip those lists: if a block is too small, so is every block on its list. */
static OUT_OF_LINE void pair_blocks(offset_t head)
{
    while (word(next_link(word(head))) != NONE)
        for (offset_t a = word(head), b; a != NONE && (b = word(next_link(a))) != NONE;) {
            const offset_t larger = size_of(a) >= size_of(b) ? a : b;
            if (!(header(larger) & HAS_SMALLER))
                set_word(smaller_head(larger), NONE);
            set_header(larger, header(larger) | HAS_SMALLER);
            move_to(smaller_head(larger), larger == a ? b : a);
            a = word(next_link(larger));
        }
}

/* After find_fit has failed, searches the whole bin and moves every fit to the front. Returns one,
 * or NONE. The search is skipped while over budget, which keeps the average cost constant. If the
 * heap is full (mem_sbrk has failed) it runs even then, and shortens the bin with pair_blocks for
 * the next search. */
static INLINE offset_t search_whole_bin(size_t size, bool heap_is_full)
{
    offset_t fit = NONE;
    const offset_t head = bin_head(bin_of(size));
    search_budget = (search_budget < 0 ? search_budget : 0) + SEARCH_STEPS;
    const bool over_budget = search_budget <= 0;
    if (word(head) == NONE || (over_budget && !heap_is_full))
        return NONE;
    for (offset_t block = word(head), next; block != NONE; block = next, search_budget--) {
        next = word(next_link(block));
        if (size_of(block) >= size)
            move_to(head, fit = block);
    }
    if (over_budget && has_tables())
        pair_blocks(head);
    return fit;
}

/* ================================= Splitting and coalescing =================================== */

/* The heap grows by at least 1/N of its size. Larger steps would save calls of mem_sbrk, but might
 * stay unused. In the comment on any constant named ..._DIVISOR, N is that constant's value. */
enum { GROWTH_DIVISOR = 1024 };

/* Writes a free block's header and footer, and puts it in a bin. The caller sets PREV_FREE in the
 * next block. */
static INLINE void make_free(offset_t block, size_t size)
{
    set_header(block, size | FREE);
    set_word(footer_before(block + size), size);
    bin_insert(block, size);
}

/* Frees an allocated block at once, and coalesces it with what is free on either side.
 *     | free | block | free |  ->  | free |        | free | block | wilderness  ->  | wilderness */
static INLINE void free_block(offset_t block)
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

/* Splits an allocated block after `size` bytes, and returns the second part, also allocated. */
static INLINE offset_t split(offset_t block, size_t size)
{
    REQUIRE(0 < size && size < size_of(block));
    set_header(block + size, size_of(block) - size);
    set_header(block, size | (header(block) & PREV_FREE));
    return block + size;
}

/* Frees the part of an allocated block before `start`, and returns the block that starts there. */
static INLINE offset_t trim_front(offset_t block, offset_t start)
{
    if (start > block) {
        split(block, start - block);
        free_block(block);
    }
    return start;
}

/* Shortens an allocated block to `size` bytes, and frees the rest. */
static INLINE void trim_back(offset_t block, size_t size)
{
    if (size < size_of(block))
        free_block(split(block, size));
}

/* Grows the heap by this much, in pieces that fit mem_sbrk's int, or returns false. */
static INLINE bool extend_heap(size_t bytes)
{
    if (bytes > MAX_HEAP_END - heap_end)
        return false;
    for (size_t piece; bytes > 0; bytes -= piece) {
        piece = min(bytes, round_down(INT_MAX, DWORD));
        if ((intptr_t)mem_sbrk((int)piece) == -1)
            return false;
        heap_end += piece;
    }
    return true;
}

/* Allocates a block from the wilderness, or returns NONE if the heap cannot grow enough. It grows
 * by the usual step or, if that is too little or fails, by just the missing bytes. */
static INLINE offset_t from_wilderness(size_t size)
{
    if (size > free_at(wilderness)) {
        const size_t shortfall = size - free_at(wilderness);
        const size_t step = round_down(heap_end / GROWTH_DIVISOR, DWORD);
        if (!(step > shortfall && extend_heap(step)) && !extend_heap(shortfall))
            return NONE;
    }
    set_header(wilderness, size);
    wilderness += size;
    return wilderness - size;
}

/* ======================================= Quick lists ========================================== */

/* Class c has slots of c double words, and blocks of c + 1 double words including the header. All
 * classes from last_list up share that list. The link is in the first word of the payload. */

/* The link that ends a list. It is not 0, so that mm_check detects a freed block that is zeroed. */
enum { LIST_END = 1 };

/* The address of a quick list's head. */
static INLINE char *quick_head(size_t list)
{
    return tables + list * DWORD + WORD;
}

/* The class for a request. Up to MAX_SLOT + DWORD, the request is rounded up to double words, as a
 * slot needs. A larger request always gets a block, and a block of class c holds c double words
 * plus one word.
 * Size 0, and sizes so large that the sum overflows, give class 0. */
static INLINE size_t class_for(size_t request)
{
    return (request + (request <= MAX_SLOT + DWORD ? DWORD - 1 : WORD - 1)) / DWORD;
}

/* The size of a class's blocks. */
static INLINE size_t class_block_size(size_t cls)
{
    return (cls + 1) * DWORD;
}

/* The class of a block. */
static INLINE size_t class_of_block(offset_t block)
{
    return header(block) / DWORD - 1;
}

/* Whether a quick list has any block or slot. */
static INLINE bool can_pop(size_t list)
{
    return load(quick_head(list)) > LIST_END;
}

/* Puts a block or slot on a quick list. */
static INLINE void push(size_t list, void *payload)
{
    store(payload, load(quick_head(list)));
    store(quick_head(list), offset_of(payload));
}

/* Takes the newest block or slot off a quick list, and prefetches the next one into the cache. */
static INLINE void *pop(size_t list)
{
    REQUIRE(can_pop(list));
    char *const payload = address_of(load(quick_head(list)));
    const offset_t next = load(payload);
    store(quick_head(list), next);
    __builtin_prefetch(address_of(next));
    return payload;
}

/* Frees and coalesces the blocks on the last list. Large blocks waste too much to stay there. */
static INLINE void flush_large(void)
{
    while (can_pop(last_list))
        free_block(offset_of(pop(last_list)));
}

/* ========================================== Runs ============================================== */

/* A run's free slots go on their class's quick list, so the fast paths never use the run itself. A
 * flush moves them to a singly linked list inside their run; they are then called returned slots.
 *
 * Each class also has a doubly linked list of its runs that have returned slots. A run's node (its
 * two links) is stored in its last returned slot, which needs no link of its own.
 *
 * The trailer, after the slots, has three bytes: */
enum {
    RETURNED_COUNT = RUN_BYTES, /* the number of returned slots; if 0, the next two are unused */
    FIRST_RETURNED, /* the first slot on the list, in double words from the start of the run */
    LAST_RETURNED,  /* the last slot, in the same unit */
};

static size_t returned_bytes; /* the total size of all returned slots */

/* The address of one byte of a trailer. */
static INLINE uint8_t *byte_at(offset_t offset)
{
    return (uint8_t *)address_of(offset);
}

/* The run map's entry for any offset: the class of the run there, a link to a group, or else 0. */
static INLINE size_t map_entry(offset_t offset)
{
    return offset / RUN_SIZE < map_length ? (uint8_t)tables[RUN_MAP + offset / RUN_SIZE] : 0;
}

/* The address of that entry, for an offset that the map covers. */
static INLINE uint8_t *map_address(offset_t offset)
{
    REQUIRE(offset / RUN_SIZE < map_length);
    return (uint8_t *)tables + RUN_MAP + offset / RUN_SIZE;
}

/* Whether a map entry is the class of a run. */
static INLINE bool is_run_class(size_t entry)
{
    return entry != 0 && entry < RUN_CLASSES;
}

/* The offset of the head of a class's list of runs with returned slots. */
static INLINE offset_t runs_head(size_t cls)
{
    return offset_of(tables) + RUN_TABLE + cls * DWORD;
}

/* The address of a class's demand: a count of the new blocks and runs that it has needed. */
static INLINE char *demand(size_t cls)
{
    return tables + RUN_TABLE + cls * DWORD + WORD;
}

/* How many slots a run of this class has. A 32-bit division is faster. */
static INLINE size_t slots_in_run(size_t cls)
{
    return RUN_BYTES / DWORD / (uint32_t)cls;
}

/* The first or last returned slot of a run. `which` is FIRST_RETURNED or LAST_RETURNED. */
static INLINE offset_t returned_slot(offset_t run, size_t which)
{
    return run + (size_t)*byte_at(run + which) * DWORD;
}

/* Turns an allocated block into a run, and puts its slots on the class's quick list. */
static INLINE void start_run(offset_t run, size_t cls)
{
    REQUIRE(run % RUN_SIZE == 0 && size_of(run) == RUN_SIZE);
    const size_t slot_size = cls * DWORD;
    offset_t slot = run;
    for (; slot + 2 * slot_size <= run + RUN_BYTES; slot += slot_size)
        set_word(slot, slot + slot_size);
    set_word(slot, load(quick_head(cls)));
    store(quick_head(cls), run);
    *byte_at(run + RETURNED_COUNT) = 0;
    *map_address(run) = (uint8_t)cls;
}

/* Takes a run off its class's list, and resets its count. The caller takes the returned slots. */
static INLINE void take_returned(offset_t run, size_t cls)
{
    list_remove(returned_slot(run, LAST_RETURNED));
    returned_bytes -= *byte_at(run + RETURNED_COUNT) * cls * DWORD;
    *byte_at(run + RETURNED_COUNT) = 0;
}

/* Moves the returned slots of a class's first run to its empty quick list, and pops one. */
static INLINE void *reuse_run(size_t cls)
{
    const offset_t node = word(runs_head(cls));
    const offset_t run = round_down(node, RUN_SIZE);
    REQUIRE(node != NONE && !can_pop(cls));
    take_returned(run, cls);
    set_word(node, LIST_END);
    store(quick_head(cls), returned_slot(run, FIRST_RETURNED));
    return pop(cls);
}

/* Returns a slot from a quick list to its run, along with the next slots on the list that are in
 * the same run. Frees the run if all its slots are returned. The result is the rest of the list. */
static INLINE offset_t return_slots(offset_t first, size_t cls)
{
    const offset_t run = round_down(first, RUN_SIZE);
    const size_t earlier = *byte_at(run + RETURNED_COUNT);
    size_t count = 1;
    offset_t last = first;
    for (; word(last) - run < RUN_SIZE; last = word(last))
        count++;
    const offset_t rest = word(last);

    if (earlier != 0) {
        set_word(last, returned_slot(run, FIRST_RETURNED));
    } else {
        *byte_at(run + LAST_RETURNED) = (uint8_t)((last - run) / DWORD);
        list_insert(runs_head(cls), last);
    }
    *byte_at(run + FIRST_RETURNED) = (uint8_t)((first - run) / DWORD);
    *byte_at(run + RETURNED_COUNT) = (uint8_t)(earlier + count);
    returned_bytes += count * cls * DWORD;
    if ((earlier + count + 1) * cls * DWORD > RUN_BYTES) {
        take_returned(run, cls);
        *map_address(run) = 0;
        free_block(run);
    }
    return rest;
}

/* ========================================= Groups ============================================= */

/* A few slots in use would keep other sizes from using a whole run. So such a run is broken up: its
 * returned slots become free blocks, and each sequence of adjacent slots in use becomes a group. A
 * group is an allocated block. Its header is in the slot before it, and its trailer in the next.
 *
 *     | header | used | used | returned | returned | returned | used | returned ...
 *     | header | used | used | trailer | free block  | header | used | trailer | free ...
 *
 * The run's map entry then becomes the head of a list of its groups. A link in that list is a byte:
 * RUN_CLASSES plus the group's position in the run in double words, or 0 at the end. */
enum { NEXT_GROUP, GROUP_CLASS }; /* the bytes of a group's trailer */

enum {
    SPARSE_PERCENT = 70,   /* a run is sparse if this percentage of its slots is returned */
    PRESSURE_DIVISOR = 8,  /* if returned slots take over 1/N of the heap, break up others too */
    BREAKUP_DIVISOR = 32,  /* one pass frees returned slots that total about 1/N of the heap */
    DELAY_DIVISOR = 16,    /* breakup_delay is 1/N of the size of the examined runs */
    RETURNED_DIVISOR = 64, /* if the heap can grow, returned slots must first take 1/N of it, */
    RETURNED_BYTES = 8192  /* plus this, which matters in a small heap */
};

/* Bytes that must be requested before the runs are examined again. It bounds the average cost. */
static size_t breakup_delay;

/* The offset at which a group's slots end and its trailer starts. */
static INLINE offset_t group_end(offset_t group)
{
    return group + size_of(group) - DWORD;
}

/* The group that a link points to. `inside` is any offset in the broken-up run. */
static INLINE offset_t linked_group(const uint8_t *link, offset_t inside)
{
    return round_down(inside, RUN_SIZE) + (size_t)(*link - RUN_CLASSES) * DWORD;
}

/* Turns an allocated block into a group, at the front of its run's list. */
static INLINE void add_group(offset_t group, size_t cls)
{
    *byte_at(group_end(group) + GROUP_CLASS) = (uint8_t)cls;
    *byte_at(group_end(group) + NEXT_GROUP) = *map_address(group);
    *map_address(group) = (uint8_t)(RUN_CLASSES + group % RUN_SIZE / DWORD);
}

/* The link to the group that contains an offset in a broken-up run, or NULL if no group does. */
static OUT_OF_LINE uint8_t *link_to_group(offset_t offset)
{
    for (uint8_t *link = map_address(offset); *link != 0;) {
        const offset_t group = linked_group(link, offset);
        if (offset - group < size_of(group))
            return link;
        link = byte_at(group_end(group) + NEXT_GROUP);
    }
    return NULL;
}

/* The class of the slot at an offset, in a run or in a group; or 0 for an ordinary block. */
static INLINE size_t class_of_slot(offset_t offset)
{
    if (map_entry(offset) < RUN_CLASSES)
        return map_entry(offset);
    const uint8_t *const link = link_to_group(offset);
    return link != NULL ? *byte_at(group_end(linked_group(link, offset)) + GROUP_CLASS) : 0;
}

/* Frees a group's slots from `from` up to `to`. What is left on each side becomes a group. */
static OUT_OF_LINE void free_in_group(uint8_t *link, offset_t from, offset_t to)
{
    const offset_t group = linked_group(link, from);
    const size_t cls = *byte_at(group_end(group) + GROUP_CLASS);
    *link = *byte_at(group_end(group) + NEXT_GROUP);
    const offset_t after = to < group_end(group) ? split(group, to - group) : NONE;
    if (from > group) {
        trim_back(group, from - group + DWORD);
        add_group(group, cls);
    } else {
        free_block(group);
    }
    if (after != NONE)
        add_group(after, cls);
}

/* Breaks up a run if that gives a free block of `size` bytes, counting the run's free neighbours.
 * With size 0, it always does. The whole run first becomes one group. Then each sequence of
 * returned slots is freed from it. */
static INLINE void break_up_run(offset_t run, size_t cls, size_t size)
{
    const size_t slot_size = cls * DWORD;
    const size_t end = slots_in_run(cls) * slot_size;
    bool is_returned[RUN_SIZE / DWORD] = {false}; /* indexed by position, in double words */
    offset_t slot = returned_slot(run, FIRST_RETURNED);
    for (size_t left = *byte_at(run + RETURNED_COUNT); left > 0; left--, slot = word(slot))
        is_returned[(slot - run) / DWORD] = true;

    size_t span = free_before(run) + DWORD; /* includes a DWORD for a group's trailer and header */
    for (size_t at = 0; at < end && span < size + DWORD; at += slot_size)
        span = is_returned[at / DWORD] ? span + slot_size : 0;
    if (span == 0 || span + RUN_SIZE - end + free_at(run + RUN_SIZE) < size + DWORD)
        return;

    take_returned(run, cls);
    *map_address(run) = 0;
    trim_back(run, end + DWORD);
    add_group(run, cls);
    for (size_t from = 0, to = 0; from < end; from = to += slot_size) {
        while (is_returned[to / DWORD])
            to += slot_size;
        if (to > from)
            free_in_group(map_address(run), run + from, run + to);
    }
}

/* Whether to look for runs to break up, before the heap grows by `size` bytes or malloc fails. */
static INLINE bool breakup_is_due(size_t size, bool heap_is_full)
{
    if (returned_bytes <= (heap_is_full ? size : heap_end / RETURNED_DIVISOR + RETURNED_BYTES))
        return false;
    breakup_delay -= min(breakup_delay, size);
    return breakup_delay == 0;
}

/* Breaks up sparse runs. If many slots are returned, it also breaks up other runs that give room
 * for `size` bytes. It skips each class's first run, or the class would soon need a new one. */
static OUT_OF_LINE void break_up_runs(size_t size)
{
    const size_t goal = returned_bytes - min(returned_bytes, heap_end / BREAKUP_DIVISOR + size);
    size_t examined = 0;
    for (size_t cls = RUN_CLASSES - 1; cls > 0; cls--) {
        const offset_t first = word(runs_head(cls));
        for (offset_t node = first != NONE ? word(next_link(first)) : NONE; node != NONE;) {
            const offset_t run = round_down(node, RUN_SIZE);
            node = word(next_link(node));
            if (returned_bytes < goal)
                return;
            examined += RUN_SIZE;
            if (100U * *byte_at(run + RETURNED_COUNT) >= SPARSE_PERCENT * slots_in_run(cls))
                break_up_run(run, cls, 0);
            else if (returned_bytes > heap_end / PRESSURE_DIVISOR)
                break_up_run(run, cls, size);
        }
    }
    breakup_delay = examined / DELAY_DIVISOR;
}

/* ========================================== Tables ============================================ */

enum {
    BLOCKS_FOR_TABLES = 16, /* a heap with this many blocks gets tables at the next malloc */
    TABLES_DIVISOR = 4,     /* the tables get 1/N extra room, so that they seldom move */
};

/* Creates the tables in an allocated block, or moves them there. The map gets all spare bytes. */
static OUT_OF_LINE void move_tables(offset_t block)
{
    const offset_t old = offset_of(tables);
    REQUIRE(size_of(block) - WORD >= RUN_MAP + map_length && !can_pop(last_list));
    tables = memset(address_of(block), 0, size_of(block) - WORD);
    if (!has_tables()) { /* sort the one bin's blocks into the new bins */
        last_list = LISTS - 1;
        bin_mask = binned_bytes = 0;
        for (size_t list = 0; list < LISTS; list++)
            store(quick_head(list), LIST_END);
        for (offset_t node = word(old), next; node != NONE; node = next) {
            next = word(next_link(node));
            bin_insert(node, size_of(node));
        }
    } else { /* each doubly linked list's first node must link back to the new head */
        memcpy(tables, address_of(old), RUN_MAP + map_length);
        for (offset_t head = block; head < block + RUN_MAP; head += DWORD)
            set_word(word(head), head);
        free_block(old);
    }
    map_length = size_of(block) - WORD - RUN_MAP;
}

/* Moves the tables to a block with room for this many map entries. Returns false if there is no
 * such block, and the old tables then stay in use. */
static OUT_OF_LINE bool grow_tables(size_t entries)
{
    const size_t size = block_size_for(RUN_MAP + entries + (RUN_MAP + entries) / TABLES_DIVISOR);
    const offset_t fit = find_fit(size);
    const offset_t block = fit != NONE ? place(fit, size) : from_wilderness(size);
    if (block != NONE)
        move_tables(block);
    return block != NONE;
}

/* Creates the tables if the heap now has enough blocks. */
static INLINE void add_tables_if_due(void)
{
    size_t blocks = 0;
    for (offset_t at = FIRST_BLOCK; at < wilderness && blocks < BLOCKS_FOR_TABLES;
         at += size_of(at))
        blocks++;
    if (blocks == BLOCKS_FOR_TABLES)
        grow_tables(0);
}

/* Moves the tables to the start of the previous block if it is free and large enough, so that they
 * do not divide the free space.     | free | tables | free |  ->  | tables | free | */
static INLINE void move_tables_down(void)
{
    const offset_t block = offset_of(tables);
    if (has_tables() && free_before(block) >= size_of(block))
        move_tables(place(block - free_before(block), size_of(block)));
}

/* ========================================= Flushing =========================================== */

enum {
    FLUSH_DIVISOR = 128, /* a flush is worth its time once 1/N of the heap has been freed, */
    FLUSH_BYTES = 512,   /* plus this, which matters in a small heap */
    HUGE_DIVISOR = 16,   /* always flush before growing by more than 1/N of the heap */
};

/* Over time, a quick list's blocks become scattered over the heap, which causes cache misses in a
 * large program. So a build with long runs also flushes whenever this many bytes have been freed,
 * while they are still in the cache. */
enum { EARLY_FLUSH = RUN_BYTES > 512 ? 256 << 10 : 0 };

static size_t freed_dwords;  /* freed since the last flush, counting at most LARGE_BLOCK for each */
static uint64_t freed_lists; /* a bit for each quick list that free has pushed on since then */
static offset_t flushed_at;  /* the heap's size at the last flush */

/* Frees a block from a quick list, along with the next blocks on the list that are adjacent to it
 * in the heap. Programs often free in address order. Returns the rest of the list. */
static INLINE offset_t free_adjacent(offset_t block, size_t size)
{
    offset_t next = word(block);
    offset_t end = block + size;
    for (; next == end && map_entry(next) == 0; next = word(next))
        end += size;
    for (; next == block - size && map_entry(next) == 0; next = word(next))
        block = next;
    set_header(block, (end - block) | (header(block) & PREV_FREE));
    free_block(block);
    return next;
}

/* Empties the quick lists in a mask. Slots of runs are returned, and everything else is freed. */
static OUT_OF_LINE void empty_lists(uint64_t lists)
{
    freed_lists &= ~lists;
    for (lists &= bit(last_list) - 1; lists != 0; lists &= lists - 1) {
        const size_t cls = lowest_bit(lists);
        offset_t next = load(quick_head(cls));
        store(quick_head(cls), LIST_END);
        while (next > LIST_END) {
            const offset_t block = next;
            uint8_t *link = NULL;
            if (is_run_class(map_entry(block))) {
                next = return_slots(block, cls);
            } else if (map_entry(block) != 0 && (link = link_to_group(block)) != NULL) {
                next = word(block);
                free_in_group(link, block, block + cls * DWORD);
            } else {
                next = free_adjacent(block, class_block_size(cls));
            }
        }
    }
}

/* Empties the last quick list and the lists in a mask, which must include all of freed_lists. */
static OUT_OF_LINE void flush(uint64_t lists)
{
    freed_dwords = 0;
    flushed_at = heap_end;
    flush_large();
    empty_lists(lists);
    move_tables_down();
}

/* Whether growing the heap by this much always justifies a flush first. */
static INLINE bool is_huge(size_t growth)
{
    return growth > heap_end / HUGE_DIVISOR;
}

/* Whether to flush before the heap grows for `size` bytes. Normally enough must have been freed,
 * and if the heap has grown since the last flush, it must have grown enough too. But even one block
 * on a quick list can divide a large free area, so there is always a flush before huge growth. */
static INLINE bool flush_is_due(size_t size)
{
    const size_t enough = heap_end / FLUSH_DIVISOR + FLUSH_BYTES;
    const size_t grown = heap_end - flushed_at;
    const bool enough_was_freed = freed_dwords * DWORD >= enough;
    const bool must_wait = grown != 0 && grown + size < enough;
    return (enough_was_freed && !must_wait) || is_huge(freed_dwords != 0 ? grown + size : size);
}

/* ======================================== The reserve ========================================= */

/* Blocks of similar size tend to be freed together, but can coalesce only if they are adjacent. So
 * runs, and small blocks that are requested between large ones, come from the reserve: a block set
 * aside from the wilderness. It may stay unused, so it is large only while the heap grows steadily.
 *     | a | BBB | a | BBB | a | BBB |   becomes   | a | a | a | BBB | BBB | BBB | */
enum {
    NEW_RESERVE_DIVISOR = 16, /* a new reserve is 1/N of the growth since the last flush, */
    RESERVE_DIVISOR = 64,     /* but at most 1/N of the heap */
};

static offset_t reserve;     /* an allocated block, or NONE */
static size_t last_new_size; /* of the last block that from_new_space took from the wilderness */

/* Frees what is left of the reserve. */
static OUT_OF_LINE void release_reserve(void)
{
    if (reserve != NONE)
        free_block(reserve);
    reserve = NONE;
}

/* Allocates a block at a multiple of `unit` from the reserve, making a new reserve if this one is
 * too short. Returns NONE if the heap cannot grow enough. */
static INLINE offset_t from_reserve(size_t size, size_t unit)
{
    if (reserve == NONE || round_up(reserve, unit) + size > reserve + size_of(reserve)) {
        release_reserve();
        const size_t gap = round_up(wilderness, unit) - wilderness;
        const size_t bytes =
            min((heap_end - flushed_at) / NEW_RESERVE_DIVISOR, heap_end / RESERVE_DIVISOR);
        reserve = from_wilderness(gap + max(size, round_down(bytes, size)));
        if (reserve == NONE)
            return NONE;
    }
    const offset_t block = trim_front(reserve, round_up(reserve, unit));
    reserve = size_of(block) > size ? split(block, size) : NONE;
    return block;
}

/* Allocates a block from the reserve if it is under half of last_new_size, and otherwise from the
 * wilderness. Returns NONE if the heap cannot grow enough. */
static INLINE offset_t from_new_space(size_t size)
{
    if (size < last_new_size / 2)
        return from_reserve(size, DWORD);
    last_new_size = size;
    return from_wilderness(size);
}

/* ======================================== Placement =========================================== */

enum {
    RUN_DEMAND = RUN_BYTES > 512 ? 128 : 3, /* the demand at which a class gets its first run */
    ENTRIES_PER_DEMAND = 16, /* that demand rises by 1 for this many new entries in the run map */
    DEMAND_PER_RUN = 64,     /* for this much demand, a class gets one more run at a time, */
    MAX_RUNS = 8,            /* up to this many; more would save little time */
    ROOM_FOR_RUN = 2 * RUN_SIZE - DWORD, /* a free block this large holds a run at any offset */
    SMALL_FREE_DIVISOR = 256, /* if over 1/N of the heap is free, use small free blocks first */
    SMALL_HEAP = 1 << 20,     /* see malloc_small */
    SEARCH_DIVISOR = 32,      /* search a whole bin only if over 1/N of the heap is free */
};

/* Tries to find a free block of `size` bytes so that the heap need not grow: by a flush, by
 * breaking up runs, and by searching a whole bin. Each step runs only if it is due, but a full heap
 * always flushes and searches. A run that is not sparse is broken up only if that gives a free
 * block of `useful_size` bytes. Returns the block, or NONE. */
static INLINE offset_t make_room(size_t size, size_t useful_size, bool heap_is_full)
{
    offset_t fit = NONE;
    if (heap_is_full || flush_is_due(size)) {
        const bool everything = heap_is_full || is_huge(size);
        if (everything)
            release_reserve();
        flush(everything ? UINT64_MAX : freed_lists);
        fit = find_fit(size);
        if (fit != NONE || size <= free_at(wilderness))
            return fit;
    }
    if (breakup_is_due(size, heap_is_full)) {
        break_up_runs(useful_size);
        fit = find_fit(size);
    }
    if (fit == NONE && (heap_is_full || binned_bytes > heap_end / SEARCH_DIVISOR))
        fit = search_whole_bin(size, heap_is_full);
    return fit;
}

/* Sets errno for a failed request, and returns NULL. */
static void *out_of_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

/* When the heap cannot grow: allocates any block or returned slot that holds the request. */
static OUT_OF_LINE void *allocate_when_full(size_t request)
{
    const size_t size = block_size_for(request);
    const offset_t fit = make_room(size, size, true);
    const offset_t block = fit != NONE ? place(fit, size) : from_wilderness(size);
    if (block != NONE)
        return address_of(block);
    for (size_t cls = max(class_for(request), 1); cls < min(RUN_CLASSES, last_list); cls++)
        if (word(runs_head(cls)) != NONE)
            return reuse_run(cls);
    return out_of_memory();
}

/* Allocates a block of `size` bytes for a request, from the first of these that succeeds:
 *   1. a free block, by best fit;
 *   2. a free block that make_room finds, if the heap would otherwise grow;
 *   3. the reserve or the wilderness;
 *   4. anything that holds the request, if the heap cannot grow. */
static INLINE void *allocate(size_t size, size_t request)
{
    offset_t fit = find_fit(size);
    if (fit == NONE && size > free_at(wilderness))
        fit = make_room(size, size, false);
    const offset_t block = fit != NONE ? place(fit, size) : from_new_space(size);
    return block != NONE ? address_of(block) : allocate_when_full(request);
}

/* Whether a class should get runs. A run must take less space than the same number of blocks. And
 * the class's demand must justify a partly used run, and a map that covers the whole heap. */
static INLINE bool should_get_runs(size_t cls)
{
    const size_t unmapped = heap_end / RUN_SIZE - min(heap_end / RUN_SIZE, map_length);
    return slots_in_run(cls) * class_block_size(cls) > RUN_SIZE &&
           load(demand(cls)) >= RUN_DEMAND + unmapped / ENTRIES_PER_DEMAND;
}

/* A free block that holds a run, or NONE. A run must be aligned, so the best fit may not do. */
static INLINE offset_t find_fit_for_run(void)
{
    const offset_t fit = find_fit(RUN_SIZE);
    if (fit == NONE || round_up(fit, RUN_SIZE) + RUN_SIZE <= fit + size_of(fit))
        return fit;
    return find_fit(ROOM_FOR_RUN);
}

/* Whether a class should use a small free block for an ordinary block, instead of making a run in
 * `fit`. It should if the run would split a large free block, or would need new space although much
 * of the heap is free. */
static INLINE bool should_use_block(size_t cls, offset_t fit)
{
    const size_t size = fit != NONE ? size_of(fit) : 0;
    const size_t threshold = fit != NONE ? size : heap_end / SMALL_FREE_DIVISOR;
    if ((fit != NONE && size <= LARGE_FREE_BLOCK) || binned_bytes <= threshold + RUN_SIZE)
        return false;
    const offset_t small = find_fit(class_block_size(cls));
    return small != NONE && size_of(small) < ROOM_FOR_RUN;
}

/* Allocates one block for one or more runs: more for a higher demand and a larger heap. It uses the
 * free block `fit`, or the reserve if that is NONE. Returns NONE if the heap cannot grow. */
static INLINE offset_t allocate_runs(size_t cls, offset_t fit)
{
    const size_t runs = 1 + min(load(demand(cls)), heap_end / RUN_SIZE) / DEMAND_PER_RUN;
    const size_t size = min(runs, MAX_RUNS) * RUN_SIZE;
    if (fit == NONE)
        return from_reserve(size, RUN_SIZE);
    const offset_t start = round_up(fit, RUN_SIZE);
    const size_t room = round_down(fit + size_of(fit) - start, RUN_SIZE);
    return trim_front(place(fit, start - fit + min(size, room)), start);
}

/* Gives a class new runs. Returns false if an ordinary block is better, or the heap is full. */
static OUT_OF_LINE bool add_runs(size_t cls)
{
    flush_large();
    offset_t fit = find_fit_for_run();
    if (should_use_block(cls, fit))
        return false;
    if (fit == NONE && free_at(wilderness) < ROOM_FOR_RUN) {
        make_room(ROOM_FOR_RUN, class_block_size(cls), false);
        fit = find_fit_for_run();
        if (should_use_block(cls, fit))
            return false;
    }

    const offset_t first = allocate_runs(cls, fit);
    if (first == NONE)
        return false;
    size_t runs = size_of(first) / RUN_SIZE;
    if (first / RUN_SIZE + runs > map_length && !grow_tables(first / RUN_SIZE + runs)) {
        free_block(first);
        return false;
    }
    store(demand(cls), load(demand(cls)) + runs);
    while (--runs > 0)
        start_run(split(first, runs * RUN_SIZE), cls);
    start_run(first, cls);
    return true;
}

/* Allocates for a request that has no quick list of its own. It empties the last list first. */
static OUT_OF_LINE void *malloc_large(size_t request)
{
    if (request > MAX_REQUEST)
        return out_of_memory();
    flush_large();
    if (!has_tables())
        add_tables_if_due();
    return allocate(class_block_size(max(class_for(request), 1)), request);
}

/* Allocates for a request whose quick list is empty: a returned slot, a slot of a new run, or else
 * a block. Class 0 has no blocks, and uses those of class 1.
 *
 * An empty list in a class above MAX_SLOT suggests that sizes vary. The lists of those classes then
 * waste space by delaying coalescing. So in a small heap, where that matters most, this function
 * empties them. */
static OUT_OF_LINE void *malloc_small(size_t request, size_t cls)
{
    if (cls == 0 && request > MAX_REQUEST)
        return out_of_memory();
    if (cls == 0 && can_pop(++cls))
        return pop(cls);

    size_t size = class_block_size(cls);
    if (cls >= RUN_CLASSES) {
        if (heap_end < SMALL_HEAP && freed_lists >> RUN_CLASSES != 0)
            empty_lists(freed_lists >> RUN_CLASSES << RUN_CLASSES);
    } else if (word(runs_head(cls)) != NONE) {
        return reuse_run(cls);
    } else if (!should_get_runs(cls)) {
        store(demand(cls), load(demand(cls)) + 1);
    } else if (add_runs(cls)) {
        return pop(cls);
    } else {
        size = block_size_for(request); /* the class will use slots, so fit only this request */
    }
    return allocate(size, request);
}

/* ========================================= Resizing =========================================== */

enum {
    SLACK_DIVISOR = 8,  /* a growing block gets 1/N of its size as slack: room to grow into */
    SLIDE_DIVISOR = 16, /* a block slides (moves down) only by more than 1/N of its size */
};

/* How many bytes of a live block or slot may be used. */
size_t mm_usable_size(const void *ptr)
{
    const size_t cls = class_of_slot(offset_of(ptr));
    return cls != 0 || ptr == NULL ? cls * DWORD : size_of(offset_of(ptr)) - WORD;
}

/* The size to give a block that needs to grow. One that keeps growing in small steps gets slack,
 * so that the bytes copied stay in proportion to the bytes gained. */
static INLINE size_t with_slack(offset_t block, size_t size)
{
    const size_t slack = round_down(size_of(block) / SLACK_DIVISOR, DWORD);
    return header(block) & GROWN && size < size_of(block) + slack ? size + slack : size;
}

/* How far a block could slide down into the free block before it, or 0 if that is not worth the
 * copy. The last block leaves a gap, so that small blocks go there and not after it. */
static INLINE size_t slide_distance(offset_t block)
{
    const size_t size = size_of(block);
    size_t distance = free_before(block);
    if (block + size == wilderness)
        distance -= min(distance, round_down(size / SLIDE_DIVISOR / 2, DWORD));
    return distance > size / SLIDE_DIVISOR ? distance : 0;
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

/* Whether a block is the last one. */
static INLINE bool is_last(offset_t block)
{
    return block + size_of(block) == wilderness;
}

/* Whether the last block would have to grow the heap to reach this size, while a flush is due. */
static INLINE bool needs_flush_to_grow(offset_t block, size_t size)
{
    return size > heap_end - block && flush_is_due(size - size_of(block));
}

/* Whether a block that needs only `size` bytes should shrink. A GROWN block keeps its slack. */
static INLINE bool should_shrink(offset_t block, size_t size)
{
    const size_t have = size_of(block);
    return size <= have && (!(header(block) & GROWN) || size < have - have / SLACK_DIVISOR);
}

/* Enlarges a block into the free space after it. Returns false if the heap cannot grow enough. */
static INLINE bool extend_block(offset_t block, size_t size)
{
    const offset_t next = block + size_of(block);
    const size_t more = size - size_of(block);
    if ((next == wilderness ? from_wilderness(more) : place(next, more)) == NONE)
        return false;
    set_header(block, header(block) + more);
    return true;
}

/* Grows a block into the free space around it, and returns its new address. Returns NULL, with the
 * block unchanged, if that space is too small. A block that is not last slides down even if it need
 * not. The free space is then before the next block, which helps when many blocks grow at once. */
static OUT_OF_LINE void *grow_into_neighbours(offset_t block, size_t size)
{
    const size_t have = size_of(block);
    flush_large();
    if (is_last(block) && needs_flush_to_grow(block, size))
        flush(freed_lists);

    const bool last = is_last(block);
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

/* Moves a block or slot to a new one of `wanted` bytes or, if that fails, of `request` bytes. */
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

/* Shrinks a block or slot in place. But if the request is at most half its size and fits a slot, it
 * moves if it can: a slot cannot be split, and a small block would divide the space it frees. */
static OUT_OF_LINE void *shrink(void *ptr, size_t request)
{
    const bool halved = request <= MAX_SLOT && round_up(request, DWORD) <= mm_usable_size(ptr) / 2;
    void *const moved = halved ? relocate(ptr, request, request) : NULL;
    if (moved != NULL)
        return moved;
    if (class_of_slot(offset_of(ptr)) == 0)
        trim_back(offset_of(ptr), block_size_for(request));
    return ptr;
}

/* Enlarges a block: in place if it can, or else by moving it. Even a failed move may flush, which
 * can free the block's neighbours, so it then tries in place again. Only large blocks are marked
 * GROWN. From the other quick lists, mm_malloc would reuse a block without clearing the flag. */
static OUT_OF_LINE void *grow(offset_t block, size_t request)
{
    const size_t size = block_size_for(request);
    void *ptr = grow_into_neighbours(block, size);
    if (ptr == NULL)
        ptr = relocate(address_of(block), request, with_slack(block, size) - WORD);
    if (ptr == NULL)
        ptr = grow_into_neighbours(block, size);
    if (ptr != NULL && size >= LARGE_BLOCK)
        set_header(offset_of(ptr), header(offset_of(ptr)) | GROWN);
    return ptr;
}

/* ======================================== Interface =========================================== */

/* Starts a heap without tables, at the first aligned byte. The memory may hold any old data. */
int mm_init(void)
{
    char *const start = mem_sbrk(FIRST_BLOCK);
    const size_t padding = -(uintptr_t)start % DWORD;
    if ((intptr_t)start == -1 || (padding != 0 && (intptr_t)mem_sbrk((int)padding) == -1))
        return -1;
    heap = memset(start + padding, 0, FIRST_BLOCK);
    wilderness = heap_end = FIRST_BLOCK;
    tables = address_of(WORD);
    last_list = map_length = 0;
    store(quick_head(0), LIST_END);
    bin_mask = binned_bytes = 0;
    search_budget = 0;
    returned_bytes = breakup_delay = 0;
    reserve = NONE;
    freed_lists = last_new_size = freed_dwords = flushed_at = 0;
    return 0;
}

/* Allocates at least `size` bytes, even for 0. The fast path reuses the newest block on the
 * request's quick list. On the last list, that block must be of the right size, and not GROWN. */
void *mm_malloc(size_t size)
{
    const size_t cls = class_for(size);
    if (LIKELY(cls < last_list))
        return can_pop(cls) ? pop(cls) : malloc_small(size, cls);
    const offset_t newest = load(quick_head(last_list));
    if (can_pop(last_list) && (header(newest) & ~(size_t)PREV_FREE) == class_block_size(cls))
        return pop(last_list);
    return malloc_large(size);
}

/* Puts a freed slot of class `cls` on its quick list. If `cls` is 0, `ptr` is a block. */
static INLINE void free_to_list(void *ptr, size_t cls)
{
    if (cls == 0) {
        cls = class_of_block(offset_of(ptr));
        if (cls >= last_list) {
            freed_dwords += LARGE_BLOCK / DWORD;
            push(last_list, ptr);
            return;
        }
    }
    freed_dwords += cls;
    freed_lists |= bit(cls);
    push(cls, ptr);
    if (EARLY_FLUSH != 0 && UNLIKELY(freed_dwords > EARLY_FLUSH / DWORD))
        flush(freed_lists);
}

/* The slow path of mm_free, for a block or slot inside a broken-up run. */
static OUT_OF_LINE void free_in_broken_run(void *ptr)
{
    free_to_list(ptr, class_of_slot(offset_of(ptr)));
}

/* Frees a block or slot by putting it on a quick list. A slot's class is in the run map, and a
 * block's class follows from its header. */
void mm_free(void *ptr)
{
    const size_t entry = map_entry(offset_of(ptr));
    if (UNLIKELY(entry >= RUN_CLASSES))
        free_in_broken_run(ptr);
    else if (entry != 0 || ptr != NULL)
        free_to_list(ptr, entry);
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
    if (class_of_slot(block) != 0)
        return size <= mm_usable_size(ptr) ? shrink(ptr, size) : relocate(ptr, size, size);

    const size_t need = block_size_for(size);
    if (should_shrink(block, need))
        return shrink(ptr, size);
    const bool should_slide = header(block) & PREV_FREE && slide_distance(block) != 0;
    if (!should_slide && need <= size_of(block))
        return ptr;
    if (!should_slide && is_last(block) && !needs_flush_to_grow(block, need) &&
        extend_block(block, need))
        return ptr;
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

/* Allocates at a multiple of `alignment`. It asks for enough extra bytes to reach such an address.
 * It also asks for more than MAX_SLOT, so that it gets a block, which can be split. Then it frees
 * the unused part at each end. */
void *mm_aligned_alloc(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
        errno = EINVAL;
        return NULL;
    }
    if (alignment <= DWORD)
        return mm_malloc(size);
    if (alignment > MAX_REQUEST || size > MAX_REQUEST)
        return out_of_memory();
    const size_t need = block_size_for(size);
    void *const ptr = mm_malloc(max(need + alignment - DWORD - WORD, MAX_SLOT + 1));
    if (ptr == NULL)
        return NULL;
    const offset_t block = trim_front(offset_of(ptr), offset_of(ptr) + -(uintptr_t)ptr % alignment);
    trim_back(block, need);
    return address_of(block);
}

/* Adds up the usable bytes of all live blocks and slots, by a flush and a walk of the heap. */
size_t mm_used_bytes(void)
{
    flush(UINT64_MAX);
    size_t used = 0;
    for (offset_t block = FIRST_BLOCK; block < wilderness; block += size_of(block)) {
        const size_t entry = map_entry(block);
        if (is_run_class(entry))
            used += (slots_in_run(entry) - *byte_at(block + RETURNED_COUNT)) * entry * DWORD;
        else if (!(header(block) & FREE) && block != offset_of(tables) && block != reserve)
            used += size_of(block) - (class_of_slot(block) != 0 ? DWORD : WORD);
    }
    return used;
}

/* ========================================= Checker ============================================ */

/* The checker assumes that anything in the heap may be corrupt. It first walks the blocks in
 * address order, and tests each size before using it. Then it compares the map and every list with
 * that walk, and tests each link before following it. It stops at the first error, and never writes
 * to the heap. */

enum { CHECKPOINTS = 4096 };

typedef struct {
    bool print;            /* print each block and list entry, for mm_dump */
    size_t free_bytes;     /* bytes that belong in bins, minus those found there so far */
    size_t returned_bytes; /* the same for the returned slots of runs */
    /* checkpoints[i] is the first block at or after offset i * spacing. A short walk from there
     * shows whether a block really starts at some offset. */
    size_t spacing;
    size_t checkpoint_count;
    word_t checkpoints[CHECKPOINTS];
} walk_t;

/* Returns whether an invariant holds, and prints the error if it does not. */
static bool expect(bool holds, offset_t offset, const char *error)
{
    if (!holds)
        fprintf(stderr, "mm_check: heap offset %zu: %s\n", offset, error);
    return holds;
}

/* Whether the walk found a block at this offset. */
static bool is_block(const walk_t *walk, offset_t offset)
{
    if (offset >= wilderness || offset / walk->spacing >= walk->checkpoint_count)
        return false;
    offset_t block = (offset_t)walk->checkpoints[offset / walk->spacing];
    while (block < offset)
        block += size_of(block);
    return block == offset;
}

/* Whether the walk found an allocated block at this offset. */
static bool is_allocated(const walk_t *walk, offset_t block)
{
    return is_block(walk, block) && !(header(block) & FREE);
}

/* Whether a slot of this class starts at this offset. The map must have been checked. */
static bool is_slot(offset_t offset, size_t cls)
{
    if (cls == 0 || class_of_slot(offset) != cls)
        return false;
    const offset_t start = is_run_class(map_entry(offset))
                               ? round_down(offset, RUN_SIZE)
                               : linked_group(link_to_group(offset), offset);
    return (offset - start) % (cls * DWORD) == 0 && offset + cls * DWORD <= group_end(start);
}

/* What a block is used for, according to its header, the map and the globals. */
static const char *describe(offset_t block)
{
    if (header(block) & FREE)
        return "free";
    if (is_run_class(map_entry(block)))
        return "run";
    if (block == offset_of(tables))
        return "tables";
    return block == reserve ? "reserve" : "allocated";
}

/* Checks a block's size and PREV_FREE flag. A free block must be coalesced and have a footer. */
static bool check_block(offset_t block, bool after_free)
{
    const size_t size = size_of(block);
    const bool is_free = header(block) & FREE;
    return expect(size >= (is_free || block == reserve ? DWORD : MIN_BLOCK), block,
                  "block is too small") &&
           expect(size <= wilderness - block, block, "block extends into the wilderness") &&
           expect(after_free == ((header(block) & PREV_FREE) != 0), block,
                  "PREV_FREE does not match the previous block") &&
           expect(!is_free || (!after_free && block + size != wilderness), block,
                  "free block was not coalesced") &&
           expect(!is_free || size == word(footer_before(block + size)), block,
                  "footer differs from header");
}

/* Walks the heap. Since each block starts where the last one ended, none can overlap. */
static bool check_blocks(walk_t *walk)
{
    bool after_free = false;
    for (offset_t block = FIRST_BLOCK; block < wilderness; block += size_of(block)) {
        const size_t size = size_of(block);
        if (walk->print)
            fprintf(stderr, "%10zu %10zu  %s\n", block, size, describe(block));
        if (!check_block(block, after_free))
            return false;
        after_free = header(block) & FREE;
        walk->free_bytes += after_free && size >= MIN_BLOCK ? size : 0;
        while (walk->checkpoint_count <= block / walk->spacing)
            walk->checkpoints[walk->checkpoint_count++] = (word_t)block;
    }
    return expect(walk->free_bytes == binned_bytes, 0,
                  "free block sizes do not add up to binned_bytes");
}

/* Checks a broken-up run's list of groups. */
static bool check_groups(const walk_t *walk, offset_t run)
{
    size_t count = 0;
    for (const uint8_t *link = map_address(run); *link != 0; count++) {
        const offset_t group = linked_group(link, run);
        if (!expect(count < RUN_BYTES / DWORD && *link >= RUN_CLASSES &&
                        is_allocated(walk, group) && group + size_of(group) <= run + RUN_SIZE,
                    run, "group link does not point at a group"))
            return false;
        const size_t cls = *byte_at(group_end(group) + GROUP_CLASS);
        if (!expect(is_run_class(cls) && (size_of(group) - DWORD) % (cls * DWORD) == 0, group,
                    "group has the wrong class"))
            return false;
        if (walk->print)
            fprintf(stderr, "groups of class %zu: %zu\n", cls, group);
        link = byte_at(group_end(group) + NEXT_GROUP);
    }
    return true;
}

/* Checks that each nonzero map entry describes a real run, or a list of groups. */
static bool check_map(walk_t *walk)
{
    for (offset_t run = 0; run / RUN_SIZE < map_length; run += RUN_SIZE) {
        if (!is_run_class(map_entry(run))) {
            if (!check_groups(walk, run))
                return false;
        } else if (expect(is_allocated(walk, run) && size_of(run) == RUN_SIZE, run,
                          "run map entry does not match any run")) {
            walk->returned_bytes += *byte_at(run + RETURNED_COUNT) * map_entry(run) * DWORD;
        } else {
            return false;
        }
    }
    return expect(walk->returned_bytes == returned_bytes, 0,
                  "returned slots do not add up to returned_bytes");
}

/* Follows back links from `link` to the block whose own list of smaller blocks it is on. Returns
 * that block, or NONE if the link is on the bin's main list. */
static offset_t owner_of_list(offset_t link, offset_t bin_start)
{
    while (link != bin_start && link % DWORD == WORD)
        link = word(link - WORD);
    return link != bin_start ? link - 2 * WORD : NONE;
}

/* Checks a bin's bit in the mask, and that the bin has only free blocks of the right sizes. A cycle
 * cannot make this loop forever, because the second visit to a block fails the back link test. */
static bool check_bin(walk_t *walk, size_t bin)
{
    offset_t link = bin_head(bin);
    if (!expect((word(link) != NONE) == ((bin_mask & bit(bin)) != 0), link,
                "bin does not match its bit in bin_mask"))
        return false;
    for (offset_t block, owner;;) {
        while ((block = word(link)) == NONE && (owner = owner_of_list(link, bin_head(bin))) != NONE)
            link = next_link(owner);
        if (block == NONE)
            return true;
        if (!expect(is_block(walk, block), link, "bin's link does not point at a block") ||
            !expect(header(block) & FREE, block, "block in a bin is not marked free") ||
            !expect(size_of(block) >= MIN_BLOCK && bin_of(size_of(block)) == bin, block,
                    "free block is in the wrong bin") ||
            !expect(word(block) == link, block, "free block's back link is wrong"))
            return false;
        if (walk->print)
            fprintf(stderr, "bin %zu: %zu\n", bin, block);
        walk->free_bytes -= size_of(block);
        link = header(block) & HAS_SMALLER ? smaller_head(block) : next_link(block);
    }
}

/* Checks that a run's list of returned slots ends at this node, and matches the run's trailer. */
static bool check_returned(offset_t node, size_t cls)
{
    const offset_t run = round_down(node, RUN_SIZE);
    offset_t slot = returned_slot(run, FIRST_RETURNED);
    size_t length = 1;
    for (; slot != node && length < *byte_at(run + RETURNED_COUNT); slot = word(slot), length++)
        if (!expect(slot - run < RUN_SIZE && is_slot(slot, cls), run,
                    "returned slot is not a slot of this run"))
            return false;
    return expect(slot == node && node == returned_slot(run, LAST_RETURNED) &&
                      length == *byte_at(run + RETURNED_COUNT),
                  run, "returned slots do not match the run's trailer");
}

/* Checks a class's list of runs with returned slots. As in a bin, back links reveal any cycle. */
static bool check_runs(walk_t *walk, size_t cls)
{
    for (offset_t link = runs_head(cls), node; (node = word(link)) != NONE;
         link = next_link(node)) {
        if (!expect(map_entry(node) == cls && is_slot(node, cls), link,
                    "link to a run does not point at a slot") ||
            !expect(word(node) == link, node, "run's back link is wrong") ||
            !check_returned(node, cls))
            return false;
        const offset_t run = round_down(node, RUN_SIZE);
        if (walk->print)
            fprintf(stderr, "runs of class %zu: %zu\n", cls, run);
        walk->returned_bytes -= *byte_at(run + RETURNED_COUNT) * cls * DWORD;
    }
    return true;
}

/* Checks that the block or slot that `link` points to belongs on this quick list. */
static bool check_quick_link(const walk_t *walk, size_t list, offset_t link)
{
    const offset_t block = word(link);
    if (class_of_slot(block) != 0)
        return expect(is_slot(block, list), link, "quick list link is not a slot of its class");
    return expect(is_block(walk, block), link, "quick list link does not point at a block") &&
           expect(strcmp(describe(block), "allocated") == 0, block,
                  "quick list has a free or internal block") &&
           expect(min(class_of_block(block), last_list) == list, block,
                  "block is on the wrong quick list");
}

/* Checks a quick list. A double free creates a cycle. To detect one, this remembers the 1st, 2nd,
 * 4th, 8th ... block, and tests whether the remembered block appears again (Brent's algorithm). */
static bool check_quick_list(const walk_t *walk, size_t list)
{
    offset_t remembered = NONE;
    size_t length = 0;
    for (offset_t link = offset_of(quick_head(list)), block; (block = word(link)) != LIST_END;) {
        if (!check_quick_link(walk, list, link) ||
            !expect(block != remembered, block, "quick list has a cycle, as after a double free"))
            return false;
        if (walk->print)
            fprintf(stderr, "quick list %zu: %zu\n", list, block);
        length++;
        if ((length & (length - 1)) == 0)
            remembered = block;
        link = block;
    }
    return true;
}

/* Checks everything: the heap's bounds, its blocks, the allocator's own blocks, and each list. */
static bool check_heap(bool print)
{
    walk_t walk = {.print = print, .spacing = max(wilderness / CHECKPOINTS + 1, RUN_SIZE)};
    const size_t padding = offset_of(heap) - offset_of(mem_heap_lo());
    if (!expect(heap != NULL && padding < DWORD && padding + heap_end == mem_heapsize(), heap_end,
                "the heap is not the one that mm_init set up") ||
        !expect(wilderness <= heap_end, wilderness, "the wilderness is outside the heap") ||
        !check_blocks(&walk))
        return false;
    if (print)
        fprintf(stderr, "%10zu %10zu  wilderness\n", wilderness, free_at(wilderness));

    const offset_t own = offset_of(tables);
    if (!expect(!has_tables() ||
                    (is_allocated(&walk, own) && size_of(own) - WORD >= RUN_MAP + map_length),
                own, "the tables' block is damaged") ||
        !expect(reserve == NONE || is_allocated(&walk, reserve), reserve,
                "the reserve's block is damaged") ||
        !check_map(&walk))
        return false;
    for (size_t list = 0; list <= last_list; list++)
        if (!check_bin(&walk, list) || !check_quick_list(&walk, list) ||
            (list != 0 && list < RUN_CLASSES && !check_runs(&walk, list)))
            return false;
    return expect(walk.free_bytes == 0, own, "some free blocks cannot be reached from a bin") &&
           expect(walk.returned_bytes == 0, own, "some runs with returned slots are on no list");
}

/* Returns nonzero exactly when the heap is consistent, and otherwise prints the first error. */
int mm_check(void)
{
    return check_heap(false);
}

/* Prints every block and list, as far as the first error. */
void mm_dump(void)
{
    fprintf(stderr, "%10s %10s\n", "offset", "size");
    check_heap(true);
}
