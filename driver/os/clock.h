/* Clocks and deadlines. The driver measures CPU time, so that other programs on the machine do not
 * affect the results. */
#ifndef DRIVER_CLOCK_H
#define DRIVER_CLOCK_H

#include <stdbool.h>
#include <sys/types.h>

/* Code that sleeps or blocks uses no CPU time. So each time limit also applies to wall-clock time,
 * multiplied by this factor. */
enum { WALL_FACTOR = 10 };

/* The CPU time that this process has used. */
double seconds_now(void);

/* The CPU time that a running child process has used. */
double seconds_of_child(pid_t child);

/* A time limit for this process and its children together. All zeros means no limit. */
typedef struct {
    double cpu, wall;
} deadline_t;

deadline_t deadline_in(double seconds);

/* `running` is the CPU time of a child that has not been waited for yet. */
double deadline_seconds_left(deadline_t deadline, double running);

static inline bool deadline_passed(deadline_t deadline, double running)
{
    return deadline.wall != 0 && deadline_seconds_left(deadline, running) <= 0;
}

#endif
