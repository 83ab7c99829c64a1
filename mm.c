/* A segregated explicit free-list allocator: one list for each power of two. */
#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

team_t team = {"malloclab", "malloclab", "malloclab", "", ""};

static char *heap;
enum { LISTS = 32, HEADER = 8 };

static uint32_t load(size_t at)
{
    uint32_t value;
    memcpy(&value, heap + at, sizeof value);
    return value;
}

static void store(size_t at, uint32_t value)
{
    memcpy(heap + at, &value, sizeof value);
}

int mm_init(void)
{
    heap = mem_sbrk(4 * LISTS);
    if ((intptr_t)heap == -1)
        return -1;
    memset(heap, 0, 4 * LISTS);
    return 0;
}

void *mm_malloc(size_t size)
{
    uint32_t list = 4;
    while (list < 31 && (1U << list) - HEADER < size)
        list++;
    errno = list == 31 ? ENOMEM : errno;
    if (list == 31)
        return NULL;
    uint32_t block = load(4 * list);
    if (block != 0) {
        store(4 * list, load(block + 4));
    } else {
        block = (uint32_t)mem_heapsize();
        if ((intptr_t)mem_sbrk(1 << list) == -1)
            return NULL;
        store(block, list);
    }
    return heap + block + HEADER;
}

void mm_free(void *ptr)
{
    if (ptr == NULL)
        return;
    const uint32_t block = (uint32_t)((char *)ptr - heap) - HEADER;
    store(block + 4, load(4 * load(block)));
    store(4 * load(block), block);
}

void *mm_realloc(void *ptr, size_t size)
{
    if (ptr == NULL)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(ptr);
        return NULL;
    }
    const size_t capacity = (1U << load((size_t)((char *)ptr - heap) - HEADER)) - HEADER;
    if (size <= capacity)
        return ptr;
    void *const moved = mm_malloc(size);
    if (moved != NULL) {
        memcpy(moved, ptr, capacity);
        mm_free(ptr);
    }
    return moved;
}
