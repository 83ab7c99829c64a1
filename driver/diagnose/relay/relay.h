/* What a watched build of an allocator tells the driver. Each `pc` is a return address in the
 * allocator, and each access is announced before it happens. */
#ifndef DRIVER_RELAY_H
#define DRIVER_RELAY_H

#include <stddef.h>

typedef struct {
    void (*read)(const void *pc, void *at, size_t size);
    void (*write)(const void *pc, void *at, size_t size);
    void (*copy)(const void *pc, void *to, const void *from, size_t size);
    void (*overlap)(const void *pc, void *to, const void *from, size_t size); /* of a memcpy */
    void (*step)(const void *pc); /* a run of statements without a branch begins */
    void (*stop)(const void *pc); /* a function that never returns is about to be called */
    void (*enter)(const void *function, const void *pc);
    void (*leave)(const void *function);
} hooks_t;

/* The driver defines these. Any hook may be NULL. Every copy is done as by memmove. */
extern hooks_t mdriver_hooks;
void *mdriver_memmove(void *to, const void *from, size_t size);
void *mdriver_memset(void *to, int byte, size_t size);

#endif
