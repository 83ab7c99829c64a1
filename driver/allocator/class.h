/* Lists the submissions in a class's export. */
#ifndef DRIVER_CLASS_H
#define DRIVER_CLASS_H

#include "driver/os/util.h"

/* `export` is a folder or an archive. Adds its entries' names in order, and their paths. Ends the
 * driver if it cannot be read, or has none. */
void class_list(const char *export, list_t *names, list_t *paths);

#endif
