/* A program that defines its own malloc, which no preloaded library can replace. */
#include <stdlib.h>

void *malloc(size_t size)
{
    return calloc(1, size);
}

int main(void)
{
    return EXIT_SUCCESS;
}
