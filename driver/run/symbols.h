/* From an instruction of a watched build to its source, by binutils' addr2line. */
#ifndef DRIVER_SYMBOLS_H
#define DRIVER_SYMBOLS_H

#include "hooks.h"

typedef struct {
    char function[80];
    char file[256], path[1024]; /* its name for a user, and where it can be read */
    uint32_t line; /* 0 if the instruction is none of the allocator's, or there is no addr2line */
} symbol_t;

symbol_t symbols_find(const subject_t *subject, const char *library, site_t site);

#endif
