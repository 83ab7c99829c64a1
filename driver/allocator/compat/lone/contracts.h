/* The assertions that CMU's handouts of 2014 bring, which are off in the course's own build. */
#include <assert.h>

#define ASSERT(condition) ((void)0)
#define ENSURES(condition) ((void)0)
#define REQUIRES(condition) ((void)0)
