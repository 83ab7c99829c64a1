/* Sound programs that fork or end while other threads are busy. None may hang or be blamed. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static void start_thread(void *(*work)(void *))
{
    pthread_t thread;
    assert(pthread_create(&thread, NULL, work, NULL) == 0);
}

static void *churn(void *unused)
{
    for (size_t i = 0;; i++)
        free(realloc(malloc(i % 300), i % 64 == 0 ? 200000 : i % 500));
    return unused;
}

/* glibc's exit takes the buffer from a stream that another thread is using, which can crash that
 * thread under any allocator. So the busy streams have none. */
static FILE *open_unbuffered(const char *path, const char *mode)
{
    FILE *const file = fopen(path, mode);
    if (file != NULL)
        setbuf(file, NULL);
    return file;
}

/* getline allocates while it holds the stream's lock. */
static void *read_lines(void *unused)
{
    for (FILE *const file = open_unbuffered("/proc/self/exe", "r");;) {
        char *line = NULL;
        size_t size = 0;
        if (getline(&line, &size, file) < 0)
            rewind(file);
        free(line);
    }
    return unused;
}

static void *flush_all(void *unused)
{
    while (fflush(NULL) == 0)
        usleep(1);
    return unused;
}

static void *open_and_close(void *unused)
{
    for (FILE *file; (file = open_unbuffered("/dev/null", "w")) != NULL; fclose(file))
        fprintf(file, "%d\n", fileno(file));
    return unused;
}

static void fork_often(void)
{
    usleep(500);
    for (int i = 0; i < 20; i++) {
        const pid_t child = fork();
        if (child == 0)
            _exit(fopen("/dev/null", "r") == NULL);
        int status = -1;
        assert(waitpid(child, &status, 0) == child && status == 0);
    }
    _exit(EXIT_SUCCESS);
}

SCENARIO(fork_beside_stdio)
{
    start_thread(read_lines);
    start_thread(flush_all);
    fork_often();
}

/* In library.c. */
__attribute__((weak)) void allocate_under_lock(void);

static void *use_library(void *unused)
{
    for (;; usleep(1))
        for (int i = 0; i < 100; i++)
            allocate_under_lock();
    return unused;
}

SCENARIO(fork_beside_handler)
{
    start_thread(use_library);
    fork_often();
}

static void quit(int signal_number)
{
    _exit(signal_number == SIGALRM ? EXIT_SUCCESS : EXIT_FAILURE);
}

SCENARIO(quit_in_handler)
{
    signal(SIGALRM, quit);
    start_thread(churn);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 500 + getpid() % 1000}, NULL);
    churn(NULL);
}

SCENARIO(exit_beside_stdio)
{
    start_thread(read_lines);
    start_thread(open_and_close);
    start_thread(open_and_close);
    usleep(500 + (unsigned)getpid() % 1000);
}

static void *wait_for_input(void *unused)
{
    int ends[2];
    assert(pipe(ends) == 0);
    fgetc(fdopen(ends[0], "r"));
    return unused;
}

SCENARIO(exit_beside_a_reader)
{
    start_thread(wait_for_input);
    usleep(2000);
}

static void *load_and_unload(void *unused)
{
    for (void *library; (library = dlopen("libm.so.6", RTLD_NOW)) != NULL;)
        dlclose(library);
    return unused;
}

SCENARIO(quit_beside_the_loader)
{
    assert(fopen("/dev/null", "r") != NULL);
    start_thread(load_and_unload);
    quit_in_handler(arguments);
}

static int parked[2];

static void park(int signal_number)
{
    write(parked[1], &signal_number, 1);
    pause();
}

static void *fault_inside_free(void *unused)
{
    char *const block = valloc(2 * (size_t)getpagesize() - 100);
    mprotect(block, 2 * (size_t)getpagesize(), PROT_NONE);
    free(block);
    return unused;
}

/* A signal handler stops another thread for good while that holds the guard's lock. */
SCENARIO(quit_beside_a_parked_thread)
{
    char byte = 0;
    assert(pipe(parked) == 0);
    signal(SIGSEGV, park);
    start_thread(fault_inside_free);
    assert(read(parked[0], &byte, 1) == 1);
    _exit(EXIT_SUCCESS);
}

/* Leaves libc's state as broken as a thread might that was in the middle of changing it. */
SCENARIO(quit_with_broken_streams)
{
    fopen("/dev/null", "r")->_chain = MAP_FAILED;
    _exit(EXIT_SUCCESS);
}
