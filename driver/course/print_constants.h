/* A complete program, which the driver compiles with a handout's headers. It writes the course's
 * constants to the file named by its argument, and prints the trace folder and the trace names. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "memlib.h"
#include "mm.h"

#ifdef MDRIVER_HAS_CONFIG
#include "config.h"
#else /* memlib.h has the heap's constants; there is no score formula or list of traces */
#define UTIL_WEIGHT 0
#define AVG_LIBC_THRUPUT 0
#define DEFAULT_TRACEFILES ""
#endif

#include "from_macros.h"

#ifndef DEFAULT_TRACEFILES
#error missing: DEFAULT_TRACEFILES
#endif
#ifndef TRACEDIR
#define TRACEDIR "traces"
#endif

int main(int argc, char **argv)
{
    const char *const names[] = {DEFAULT_TRACEFILES};
    constants_t constants = constants_from_macros();
    constants.bool_init = __builtin_types_compatible_p(__typeof__(mm_init), bool(void));
#ifdef MDRIVER_HAS_MEM_SBRK
    constants.wide_sbrk = __builtin_types_compatible_p(__typeof__(mem_sbrk), void *(long)) ||
                          __builtin_types_compatible_p(__typeof__(mem_sbrk), void *(unsigned long));
#endif
    printf("%s/\n", TRACEDIR);
    for (size_t i = 0; i < sizeof names / sizeof *names && names[i] != NULL; i++)
        puts(names[i]);
    FILE *const out = argc == 2 ? fopen(argv[1], "w") : NULL;
    return out == NULL || fwrite(&constants, sizeof constants, 1, out) != 1 || fclose(out) != 0;
}
