/* Empty weak definitions. The linker replaces them if there is a built-in allocator. */
#include "builtin.h"
#include "compat/mdriver_exports.h"

__attribute__((weak)) const builtin_t mdriver_builtin = {0};
__attribute__((weak)) const struct mdriver_exports mdriver_exports = {0};
