/* config.h for a file that came without its handout. It has our constants, except that MAX_HEAP is
 * the classic lab's limit, which such a file expects. */
#include "../../../../config.h"

#undef MAX_HEAP
#define MAX_HEAP LAB_MAX_HEAP
