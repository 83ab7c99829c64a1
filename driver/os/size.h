/* Parses a size that is given on a command line. */
#ifndef DRIVER_SIZE_H
#define DRIVER_SIZE_H

#include <stddef.h>

/* Converts text such as 4096, 500K, 64M or 1G to bytes. Returns 0 if the text is not a size, or if
 * the size is above `most`. */
size_t size_from_text(const char *text, size_t most);

#endif
