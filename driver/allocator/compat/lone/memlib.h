/* memlib.h for a file that came without its handout. */
#include "../../../../memlib.h"
#include "versions.h"

#if MDRIVER_VERSION != MDRIVER_BARE
#include "../later.h"
#endif
#if MDRIVER_VERSION == MDRIVER_2016
#include <stdbool.h>
#endif
#if MDRIVER_VERSION == MDRIVER_NO_CONFIG
#define ALIGNMENT 16 /* such files assume 16, but the driver checks our own alignment */
#define MAX_HEAP (100 << 20)
#endif
