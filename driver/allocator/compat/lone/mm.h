/* mm.h for a file that came without its handout. */
#ifndef MDRIVER_LONE_MM_H
#define MDRIVER_LONE_MM_H

#include "versions.h"

#if MDRIVER_VERSION == MDRIVER_2016
#define mm_init mdriver_classic_init
#elif MDRIVER_VERSION == MDRIVER_UINT32
#define mm_malloc mdriver_classic_malloc
#define mm_realloc mdriver_classic_realloc
#endif

#include "../../../../mm.h"

#if MDRIVER_VERSION == MDRIVER_2014 || MDRIVER_VERSION == MDRIVER_NO_CONFIG
void *mm_calloc(size_t count, size_t size);
void mm_checkheap(int line);
#elif MDRIVER_VERSION == MDRIVER_2016
#include <stdbool.h>
#undef mm_init
bool mm_init(void);
void *mm_calloc(size_t count, size_t size);
bool mm_checkheap(int line);
#elif MDRIVER_VERSION == MDRIVER_UINT32
#undef mm_malloc
#undef mm_realloc
void *mm_malloc(uint32_t size);
void *mm_realloc(void *ptr, uint32_t size);
#endif

#endif
