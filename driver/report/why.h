/* --why: gathers what the traces showed of an allocator's waste and work, and reports it. */
#ifndef DRIVER_WHY_H
#define DRIVER_WHY_H

#include <stdio.h>

#include "driver/run/profile.h"
#include "driver/run/waste.h"

typedef struct why why_t;

why_t *why_new(const subject_t *subject);

/* Adds a trace that the allocator passed. The path must outlast `why`. `library` is the watched
 * build that made the profile, or NULL if there is none. */
void why_add(why_t *why, const char *path, const layout_t *layout, const waste_t *waste,
             const profile_t *profile, const char *library);

void why_print(FILE *out, const why_t *why);

/* Prints members of a JSON object. */
void why_print_json(FILE *out, const why_t *why);

void why_free(why_t *why);

#endif
