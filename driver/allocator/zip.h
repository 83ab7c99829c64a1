/* Finds the allocator in a hand-in. */
#ifndef DRIVER_ZIP_H
#define DRIVER_ZIP_H

/* Unpacks the archive into the empty `folder`, and returns the path within it of the mm.c that is
 * nearest its root; or NULL, with the reason in `*error`. The caller frees either. */
char *zip_find_allocator(const char *archive, const char *folder, char **error);

#endif
