/* Finds the source line of an instruction in an instrumented build, with binutils' addr2line. */
#ifndef DRIVER_SYMBOLS_H
#define DRIVER_SYMBOLS_H

#include "hooks.h"

enum { SYMBOL_TEXT = 128 };

typedef struct {
    site_t site;
    uint32_t line; /* 0 if the instruction is not in the allocator, or addr2line is missing */
    char function[80], file[256];
    char text[SYMBOL_TEXT]; /* the start of that line, after its indentation */
} symbol_t;

/* Fills in each symbol from its site. */
void symbols_find(const source_t *source, const char *library, symbol_t *symbols, size_t count);

#endif
