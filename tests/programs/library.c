/* Shared libraries for the other programs to link or load. The macro OWN_MALLOC selects which one
 * is built. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

void allocate_under_lock(void);
int register_handler(void);
void *make(void);
void take(void *block);

#ifdef OWN_MALLOC
/* An allocator with entry points of its own, as jemalloc has. */
static max_align_t space[4096];
static size_t used;

void *malloc(size_t size)
{
    used += size / sizeof *space + 1;
    return &space[used - size / sizeof *space - 1];
}

void free(void *block)
{
    (void)block;
}

void *make(void)
{
    return &space[used++];
}

#else
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* It runs before mmrun's own constructor, and before anything is allocated. */
__attribute__((constructor)) static void start(void)
{
    pthread_atfork(lock, unlock, unlock);
}

void allocate_under_lock(void)
{
    lock();
    free(malloc(100));
    unlock();
}

int register_handler(void)
{
    return pthread_atfork(NULL, NULL, NULL);
}

/* This function is not exported, and comes just after a function that is exported. */
static void *make_unexported(void)
{
    return malloc(32); // the library's site
}

void *make(void)
{
    return make_unexported();
}

void take(void *block)
{
    free(realloc(block, 1000));
}
#endif
