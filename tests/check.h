/* The test framework for the C suites. main calls RUN on each test, and a test calls CHECK. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* These are macros so that they can print their argument as text. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define RUN(test) run_test(#test, test)

static inline _Noreturn void check_failed(const char *file, int line, const char *condition)
{
    printf("    %s:%d: %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

/* Runs a test in a process of its own, so that a crash or a hang fails that test alone. */
static inline void run_test(const char *name, void (*test)(void))
{
    enum { HANG_SECONDS = 300 };
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS);
        test();
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    waitpid(child, &status, 0);
    printf("%s %s\n", status == 0 ? "ok" : "FAIL", name);
}

#endif
