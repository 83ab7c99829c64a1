/* A file that came without its handout is judged by our constants, but expects the lab's limit. */
#include "../../../../config.h"

#undef MAX_HEAP
#define MAX_HEAP LAB_MAX_HEAP
