/* Sizes as a command line gives them. */
#ifndef DRIVER_SIZE_H
#define DRIVER_SIZE_H

#include <stddef.h>

/* The bytes in a text such as 4096, 500K, 64M or 1G; or 0 if it is no size, or is above `most`. */
size_t size_from_text(const char *text, size_t most);

#endif
