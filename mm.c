/*
 * mm.c: a segregated explicit free-list allocator that is both tight and fast.
 *
 * It starts from the textbook's segregated fit (examples/segregated.c), and adds six things. Each
 * has a section below, and docs/design.md gives the reasons.
 *   1. Quick lists: free only puts a block on a list. A flush coalesces it later, to save memory.
 *   2. Runs: small blocks of one size are packed together, without headers.
 *   3. Groups: a run that is mostly unused is broken up, so that other sizes can use its space.
 *   4. The reserve: small blocks are kept apart from large ones, so that both coalesce better.
 *   5. Resizing: realloc uses the free space on both sides of a block, and leaves room to grow.
 *   6. Tables in the heap: the lab allows no global arrays, so a block holds the lists' heads.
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
 * QUICK LISTS. free pushes a block on the singly linked list for its size, which is called its
 * class, and malloc pops it from there. Large blocks share the last list. To its neighbours a
 * listed block is still allocated, until a flush really frees it.
 *
 * RUNS. A header adds a third to a 24-byte object. So a small class that is in demand gets runs:
 * allocated blocks that are cut into equal slots. Runs lie at multiples of their size. The run map
 * has a byte for each such place, which tells free whether a pointer is a slot, and of what class.
 *
 *     heap       ... block | header | slot | slot | slot | slot | notes | header | block ...
 *     run map         0             |              the slots' class              |    0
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
#define UNLIKELY(condition) __builtin_expect((condition) != 0, false)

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
    RUN_SIZE = RUN_BYTES + GRAIN, /* its slots, its notes, and the next header */
    MAX_SLOT = RUN_BYTES > 512 ? 15 * GRAIN : RUN_BYTES / 4, /* a larger slot saves nothing */
    RUN_CLASSES = MAX_SLOT / GRAIN + 1,
};

/* A header's low bits, which a size leaves clear. GROWN marks a large allocated block that realloc
 * has enlarged. In a free block, that bit is HAS_SMALLER: see "Bins". */
enum { FREE = 1, PREV_FREE = 2, GROWN = 4, HAS_SMALLER = 4, FLAGS = GRAIN - 1 };

/* The tables: pairs of words, and then the run map.
 *     | bin, quick list | ... LISTS times | runs, demand | ... RUN_CLASSES times | run map | */
enum { RUN_TABLE = LISTS * GRAIN, RUN_MAP = RUN_TABLE + RUN_CLASSES * GRAIN };

/* An offset must fit in a word, and the sum of two requests must not overflow. */
static const size_t MAX_HEAP_END = (size_t)(word_t)-1;
static const size_t MAX_REQUEST = (size_t)(word_t)-1 / 2 - MIN_BLOCK;

_Static_assert(GRAIN == 2 * WORD, "MM_ALIGNMENT must be 8 or 16");
_Static_assert((FREE | PREV_FREE | GROWN) <= FLAGS, "a size must leave room for the flags");
_Static_assert(RUN_BYTES % GRAIN == 0, "slots must be aligned");
_Static_assert(RUN_CLASSES + RUN_BYTES / GRAIN <= UINT8_MAX + 1, "a map entry is a byte");

static char *heap;          /* offset 0 */
static offset_t wilderness; /* where the next block at the end would have its payload */
static offset_t heap_end;   /* the heap's size */

static char *tables;      /* a block's payload; in a young heap, the two words before the blocks */
static size_t last_list;  /* the highest bin and quick list: LISTS - 1, or 0 in a young heap */
static size_t map_length; /* no run lies beyond the map */

/* A young heap has so few blocks that tables would be a large part of it. It does without them, and
 * has one bin and one quick list. */
static INLINE bool is_young(void)
{
    return last_list == 0;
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
    LEAST_TRIES = 2,   /* blocks that a search compares in a bin, */
    MOST_TRIES = 8,    /* and for a large size; more barely improves the fit */
    LARGE_HOLE = 4096, /* a free block that is worth keeping whole for a large request */
    SEARCH_CREDIT = 8, /* blocks that each failed search earns towards a search of the whole bin */
};

static uint64_t bin_mask;   /* a bit for each bin that is not empty */
static size_t binned_bytes; /* the total size of the blocks in bins */
static ptrdiff_t
    search_credit; /* blocks that search_whole_bin may still visit; a debt if below 0 */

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

/* Moves a free block, which is on some list, to the front of another. */
static INLINE void move_to(offset_t head, offset_t block)
{
    list_remove(block);
    list_insert(head, block);
}

/* In a full heap, pair_blocks puts blocks of a bin on the lists of larger ones. This is the head of
 * such a list, in a block that is marked HAS_SMALLER. */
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
    /* The bin becomes empty if the back link is its head and nothing follows. A branch here could
     * not be predicted. If the link is no head, `bin` is unused, and the % keeps the shift legal.
     */
    const size_t bin = (word(block) - bin_head(0)) / GRAIN;
    const bool only = (bin <= last_list) & (word(next_link(block)) == NONE);
    list_remove(block);
    bin_mask &= ~((uint64_t)only << bin % LISTS);
    binned_bytes -= size;
}

/* The smallest block of at least `size` bytes among so many at the front of a bin, or NONE. */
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

/* A free block of at least `size` bytes, or NONE. It tries the size's own bin, where a larger size
 * has more to lose and so gets more tries. Then the mask gives the next bin that has any block. All
 * of those fit, so the first will do, unless it is a large one that a later request may need. */
static INLINE offset_t find_fit(size_t size)
{
    const size_t own = bin_of(size);
    const uint64_t ahead = bin_mask >> own;
    const size_t tries = min(LEAST_TRIES + size / GRAIN / LISTS, MOST_TRIES);
    const offset_t fit = ahead & 1 ? best_in_bin(own, size, tries) : NONE;
    if (fit != NONE || ahead <= 1)
        return fit;
    const size_t next = own + 1 + lowest_bit(ahead >> 1);
    const offset_t first = word(bin_head(next));
    return size_of(first) < LARGE_HOLE ? first : best_in_bin(next, size, MOST_TRIES);
}

/* Shortens a bin to its largest block, and so makes it a pairing heap. In each round, the smaller
 * of every two blocks goes on the list of the larger. No block is hidden behind a smaller one. */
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

/* After find_fit has failed, looks for fits further down the bin, and moves them to the front.
 * Returns one, or NONE. The credit keeps the average cost flat, however long the bin is. An
 * `urgent` search goes on without credit, and then shortens the bin for the next one. */
static INLINE offset_t search_whole_bin(size_t size, bool urgent)
{
    offset_t fit = NONE;
    const offset_t head = bin_head(bin_of(size));
    search_credit = (search_credit < 0 ? search_credit : 0) + SEARCH_CREDIT;
    const bool owes = search_credit <= 0;
    if (word(head) == NONE || (owes && !urgent))
        return NONE;
    for (offset_t block = word(head), next; block != NONE; block = next, search_credit--) {
        next = word(next_link(block));
        if (size_of(block) >= size)
            move_to(head, fit = block);
    }
    if (owes && !is_young())
        pair_blocks(head);
    return fit;
}

/* ================================= Splitting and coalescing =================================== */

/* The heap grows by at least this share of itself. That saves calls, but may stay unused.
 * Here and below, a SHARE of 8 means an eighth. */
enum { GROWTH_SHARE = 1024 };

/* Writes a free block's header and footer, and lists it. The caller updates its neighbours. */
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
        free_block(block);
    }
    return start;
}

/* Frees what an allocated block has beyond `size` bytes. */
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
        piece = min(bytes, round_down(INT_MAX, GRAIN));
        if ((intptr_t)mem_sbrk((int)piece) == -1)
            return false;
        heap_end += piece;
    }
    return true;
}

/* Allocates a block from the wilderness, or returns NONE if the heap cannot grow enough. It grows
 * by the usual step or, if that is too little or is refused, by just the shortfall. */
static INLINE offset_t from_wilderness(size_t size)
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

/* The link that ends a list. It is not 0, so that mm_check notices a freed block that was cleared.
 */
enum { LIST_END = 1 };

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

/* Whether a quick list has any block or slot. */
static INLINE bool has_listed(size_t list)
{
    return load(quick_head(list)) > LIST_END;
}

/* Puts a block or slot on a quick list. */
static INLINE void push(size_t list, void *payload)
{
    store(payload, load(quick_head(list)));
    store(quick_head(list), offset_of(payload));
}

/* Takes the newest block or slot off a quick list, and starts to load the next into the cache. */
static INLINE void *pop(size_t list)
{
    REQUIRE(has_listed(list));
    char *const payload = address_of(load(quick_head(list)));
    const offset_t next = load(payload);
    store(quick_head(list), next);
    __builtin_prefetch(address_of(next));
    return payload;
}

/* Frees the blocks on the last list. Large blocks would waste too much if they waited long. */
static INLINE void flush_large(void)
{
    while (has_listed(last_list))
        free_block(offset_of(pop(last_list)));
}

/* ========================================== Runs ============================================== */

/* A run's slots go on their class's quick list, so malloc and free never look at the run. Only a
 * flush returns slots to their run, where they form a singly linked list. The last slot of that
 * list needs no link. So it serves as the run's node, in a doubly linked list of the class's runs
 * that have returned slots. Three bytes after the slots, the run's notes, describe all this. */
enum {
    RETURNED = RUN_BYTES, /* how many slots are returned. If none, the other two mean nothing */
    FIRST_RETURNED,       /* where the list starts, in grains from the start of the run */
    LAST_RETURNED,        /* and where it ends */
};

static size_t returned_bytes; /* in all runs */

/* The byte at an offset, which is a note or an entry of the map. */
static INLINE uint8_t *note(offset_t offset)
{
    return (uint8_t *)address_of(offset);
}

/* The map's entry for any offset: the class of the run there, a link to a group, or else 0. */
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

/* Where a class keeps the node of its first run with returned slots. */
static INLINE offset_t runs_head(size_t cls)
{
    return offset_of(tables) + RUN_TABLE + cls * GRAIN;
}

/* Where a class counts its demand: the blocks and runs that it has been given. */
static INLINE char *demand(size_t cls)
{
    return tables + RUN_TABLE + cls * GRAIN + WORD;
}

/* How many slots a run of this class has. A 32-bit division is faster. */
static INLINE size_t slots_in_run(size_t cls)
{
    return RUN_BYTES / GRAIN / (uint32_t)cls;
}

/* The slot that a run's note FIRST_RETURNED or LAST_RETURNED names. */
static INLINE offset_t noted_slot(offset_t run, size_t which)
{
    return run + (size_t)*note(run + which) * GRAIN;
}

/* Makes a run of an allocated block. Its slots go on the class's quick list. */
static INLINE void start_run(offset_t run, size_t cls)
{
    REQUIRE(run % RUN_SIZE == 0 && size_of(run) == RUN_SIZE);
    const size_t size = cls * GRAIN;
    offset_t slot = run;
    for (; slot + 2 * size <= run + RUN_BYTES; slot += size)
        set_word(slot, slot + size);
    set_word(slot, load(quick_head(cls)));
    store(quick_head(cls), run);
    *note(run + RETURNED) = 0;
    *map_address(run) = (uint8_t)cls;
}

/* Takes a run that has returned slots off its class's list. The caller then has those slots. */
static INLINE void unlist_run(offset_t run, size_t cls)
{
    list_remove(noted_slot(run, LAST_RETURNED));
    returned_bytes -= *note(run + RETURNED) * cls * GRAIN;
    *note(run + RETURNED) = 0;
}

/* Makes the returned slots of a class's first run its quick list, and takes one of them. */
static INLINE void *reuse_run(size_t cls)
{
    const offset_t node = word(runs_head(cls));
    const offset_t run = round_down(node, RUN_SIZE);
    REQUIRE(node != NONE && !has_listed(cls));
    unlist_run(run, cls);
    set_word(node, LIST_END);
    store(quick_head(cls), noted_slot(run, FIRST_RETURNED));
    return pop(cls);
}

/* Returns a listed slot to its run, with those that follow it on the quick list and lie in the same
 * run. A run that has all its slots back is freed. Gives the rest of the quick list. */
static INLINE offset_t return_slots(offset_t first, size_t cls)
{
    const offset_t run = round_down(first, RUN_SIZE);
    const size_t earlier = *note(run + RETURNED);
    size_t count = 1;
    offset_t last = first;
    for (; word(last) - run < RUN_SIZE; last = word(last))
        count++;
    const offset_t rest = word(last);

    if (earlier != 0) {
        set_word(last, noted_slot(run, FIRST_RETURNED));
    } else {
        *note(run + LAST_RETURNED) = (uint8_t)((last - run) / GRAIN);
        list_insert(runs_head(cls), last);
    }
    *note(run + FIRST_RETURNED) = (uint8_t)((first - run) / GRAIN);
    *note(run + RETURNED) = (uint8_t)(earlier + count);
    returned_bytes += count * cls * GRAIN;
    if ((earlier + count + 1) * cls * GRAIN > RUN_BYTES) {
        unlist_run(run, cls);
        *map_address(run) = 0;
        free_block(run);
    }
    return rest;
}

/* ========================================= Groups ============================================= */

/* A few slots in use would keep a whole run from every other size. So such a run is dissolved: its
 * returned slots become free blocks, and each row of slots in use becomes a group. A group is an
 * allocated block. It takes its header from the slot before it, and its notes from the slot after.
 *
 *     | header | used | used | returned | returned | returned | used | returned ...
 *     | header | used | used | notes | free block    | header | used | notes | free ...
 *
 * The run's entry in the map then starts a list of its groups. A link in that list is a byte:
 * RUN_CLASSES plus the group's place in grains, or 0 at the end. */
enum { NEXT_GROUP, GROUP_CLASS }; /* a group's notes */

enum {
    SPARSE_PERCENT = 70, /* a run with so many of its slots returned is always worth dissolving */
    IDLE_SHARE = 8,      /* of the heap: with more than this in returned slots, others may be too */
    DISSOLVE_SHARE = 32, /* of the heap: how much is dissolved at a time */
    DELAY_SHARE = 16,    /* of the runs that were examined: see dissolve_delay */
    RETURNED_SHARE = 64, /* of the heap: what may stay in returned slots in any case, */
    RETURNED_BYTES = 8192 /* plus this, for a small heap */
};

/* Bytes that must be asked for before the runs are examined again. It keeps the average cost flat.
 */
static size_t dissolve_delay;

/* Where a group's slots end, and its notes start. */
static INLINE offset_t group_end(offset_t group)
{
    return group + size_of(group) - GRAIN;
}

/* The group that a link names. `inside` is any offset in the dissolved run. */
static INLINE offset_t linked_group(const uint8_t *link, offset_t inside)
{
    return round_down(inside, RUN_SIZE) + (size_t)(*link - RUN_CLASSES) * GRAIN;
}

/* Makes a group of an allocated block, at the front of its run's list. */
static INLINE void add_group(offset_t group, size_t cls)
{
    *note(group_end(group) + GROUP_CLASS) = (uint8_t)cls;
    *note(group_end(group) + NEXT_GROUP) = *map_address(group);
    *map_address(group) = (uint8_t)(RUN_CLASSES + group % RUN_SIZE / GRAIN);
}

/* For an offset in a dissolved run: the link to the group that it lies in, or NULL. */
static OUT_OF_LINE uint8_t *link_to_group(offset_t offset)
{
    for (uint8_t *link = map_address(offset); *link != 0;) {
        const offset_t group = linked_group(link, offset);
        if (offset - group < size_of(group))
            return link;
        link = note(group_end(group) + NEXT_GROUP);
    }
    return NULL;
}

/* The class of the slot at an offset, in a run or in a group; or 0 if there is a block. */
static INLINE size_t class_of_slot(offset_t offset)
{
    if (map_entry(offset) < RUN_CLASSES)
        return map_entry(offset);
    const uint8_t *const link = link_to_group(offset);
    return link != NULL ? *note(group_end(linked_group(link, offset)) + GROUP_CLASS) : 0;
}

/* Frees a group's slots from `from` up to `to`. What is left on each side becomes a group. */
static OUT_OF_LINE void free_in_group(uint8_t *link, offset_t from, offset_t to)
{
    const offset_t group = linked_group(link, from);
    const size_t cls = *note(group_end(group) + GROUP_CLASS);
    *link = *note(group_end(group) + NEXT_GROUP);
    const offset_t after = to < group_end(group) ? split(group, to - group) : NONE;
    if (from > group) {
        trim_back(group, from - group + GRAIN);
        add_group(group, cls);
    } else {
        free_block(group);
    }
    if (after != NONE)
        add_group(after, cls);
}

/* Dissolves a run if that leaves a free block of `size` bytes, counting the run's free neighbours.
 * The run first becomes one group, and then each row of returned slots is freed from that. */
static INLINE void dissolve(offset_t run, size_t cls, size_t size)
{
    const size_t slot_size = cls * GRAIN;
    const size_t end = slots_in_run(cls) * slot_size;
    bool is_returned[RUN_SIZE / GRAIN] = {false}; /* by a slot's first grain */
    offset_t slot = noted_slot(run, FIRST_RETURNED);
    for (size_t left = *note(run + RETURNED); left > 0; left--, slot = word(slot))
        is_returned[(slot - run) / GRAIN] = true;

    size_t hole = free_before(run) + GRAIN; /* with the grain that the groups around it take */
    for (size_t at = 0; at < end && hole < size + GRAIN; at += slot_size)
        hole = is_returned[at / GRAIN] ? hole + slot_size : 0;
    if (hole == 0 || hole + RUN_SIZE - end + free_at(run + RUN_SIZE) < size + GRAIN)
        return;

    unlist_run(run, cls);
    *map_address(run) = 0;
    trim_back(run, end + GRAIN);
    add_group(run, cls);
    for (size_t from = 0, to = 0; from < end; from = to += slot_size) {
        while (is_returned[to / GRAIN])
            to += slot_size;
        if (to > from)
            free_in_group(map_address(run), run + from, run + to);
    }
}

/* Whether the runs should be examined, before the heap grows by `size` bytes. */
static INLINE bool dissolving_is_due(size_t size)
{
    if (returned_bytes <= heap_end / RETURNED_SHARE + RETURNED_BYTES)
        return false;
    dissolve_delay -= min(dissolve_delay, size);
    return dissolve_delay == 0;
}

/* Dissolves sparse runs; and if much lies idle, others that have room for `size` bytes. A class
 * keeps its first run, since it would only make another. */
static OUT_OF_LINE void dissolve_runs(size_t size)
{
    const size_t goal = returned_bytes - min(returned_bytes, heap_end / DISSOLVE_SHARE + size);
    size_t examined = 0;
    for (size_t cls = RUN_CLASSES - 1; cls > 0; cls--) {
        const offset_t first = word(runs_head(cls));
        for (offset_t node = first != NONE ? word(next_link(first)) : NONE; node != NONE;) {
            const offset_t run = round_down(node, RUN_SIZE);
            node = word(next_link(node));
            if (returned_bytes < goal)
                return;
            examined += RUN_SIZE;
            if (100U * *note(run + RETURNED) >= SPARSE_PERCENT * slots_in_run(cls))
                dissolve(run, cls, 0);
            else if (returned_bytes > heap_end / IDLE_SHARE)
                dissolve(run, cls, size);
        }
    }
    dissolve_delay = examined / DELAY_SHARE;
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
    REQUIRE(size_of(block) - WORD >= RUN_MAP + map_length && !has_listed(last_list));
    tables = memset(address_of(block), 0, size_of(block) - WORD);
    if (is_young()) { /* sort the one bin's blocks into the new bins */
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
        for (offset_t head = block; head < block + RUN_MAP; head += GRAIN)
            set_word(word(head), head);
        free_block(old);
    }
    map_length = size_of(block) - WORD - RUN_MAP;
}

/* Moves the tables to where the map has at least this many entries. Returns false if there is no
 * room, and the old tables then stay in use. */
static OUT_OF_LINE bool grow_tables(size_t entries)
{
    const size_t size = block_size_for(RUN_MAP + entries + (RUN_MAP + entries) / TABLES_SHARE);
    const offset_t fit = find_fit(size);
    const offset_t block = fit != NONE ? place(fit, size) : from_wilderness(size);
    if (block != NONE)
        move_tables(block);
    return block != NONE;
}

/* Gives a young heap its tables, if it has come to have enough blocks. */
static INLINE void add_tables_if_due(void)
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
    if (!is_young() && free_before(block) >= size_of(block))
        move_tables(place(block - free_before(block), size_of(block)));
}

/* ========================================= Flushing =========================================== */

enum {
    FLUSH_SHARE = 128, /* of the heap: what a flush must be able to save, to be worth its time, */
    FLUSH_BYTES = 512, /* plus this, for a small heap */
    HUGE_SHARE = 16,   /* of the heap: growth that is worth a flush in any case */
};

/* Over time, a quick list leads all over the heap, and a large program then misses the cache. So a
 * build with long runs also flushes after this many bytes are freed, while they are still cached.
 */
enum { EARLY_FLUSH = RUN_BYTES > 512 ? 256 << 10 : 0 };

static size_t freed_grains;  /* freed since the last flush; a large block counts as LISTS */
static uint64_t freed_lists; /* a bit for each class that has had a free since then */
static offset_t flushed_at;  /* the heap's size at the last flush */

/* Frees a listed block, together with those that follow it on the quick list and lie next to it in
 * the heap. Programs often free in order. Gives the rest of the quick list. */
static INLINE offset_t free_row(offset_t block, size_t size)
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

/* Empties the quick lists in a mask. Slots of runs are returned, and all else is freed. */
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
                free_in_group(link, block, block + cls * GRAIN);
            } else {
                next = free_row(block, class_block_size(cls));
            }
        }
    }
}

/* Empties the last quick list and those in a mask, which must have all that have had frees. */
static OUT_OF_LINE void flush(uint64_t lists)
{
    freed_grains = 0;
    flushed_at = heap_end;
    flush_large();
    empty_lists(lists);
    lower_tables();
}

/* Whether growing the heap by so much is worth any effort to avoid. */
static INLINE bool is_huge(size_t size)
{
    return size > heap_end / HUGE_SHARE;
}

/* Whether to flush before the heap grows for `size` bytes. As a rule, enough must have been freed.
 * If the last flush did not prevent growth, the next one also waits for some more growth. But even
 * one listed block can divide much free space, so there is always a flush before huge growth. */
static INLINE bool flush_is_due(size_t size)
{
    const size_t enough = heap_end / FLUSH_SHARE + FLUSH_BYTES;
    const size_t grown = heap_end - flushed_at;
    const bool enough_was_freed = freed_grains * GRAIN >= enough;
    const bool must_wait = grown != 0 && grown + size < enough;
    return (enough_was_freed && !must_wait) || is_huge(freed_grains != 0 ? grown + size : size);
}

/* ======================================== The reserve ========================================= */

/* Blocks of similar size tend to be freed together, and can coalesce only if they lie together. So
 * runs, and small blocks that come between large ones, are cut from a piece of new space that is
 * reserved for them. It may stay unused, so it is long only while the heap grows steadily.
 *     | a | BBB | a | BBB | a | BBB |   becomes   | a | a | a | BBB | BBB | BBB | */
enum {
    NEW_RESERVE_SHARE = 16, /* of the growth since the last flush: a new reserve */
    RESERVE_SHARE = 64,     /* of the heap: the longest */
};

static offset_t reserve;     /* an allocated block, or NONE */
static size_t last_new_size; /* the last size that came straight from the wilderness */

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
            min((heap_end - flushed_at) / NEW_RESERVE_SHARE, heap_end / RESERVE_SHARE);
        reserve = from_wilderness(gap + max(size, round_down(bytes, size)));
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
    if (size < last_new_size / 2)
        return from_reserve(size, GRAIN);
    last_new_size = size;
    return from_wilderness(size);
}

/* ======================================== Placement =========================================== */

enum {
    RUN_DEMAND = RUN_BYTES > 512 ? 128 : 3, /* blocks that a class gets before any run, */
    ENTRIES_PER_DEMAND = 16, /* plus one for this many entries that the map would have to gain */
    DEMAND_PER_RUN = 64,     /* one more run at a time for this much demand, in a heap as large, */
    MAX_RUNS = 8,            /* up to this many; more would save little time */
    ROOM_FOR_RUN = 2 * RUN_SIZE - GRAIN, /* a free block that holds a run wherever it starts */
    SMALL_HOLES_SHARE = 256, /* of the heap: what may lie free in blocks too short for a run */
    SMALL_HEAP = 1 << 20,    /* see malloc_small */
    SEARCH_SHARE = 32,       /* of the heap: free bytes that are worth searching a whole bin */
};

/* Before the heap grows for `size` bytes: tries each way of making a fit that is worth its cost, or
 * all if it is `urgent`. Returns the fit, or NONE. A free block of `useful` bytes would help too.
 */
static INLINE offset_t make_room(size_t size, size_t useful, bool urgent)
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
    if (dissolving_is_due(size)) {
        dissolve_runs(useful);
        fit = find_fit(size);
    }
    if (fit == NONE && (urgent || binned_bytes > heap_end / SEARCH_SHARE))
        fit = search_whole_bin(size, urgent);
    return fit;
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
    const offset_t fit = make_room(size, size, true);
    const offset_t block = fit != NONE ? place(fit, size) : from_wilderness(size);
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
        fit = make_room(size, size, false);
    const offset_t block = fit != NONE ? place(fit, size) : from_new_space(size);
    return block != NONE ? address_of(block) : last_resort(request);
}

/* Whether a class should get runs. They must hold its slots more tightly than headers would. And it
 * must have had enough demand to be worth a part-used run, and a map that reaches the heap's end.
 */
static INLINE bool deserves_runs(size_t cls)
{
    const size_t unmapped = heap_end / RUN_SIZE - min(heap_end / RUN_SIZE, map_length);
    return slots_in_run(cls) * class_block_size(cls) > RUN_SIZE &&
           load(demand(cls)) >= RUN_DEMAND + unmapped / ENTRIES_PER_DEMAND;
}

/* A free block that holds a run, or NONE. The best fit does only if it is well aligned. */
static INLINE offset_t find_fit_for_run(void)
{
    const offset_t fit = find_fit(RUN_SIZE);
    if (fit == NONE || round_up(fit, RUN_SIZE) + RUN_SIZE <= fit + size_of(fit))
        return fit;
    return find_fit(ROOM_FOR_RUN);
}

/* Whether a class should put a block in a short free block, and not make a run in `fit`. It should
 * if the run would split a large free block; or need new space, while much is free. */
static INLINE bool should_fill_small_hole(size_t cls, offset_t fit)
{
    const size_t size = fit != NONE ? size_of(fit) : 0;
    const size_t allowed = fit != NONE ? size : heap_end / SMALL_HOLES_SHARE;
    if ((fit != NONE && size <= LARGE_HOLE) || binned_bytes <= allowed + RUN_SIZE)
        return false;
    const offset_t hole = find_fit(class_block_size(cls));
    return hole != NONE && size_of(hole) < ROOM_FOR_RUN;
}

/* Allocates one block for several runs, as many as the class's demand is worth: in the free block
 * `fit`, or if that is NONE from the reserve. Returns NONE if the heap cannot grow. */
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

/* Gives a class new runs. Returns false if a block would do better, or if the heap cannot grow. */
static OUT_OF_LINE bool add_runs(size_t cls)
{
    flush_large();
    offset_t fit = find_fit_for_run();
    if (should_fill_small_hole(cls, fit))
        return false;
    if (fit == NONE && free_at(wilderness) < ROOM_FOR_RUN) {
        make_room(ROOM_FOR_RUN, class_block_size(cls), false);
        fit = find_fit_for_run();
        if (should_fill_small_hole(cls, fit))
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

/* Serves a request that has no quick list of its own, once the last list has been freed. */
static OUT_OF_LINE void *malloc_large(size_t request)
{
    if (request > MAX_REQUEST)
        return out_of_memory();
    flush_large();
    if (is_young())
        add_tables_if_due();
    return allocate(class_block_size(max(class_for(request), 1)), request);
}

/* Serves a request whose quick list is empty: from a run with returned slots, from a new run, or
 * else with a block. Class 0 has no blocks, and uses class 1's.
 *
 * If a class without runs finds its list empty, sizes vary. The lists of such classes then scatter
 * blocks that would have coalesced. A small heap feels that most, and so empties them first. */
static OUT_OF_LINE void *malloc_small(size_t request, size_t cls)
{
    if (cls == 0 && request > MAX_REQUEST)
        return out_of_memory();
    if (cls == 0 && has_listed(++cls))
        return pop(cls);

    size_t size = class_block_size(cls);
    if (cls >= RUN_CLASSES) {
        if (heap_end < SMALL_HEAP && freed_lists >> RUN_CLASSES != 0)
            empty_lists(freed_lists >> RUN_CLASSES << RUN_CLASSES);
    } else if (word(runs_head(cls)) != NONE) {
        return reuse_run(cls);
    } else if (!deserves_runs(cls)) {
        store(demand(cls), load(demand(cls)) + 1);
    } else if (add_runs(cls)) {
        return pop(cls);
    } else {
        size = block_size_for(request); /* it need not serve the whole class, which has runs */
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
    const size_t cls = class_of_slot(offset_of(ptr));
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
 * copy. The last block leaves a little, for blocks that would otherwise go after it. */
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

/* Whether a block that needs only `size` bytes should give the rest up. A GROWN one keeps slack. */
static INLINE bool should_shrink(offset_t block, size_t size)
{
    const size_t have = size_of(block);
    return size <= have && (!(header(block) & GROWN) || size < have - have / SLACK_SHARE);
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

/* Grows a block into the free space around it, and returns where it now is; or NULL, with the block
 * untouched, if that is too little. Unless it is last, it slides down even when it need not. That
 * passes the free space on to the next block, so when many grow at once each finds room. */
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
    if (class_of_slot(offset_of(ptr)) == 0)
        trim_back(offset_of(ptr), block_size_for(request));
    return ptr;
}

/* Enlarges a block: in place if it can, and else by moving it. If moving fails, the attempt may
 * still have freed its neighbours. Only blocks for the last quick list are marked GROWN, so that no
 * other list passes the mark to a new owner. */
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
    last_list = map_length = 0;
    store(quick_head(0), LIST_END);
    bin_mask = binned_bytes = 0;
    search_credit = 0;
    returned_bytes = dissolve_delay = 0;
    reserve = NONE;
    freed_lists = last_new_size = freed_grains = flushed_at = 0;
    return 0;
}

/* Allocates at least `size` bytes, even for 0. The fast path reuses the newest block on the
 * request's quick list. On the last list, that block must be of the right size, and not GROWN. */
void *mm_malloc(size_t size)
{
    const size_t cls = class_for(size);
    if (LIKELY(cls < last_list))
        return has_listed(cls) ? pop(cls) : malloc_small(size, cls);
    const offset_t newest = load(quick_head(last_list));
    if (has_listed(last_list) && (header(newest) & ~(size_t)PREV_FREE) == class_block_size(cls))
        return pop(last_list);
    return malloc_large(size);
}

/* Puts a freed slot of this class, or with 0 a freed block, on its quick list. */
static INLINE void free_to_list(void *ptr, size_t cls)
{
    if (cls == 0) {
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
    if (EARLY_FLUSH != 0 && UNLIKELY(freed_grains > EARLY_FLUSH / GRAIN))
        flush(freed_lists);
}

/* The slow path of mm_free, for what lies in a dissolved run. */
static OUT_OF_LINE void free_among_groups(void *ptr)
{
    free_to_list(ptr, class_of_slot(offset_of(ptr)));
}

/* Frees a block or slot by putting it on a quick list. The map gives a slot's class, and the header
 * a block's. */
void mm_free(void *ptr)
{
    const size_t entry = map_entry(offset_of(ptr));
    if (UNLIKELY(entry >= RUN_CLASSES))
        free_among_groups(ptr);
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
        const size_t entry = map_entry(block);
        if (is_run_class(entry))
            used += (slots_in_run(entry) - *note(block + RETURNED)) * entry * GRAIN;
        else if (!(header(block) & FREE) && block != offset_of(tables) && block != reserve)
            used += size_of(block) - (class_of_slot(block) != 0 ? GRAIN : WORD);
    }
    return used;
}

/* ========================================= Checker ============================================ */

/* The checker trusts nothing in the heap. It first walks the blocks in address order, testing each
 * size before it steps by it. Then it compares the map and every list with that walk, testing each
 * link before it follows it. It stops at the first fault, and writes nothing to the heap. */

enum { LANDMARKS = 4096 };

typedef struct {
    bool print;            /* describe everything on the way, for mm_dump */
    size_t free_bytes;     /* in blocks that belong in bins: those met, less those found there */
    size_t returned_bytes; /* likewise for the returned slots of runs */
    /* landmarks[i] is the first block at or after i * spacing. From there a short walk tells
     * whether an offset really is a block. */
    size_t spacing;
    size_t landmark_count;
    word_t landmarks[LANDMARKS];
} walk_t;

/* Returns whether an invariant holds, and prints the fault if it does not. */
static bool expect(bool holds, offset_t offset, const char *fault)
{
    if (!holds)
        fprintf(stderr, "mm_check: heap offset %zu: %s\n", offset, fault);
    return holds;
}

/* Whether the walk met a block at this offset. */
static bool is_block(const walk_t *walk, offset_t offset)
{
    if (offset >= wilderness || offset / walk->spacing >= walk->landmark_count)
        return false;
    offset_t block = (offset_t)walk->landmarks[offset / walk->spacing];
    while (block < offset)
        block += size_of(block);
    return block == offset;
}

/* Whether the walk met an allocated block at this offset. */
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
    return (offset - start) % (cls * GRAIN) == 0 && offset + cls * GRAIN <= group_end(start);
}

/* What a block is used for, as far as its header, the map and the globals tell. */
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
        while (walk->landmark_count <= block / walk->spacing)
            walk->landmarks[walk->landmark_count++] = (word_t)block;
    }
    return expect(walk->free_bytes == binned_bytes, 0, "free blocks do not add up");
}

/* Checks the list of the groups that a dissolved run left. */
static bool check_groups(const walk_t *walk, offset_t run)
{
    size_t count = 0;
    for (const uint8_t *link = map_address(run); *link != 0; count++) {
        const offset_t group = linked_group(link, run);
        if (!expect(count < RUN_BYTES / GRAIN && *link >= RUN_CLASSES &&
                        is_allocated(walk, group) && group + size_of(group) <= run + RUN_SIZE,
                    run, "link to a group does not point at one"))
            return false;
        const size_t cls = *note(group_end(group) + GROUP_CLASS);
        if (!expect(is_run_class(cls) && (size_of(group) - GRAIN) % (cls * GRAIN) == 0, group,
                    "group has the wrong class"))
            return false;
        if (walk->print)
            fprintf(stderr, "groups of class %zu: %zu\n", cls, group);
        link = note(group_end(group) + NEXT_GROUP);
    }
    return true;
}

/* Checks that each entry of the map stands for a run, or for groups. */
static bool check_map(walk_t *walk)
{
    for (offset_t run = 0; run / RUN_SIZE < map_length; run += RUN_SIZE) {
        if (!is_run_class(map_entry(run))) {
            if (!check_groups(walk, run))
                return false;
        } else if (expect(is_allocated(walk, run) && size_of(run) == RUN_SIZE, run,
                          "the map has a run where there is none")) {
            walk->returned_bytes += *note(run + RETURNED) * map_entry(run) * GRAIN;
        } else {
            return false;
        }
    }
    return expect(walk->returned_bytes == returned_bytes, 0, "returned slots do not add up");
}

/* From the end of a block's list of smaller ones, follows the back links to that block. Gives NONE
 * for the end of the bin itself. */
static offset_t owner_of_list(offset_t link, offset_t bin_start)
{
    while (link != bin_start && link % GRAIN == WORD)
        link = word(link - WORD);
    return link != bin_start ? link - 2 * WORD : NONE;
}

/* Checks a bin: its bit in the mask, and that it lists only free blocks of its sizes. It cannot
 * loop, because a second visit to a block would contradict that block's back link. */
static bool check_bin(walk_t *walk, size_t bin)
{
    offset_t link = bin_head(bin);
    if (!expect((word(link) != NONE) == ((bin_mask & bit(bin)) != 0), link,
                "bin disagrees with the bin mask"))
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

/* Checks that a run's returned slots lead to this node, and are as many as its notes say. */
static bool check_returned(offset_t node, size_t cls)
{
    const offset_t run = round_down(node, RUN_SIZE);
    offset_t slot = noted_slot(run, FIRST_RETURNED);
    size_t length = 1;
    for (; slot != node && length < *note(run + RETURNED); slot = word(slot), length++)
        if (!expect(slot - run < RUN_SIZE && is_slot(slot, cls), run,
                    "run's list leaves its slots"))
            return false;
    return expect(slot == node && node == noted_slot(run, LAST_RETURNED) &&
                      length == *note(run + RETURNED),
                  run, "run's list disagrees with its notes");
}

/* Checks a class's list of runs with returned slots. Like a bin, it cannot loop. */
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
        walk->returned_bytes -= *note(run + RETURNED) * cls * GRAIN;
    }
    return true;
}

/* Checks that what `link` points at belongs on this quick list. */
static bool check_listed(const walk_t *walk, size_t list, offset_t link)
{
    const offset_t block = word(link);
    if (class_of_slot(block) != 0)
        return expect(is_slot(block, list), link, "quick link points at no slot of its class");
    return expect(is_block(walk, block), link, "quick link does not point at a block") &&
           expect(strcmp(describe(block), "allocated") == 0, block,
                  "block on a quick list has another use") &&
           expect(min(class_of_block(block), last_list) == list, block,
                  "block is on the wrong quick list");
}

/* Checks a quick list. A double free makes it loop. To notice, this remembers the 1st, 2nd, 4th,
 * 8th ... block and watches for that one's return. */
static bool check_quick_list(const walk_t *walk, size_t list)
{
    offset_t remembered = NONE;
    size_t length = 0;
    for (offset_t link = offset_of(quick_head(list)), block; (block = word(link)) != LIST_END;) {
        if (!check_listed(walk, list, link) ||
            !expect(block != remembered, block, "quick list loops: was a block freed twice?"))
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
    walk_t walk = {.print = print, .spacing = max(wilderness / LANDMARKS + 1, RUN_SIZE)};
    const size_t padding = offset_of(heap) - offset_of(mem_heap_lo());
    if (!expect(heap != NULL && padding < GRAIN && padding + heap_end == mem_heapsize(), heap_end,
                "the heap is not the one that mm_init set up") ||
        !expect(wilderness <= heap_end, wilderness, "the wilderness lies outside the heap") ||
        !check_blocks(&walk))
        return false;
    if (print)
        fprintf(stderr, "%10zu %10zu  wilderness\n", wilderness, free_at(wilderness));

    const offset_t own = offset_of(tables);
    if (!expect(is_young() ||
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
