#include "clock.h"

#include <math.h>
#include <sys/resource.h>
#include <time.h>
#ifdef __APPLE__
#include <libproc.h>
#include <mach/mach_time.h>
#endif

static double read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double seconds_now(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double seconds_of_child(pid_t child)
{
#ifdef __APPLE__ /* macOS has no clock_getcpuclockid */
    struct proc_taskinfo task = {0};
    mach_timebase_info_data_t tick;
    proc_pidinfo(child, PROC_PIDTASKINFO, 0, &task, sizeof task);
    mach_timebase_info(&tick);
    return (double)(task.pti_total_user + task.pti_total_system) * tick.numer / tick.denom * 1e-9;
#else
    clockid_t clock;
    return clock_getcpuclockid(child, &clock) == 0 ? read_clock(clock) : 0;
#endif
}

static double seconds_with_children(void)
{
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    return seconds_now() + (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) * 1e-6;
}

deadline_t deadline_in(double seconds)
{
    return (deadline_t){seconds_with_children() + seconds,
                        read_clock(CLOCK_MONOTONIC) + WALL_FACTOR * seconds};
}

double deadline_seconds_left(deadline_t deadline, double running)
{
    return fmin(deadline.cpu - seconds_with_children() - running,
                (deadline.wall - read_clock(CLOCK_MONOTONIC)) / WALL_FACTOR);
}
