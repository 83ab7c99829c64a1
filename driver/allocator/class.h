/* Lists the submissions in a class's export. */
#ifndef DRIVER_CLASS_H
#define DRIVER_CLASS_H

#include "driver/os/util.h"

/* `export` is a folder or an archive. Adds the name and the path of each entry, in name order.
 * Exits if `export` cannot be read or is empty. */
void class_list(const char *export, list_t *names, list_t *paths);

#endif
