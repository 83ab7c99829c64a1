/* The hooks through which an instrumented build reports to the driver. Each `pc` is a return
 * address in the allocator. A hook is called before the access happens. */
#ifndef DRIVER_RELAY_H
#define DRIVER_RELAY_H

#include <stddef.h>

typedef struct {
    void (*read)(const void *pc, void *at, size_t size);
    void (*write)(const void *pc, void *at, size_t size);
    void (*copy)(const void *pc, void *to, const void *from, size_t size);
    /* A memcpy whose ranges overlap. */
    void (*overlap)(const void *pc, void *to, const void *from, size_t size);
    void (*step)(const void *pc); /* a basic block (statements with no branch) begins */
    void (*stop)(const void *pc); /* a function that never returns is about to be called */
    void (*enter)(const void *function, const void *pc);
    void (*leave)(const void *function);
} hooks_t;

/* The driver defines these. Any hook may be NULL. Every copy, even a memcpy, uses memmove. */
extern hooks_t mdriver_hooks;
void *mdriver_memmove(void *to, const void *from, size_t size);
void *mdriver_memset(void *to, int byte, size_t size);

#endif
