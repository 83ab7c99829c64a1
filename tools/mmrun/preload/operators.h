/* Whether to replace C++'s operators new and delete. */
#ifndef MMRUN_OPERATORS_H
#define MMRUN_OPERATORS_H

#include <stdbool.h>
#include <stdint.h>

/* The operators' parameter types, as they appear in mangled names. */
#if SIZE_MAX > UINT32_MAX
#define MANGLED_SIZE "m"
#else
#define MANGLED_SIZE "j"
#endif
#define MANGLED_ALIGN "St11align_val_t"
#define MANGLED_NOTHROW "RKSt9nothrow_t"

extern __attribute__((visibility("hidden"))) bool operators_are_ours;

void operators_start(void);

#endif
