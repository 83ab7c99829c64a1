/* The constants that a course uses to grade an allocator. */
#ifndef DRIVER_CONSTANTS_H
#define DRIVER_CONSTANTS_H

#include <stdbool.h>
#include <stdint.h>

/* How the speeds on the separate traces are averaged. */
typedef enum { MEAN_OF_ALL_REQUESTS, MEAN_HARMONIC, MEAN_GEOMETRIC } mean_t;

/* This struct has the same layout at both word sizes. */
typedef struct {
    _Alignas(8) uint64_t heap_limit;
    /* The heap limit for the classic lab's traces if the course uses this driver, or else 0. */
    uint64_t lab_heap_limit;
    uint64_t heap_address; /* where allocators expect the heap, or 0 */
    double util_weight;
    double min_space, max_space;           /* the utilizations for no points and for full points */
    double min_speed, max_speed;           /* the same for speed, in requests per second */
    double required_space, required_speed; /* below either, the whole score is 0 */
    double out_of;                         /* the highest score */
    double threshold;                      /* a score below this becomes 0 */
    uint32_t alignment;
    mean_t mean;
    bool relative;  /* the speeds above are fractions of a reference allocator's speed */
    bool lesser;    /* the score is the lower of its two parts */
    bool weighted;  /* a trace's header says which parts of the score it counts for */
    bool wide_sbrk; /* mem_sbrk takes a long, not an int */
    bool bool_init; /* mm_init returns bool, not int */
} constants_t;

#endif
