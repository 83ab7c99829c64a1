/* Unpacks a zip or tar file, with limits on its size. */
#ifndef DRIVER_ARCHIVE_H
#define DRIVER_ARCHIVE_H

#include <stdint.h>

typedef struct {
    const char *folder; /* everything in this folder counts towards the limits */
    uint32_t mib, files;
} archive_limit_t;

/* Unpacks `archive` into `folder`, which must be empty and be limit.folder or inside it. Only
 * folders and regular files are kept. Returns NULL, or an error message to print after the
 * archive's name. The caller frees the message. */
char *archive_unpack(const char *archive, const char *folder, archive_limit_t limit);

#endif
