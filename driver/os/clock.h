/* The time, in seconds. */
#ifndef DRIVER_CLOCK_H
#define DRIVER_CLOCK_H

double seconds_now(void); /* by the monotonic clock */

#endif
