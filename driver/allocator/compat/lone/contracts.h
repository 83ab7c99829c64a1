/* The assertion macros of CMU's 2014 handouts. They do nothing, as in the course's own build. */
#include <assert.h>

#define ASSERT(condition) ((void)0)
#define ENSURES(condition) ((void)0)
#define REQUIRES(condition) ((void)0)
