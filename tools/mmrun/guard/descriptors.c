/* A daemon closes every descriptor and then drops its privileges, after which the trace could not
 * be opened again. So these replacements for the close functions skip the trace's descriptor. */
#include <unistd.h>

#include "record.h"
#include "tools/mmrun/preload/linkage.h"

/* libc's alias for close. Calling it avoids a symbol lookup at each call. */
int __close(int fd);

REPLACEMENT int close(int fd)
{
    return fd >= 0 && fd == record_descriptor((unsigned)fd, (unsigned)fd) ? 0 : __close(fd);
}

REPLACEMENT int close_range(unsigned first, unsigned last, int flags)
{
    const int kept = record_descriptor(first, last);
    if (kept < 0)
        return NEXT(close_range)(first, last, flags);
    if (first < (unsigned)kept && NEXT(close_range)(first, (unsigned)kept - 1, flags) != 0)
        return -1;
    return last > (unsigned)kept ? NEXT(close_range)((unsigned)kept + 1, last, flags) : 0;
}

REPLACEMENT void closefrom(int first)
{
    const int kept = record_descriptor(first > 0 ? (unsigned)first : 0, ~0U);
    for (; first < kept; first++)
        __close(first);
    NEXT(closefrom)(kept < 0 ? first : kept + 1);
}
