/* The parts of an mm.c that the driver can do without. Each is NULL when the file lacks it. */
#ifndef DRIVER_OPTIONAL_H
#define DRIVER_OPTIONAL_H

#include "mm.h"

extern int (*const optional_mm_check)(void);
extern const team_t *const optional_team;

#endif
