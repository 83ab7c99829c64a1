/* A weak symbol is NULL when nothing defines it, or only a static does. The linker cannot see
 * types, so the Makefile asks the compiler about mm_check's, and defines MM_CHECK_HAS_LAB_TYPE. */
#include "optional.h"

#pragma weak team
const team_t *const optional_team = &team;

#ifdef MM_CHECK_HAS_LAB_TYPE
#pragma weak mm_check
int (*const optional_mm_check)(void) = mm_check;
#else
int (*const optional_mm_check)(void) = NULL;
#endif
