/* Compiles mm.c into the one file that includes this, on an sbrk that tests can make fail. */
#include <stdlib.h>
#include <string.h>

#include "memlib.h"
#include "tests/mm/model.h"

/* An overlapping memcpy is undefined, but usually works, and so would pass unnoticed. mm.c
 * also reads and writes each word through here. */
static inline void strict_memcpy(void *to, const void *from, size_t size)
{
    words_touched++;
    if (size > sizeof(uint64_t) &&
        ((uintptr_t)to - (uintptr_t)from < size || (uintptr_t)from - (uintptr_t)to < size))
        abort();
    memcpy(to, from, size);
}

#define memcpy strict_memcpy
#define mem_sbrk faulty_sbrk
#include "mm.c" // NOLINT(bugprone-suspicious-include): the checker's tests need its insides
