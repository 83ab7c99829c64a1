/* Each test program is a set of functions, called scenarios. It runs the one that its first
 * argument names. The tests find a line's number from the comment at the end of the line. */
#ifndef TESTS_PROGRAMS_SCENARIO_H
#define TESTS_PROGRAMS_SCENARIO_H

#include <assert.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The scenarios cause these warnings on purpose. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Walloc-size-larger-than="
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wfree-nonheap-object"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wunused-result"
#pragma GCC diagnostic ignored "-Wuse-after-free"

#ifdef __cplusplus
#define SCENARIO(name) extern "C" void name(char **arguments __attribute__((unused)))
#else
#define SCENARIO(name)                                                                             \
    void name(char **arguments);                                                                   \
    void name(char **arguments __attribute__((unused)))
#endif

static void run_scenario(void *library, char **words)
{
    void *const address = dlsym(library, words[0]);
    assert(address != NULL);
    void (*scenario)(char **) = NULL;
    memcpy(&scenario, &address, sizeof scenario);
    scenario(words + 1);
}

int main(int argc, char **argv)
{
    assert(argc > 1);
    run_scenario(RTLD_DEFAULT, argv + 1);
    return EXIT_SUCCESS;
}

#endif
