/* Compiles mm.c into the one file that includes this, on an sbrk that tests can make fail. */
#include "memlib.h"
#include "tests/mm/model.h"

#define mem_sbrk faulty_sbrk
#include "mm.c" // NOLINT(bugprone-suspicious-include): the checker's tests need its insides
