/* The numbers by which a course judges an allocator. */
#ifndef DRIVER_CONSTANTS_H
#define DRIVER_CONSTANTS_H

#include <stdbool.h>
#include <stdint.h>

/* How the speeds on the traces become one. */
typedef enum { MEAN_OF_ALL_REQUESTS, MEAN_HARMONIC, MEAN_GEOMETRIC } mean_t;

/* It has the same bytes at both word sizes. */
typedef struct {
    _Alignas(8) uint64_t heap_limit;
    uint64_t
        lab_heap_limit;    /* on the classic lab's traces, if the course uses this driver; else 0 */
    uint64_t heap_address; /* where solutions expect the heap, or 0 */
    double util_weight;
    double min_space, max_space;           /* no marks at the one, and full marks at the other */
    double min_speed, max_speed;           /* likewise, in requests a second */
    double required_space, required_speed; /* below either, the whole score is 0 */
    double out_of;                         /* the highest score */
    double threshold;                      /* a score below this becomes 0 */
    uint32_t alignment;
    mean_t mean;
    bool relative;  /* the speeds are instead fractions of a reference allocator's */
    bool lesser;    /* the score is the lesser of its two parts */
    bool weighted;  /* a trace's header says what it counts for */
    bool wide_sbrk; /* mem_sbrk takes more than an int */
    bool bool_init;
} constants_t;

#endif
