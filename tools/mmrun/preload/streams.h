/* glibc's list of open streams. It exports these functions, but no header declares them. */
#ifndef MMRUN_STREAMS_H
#define MMRUN_STREAMS_H

#include <stdio.h>

/* The list's lock, which is recursive. */
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);

/* The first stream, and the one after `stream`. NULL ends the list. */
FILE *_IO_iter_begin(void);
FILE *_IO_iter_next(FILE *stream);

#endif
