/* Unpacks a zip or a tar. */
#ifndef DRIVER_ARCHIVE_H
#define DRIVER_ARCHIVE_H

#include <stdint.h>

typedef struct {
    const char *folder; /* all that lies in it counts */
    uint32_t mib, files;
} archive_limit_t;

/* Unpacks it into an empty folder within the limit's, and leaves only folders and plain files
 * there. Returns NULL; or, for the caller to free, what is wrong with the archive, to follow its
 * name. */
char *archive_unpack(const char *archive, const char *folder, archive_limit_t limit);

#endif
