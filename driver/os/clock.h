/* The driver measures in processor time, which other programs on the machine do not add to. */
#ifndef DRIVER_CLOCK_H
#define DRIVER_CLOCK_H

#include <stdbool.h>
#include <sys/types.h>

/* Code that sleeps or blocks uses no processor time. So each limit also holds on the wall clock, at
 * so many times its value. */
enum { WALL_FACTOR = 10 };

/* The processor time that this process has used. */
double seconds_now(void);

/* The same of a child that is still running. */
double seconds_of_child(pid_t child);

/* When this process and its children will have had their time. All zeros is never. */
typedef struct {
    double cpu, wall;
} deadline_t;

deadline_t deadline_in(double seconds);

/* `running` is the processor time of a child that has not been waited for. */
double deadline_seconds_left(deadline_t deadline, double running);

static inline bool deadline_passed(deadline_t deadline, double running)
{
    return deadline.wall != 0 && deadline_seconds_left(deadline, running) <= 0;
}

#endif
