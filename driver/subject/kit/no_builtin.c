/* Stands for the built-in allocator in a driver that has none, such as the twin, which compiles
 * whatever it judges. */
#include "driver/subject/embedded.h"
#include "exports.h"

const embedded_t embedded_builtin[] = {{0}};
const struct mdriver_exports mdriver_exports = {0};
