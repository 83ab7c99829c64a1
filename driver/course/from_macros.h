/* Reads a course's constants from the macros of the config.h that was included before this file:
 * ours in the driver, or a handout's in print_constants.h. Each #error completes the message
 * "config.h does not define ...". */
#include "constants.h"

#ifndef ALIGNMENT
#error missing: ALIGNMENT
#endif
#ifndef UTIL_WEIGHT
#error missing: UTIL_WEIGHT
#endif
#if defined MIN_SPEED_RATIO || defined MAX_SPEED_RATIO
#define MDRIVER_RATIOS
#endif
#if defined MDRIVER_RATIOS || defined MIN_SPEED || defined MAX_SPEED || defined MAX_THROUGHPUT
#define MDRIVER_RAMPS
#endif

#if defined MDRIVER_RAMPS && !defined MAX_SPACE
#error missing: MAX_SPACE
#endif
#if (defined MIN_SPEED || defined MDRIVER_RATIOS) && !defined MIN_SPACE
#error missing: MIN_SPACE
#endif
#if defined MIN_SPEED && !defined MAX_SPEED
#error missing: MAX_SPEED
#endif
#if defined MDRIVER_RATIOS && !defined MIN_SPEED_RATIO
#error missing: MIN_SPEED_RATIO
#endif
#if defined MDRIVER_RATIOS && !defined MAX_SPEED_RATIO
#error missing: MAX_SPEED_RATIO
#endif

static constants_t constants_from_macros(void)
{
    constants_t c = {
        .alignment = ALIGNMENT, .util_weight = UTIL_WEIGHT, .max_space = 1, .out_of = 100};

#if defined MAX_HEAP
    c.heap_limit = MAX_HEAP;
#elif defined MAX_DENSE_HEAP
    c.heap_limit = MAX_DENSE_HEAP;
#elif defined MAX_HEAP_SIZE
    c.heap_limit = MAX_HEAP_SIZE;
#else
#error missing: MAX_HEAP (or MAX_DENSE_HEAP or MAX_HEAP_SIZE)
#endif
#ifdef LAB_MAX_HEAP
    c.lab_heap_limit = LAB_MAX_HEAP;
#endif
#ifdef TRY_DENSE_HEAP_START
    c.heap_address = (uint64_t)TRY_DENSE_HEAP_START;
#endif

#if defined MDRIVER_RATIOS
    c.min_speed = MIN_SPEED_RATIO;
    c.max_speed = MAX_SPEED_RATIO;
    c.relative = true;
#elif defined MIN_SPEED
    c.min_speed = MIN_SPEED;
    c.max_speed = MAX_SPEED;
#elif defined MAX_THROUGHPUT /* in Kops */
    c.min_speed = MIN_THROUGHPUT * 1e3;
    c.max_speed = MAX_THROUGHPUT * 1e3;
    c.mean = MEAN_GEOMETRIC;
#elif defined MAX_SPEED      /* the oldest formulas have no MIN_SPEED */
    c.max_speed = MAX_SPEED;
#elif defined AVG_LIBC_THRUPUT
    c.max_speed = AVG_LIBC_THRUPUT;
#else
#error missing: AVG_LIBC_THRUPUT (or MAX_SPEED or MAX_SPEED_RATIO)
#endif

#ifdef MDRIVER_RAMPS
    c.max_space = MAX_SPACE;
    c.weighted = true;
#endif
#if defined MDRIVER_RAMPS && defined MIN_SPACE
    c.min_space = MIN_SPACE;
#endif
#if defined MDRIVER_RAMPS && defined ALT_GRADING
    c.lesser = true;
#endif
#if defined MDRIVER_RATIOS && defined MAX_DENSE_HEAP
    c.mean = MEAN_HARMONIC;
#endif
#ifdef REQ_SPACE
    c.required_space = REQ_SPACE;
#endif
#if defined MDRIVER_RATIOS && defined REQ_SPEED_RATIO
    c.required_speed = REQ_SPEED_RATIO;
#endif
#ifdef PERF_THRESHHOLD
    c.threshold = PERF_THRESHHOLD;
#endif
    return c;
}
