/* A file that came without its handout is judged by our constants. */
#include "../../../../config.h"
