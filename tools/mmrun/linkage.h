/* Questions to the dynamic loader about the functions that the library replaces. */
#ifndef MMRUN_LINKAGE_H
#define MMRUN_LINKAGE_H

#include <stdbool.h>

typedef void Function(void);

/* The function that ours hides. `cache` starts as NULL, and saves asking again. */
Function *linkage_next(const char *symbol, Function *_Atomic *cache);

/* The same, with the type of our `function`. */
#define NEXT(function, symbol, cache) ((__typeof__(function) *)linkage_next(symbol, cache))

/* Whether the executable defines `symbol` itself, and so hides ours. */
bool linkage_is_overridden(const char *symbol);

#endif
