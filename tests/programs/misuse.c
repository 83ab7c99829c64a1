/* Each scenario misuses the heap in one way. */
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

// NOLINTBEGIN(readability-redundant-declaration): an older glibc lacks them, and mmrun has them
__attribute__((weak)) void free_sized(void *ptr, size_t size);
__attribute__((weak)) void free_aligned_sized(void *ptr, size_t alignment, size_t size);
// NOLINTEND(readability-redundant-declaration)

static char *make_block(size_t size)
{
    return malloc(size); // the site
}

static char *freed_block(void)
{
    char *const block = make_block(24);
    free(block);
    return block;
}

/* A block of arguments[0] bytes, with a zero written at arguments[1]. */
static char *damaged_block(char **arguments)
{
    char *const block = make_block((size_t)atoi(arguments[0]));
    block[atoi(arguments[1])] = 0;
    return block;
}

SCENARIO(free_twice)
{
    free(freed_block()); // the second free
}

SCENARIO(free_large_twice)
{
    char *const block = make_block(50000000);
    free(block);
    free(block);
}

SCENARIO(free_twice_much_later)
{
    char *const block = make_block(24);
    char *others[1000];
    for (size_t i = 0; i < 1000; i++)
        others[i] = malloc(i);
    free(block);
    for (size_t i = 0; i < 1000; i++)
        free(others[i]);
    free(block);
}

SCENARIO(free_after_realloc_moved)
{
    char *const block = make_block(24);
    for (int i = 0; i < 100; i++)
        make_block(24);
    assert(realloc(block, 100000) != block);
    free(block);
}

SCENARIO(realloc_freed)
{
    free(realloc(freed_block(), 50));
}

SCENARIO(usable_size_of_freed)
{
    malloc_usable_size(freed_block());
}

SCENARIO(free_interior)
{
    free(make_block(100) + atoi(arguments[0]));
}

SCENARIO(realloc_interior)
{
    free(realloc(make_block(100) + 16, 50));
}

SCENARIO(free_argument)
{
    free(arguments[0]);
}

SCENARIO(realloc_argument)
{
    free(realloc(arguments[0], 50));
}

SCENARIO(free_interior_of_freed)
{
    free(freed_block() + 4);
}

SCENARIO(damage_then_free)
{
    free(damaged_block(arguments));
}

SCENARIO(damage_then_realloc)
{
    free(realloc(damaged_block(arguments), 50));
}

SCENARIO(damage_then_exit)
{
    puts("output so far");
    make_block(32);
    damaged_block(arguments);
}

SCENARIO(damage_then_immediate_exit)
{
    damaged_block(arguments);
    _Exit(EXIT_SUCCESS);
}

SCENARIO(damage_then_quick_exit)
{
    damaged_block(arguments);
    quick_exit(EXIT_SUCCESS);
}

SCENARIO(damage_in_child)
{
    if (fork() == 0)
        damage_then_immediate_exit(arguments);
    wait(NULL);
}

SCENARIO(overrun_copy)
{
    char *const copy = strdup("four");       // strdup's site
    char *const start = strndup("seven", 4); // strndup's site
    (arguments[0] != NULL ? start : copy)[5] = '!';
}

SCENARIO(free_with_wrong_size)
{
    free_sized(make_block(24), 23);
}

SCENARIO(free_aligned_with_wrong_size)
{
    free_aligned_sized(aligned_alloc(64, 128), 64, 64);
}

/* The file that it creates gets descriptor 2, in place of standard error. */
SCENARIO(close_stderr)
{
    fclose(stderr);
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    assert(creat(arguments[0], 0600) == STDERR_FILENO);
    free(freed_block());
}

SCENARIO(close_all_but_stderr)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    closefrom(3);
    free(freed_block());
}
