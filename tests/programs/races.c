/* Correct programs that fork or exit while other threads are busy. They must not hang, and mmrun
 * must not report a misuse. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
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

static void *allocate_forever(void *unused)
{
    for (size_t i = 0;; i++)
        free(realloc(malloc(i % 300), i % 64 == 0 ? 200000 : i % 500));
    return unused;
}

/* glibc's exit removes a stream's buffer even if another thread is using the stream, which can
 * crash that thread under any allocator. So the busy streams are unbuffered. */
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

SCENARIO(fork_during_stdio)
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

SCENARIO(fork_with_locking_handler)
{
    start_thread(use_library);
    fork_often();
}

void *__libc_realloc(void *ptr, size_t size);

static _Thread_local bool asks_for_forks;
static sem_t fork_wanted;
static sem_t fork_delayed;

/* libc calls this with its locks held. The sleep gives a fork in another thread time to reach those
 * locks. */
void *realloc(void *ptr, size_t size)
{
    if (asks_for_forks) {
        sem_post(&fork_wanted);
        usleep(2000);
    }
    return __libc_realloc(ptr, size);
}

/* Forks each time that `work` calls realloc, until `work` ends the program. */
static void fork_during(void *(*work)(void *))
{
    sem_init(&fork_wanted, false, 0);
    start_thread(work);
    for (;;)
        if (sem_wait(&fork_wanted) == 0 && fork() == 0)
            _exit(EXIT_SUCCESS);
}

/* With more than seven streams open, popen reallocates while it holds the lock of their list. */
static void *open_pipes(void *unused)
{
    asks_for_forks = true;
    for (int i = 0; i < 12; i++)
        assert(popen("exit", "r") != NULL); // NOLINT(cert-env33-c)
    _exit(EXIT_SUCCESS);
    return unused;
}

SCENARIO(fork_during_popen)
{
    fork_during(open_pipes);
}

/* Keeps the list of streams locked for a while, which delays mmrun's fork handler. */
static ssize_t write_slowly(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    (void)bytes;
    sem_post(&fork_wanted);
    usleep(2000);
    sem_post(&fork_delayed);
    usleep(2000);
    return (ssize_t)size;
}

static void *flush_slowly(void *unused)
{
    fputc('x', fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_slowly}));
    fflush(NULL);
    return unused;
}

static int (*register_handler)(void);

/* libc reallocates its list of fork handlers while it holds the list's lock. fork releases that
 * lock while it runs a handler. */
static void *register_handlers(void *unused)
{
    sem_init(&fork_delayed, false, 0);
    start_thread(flush_slowly);
    sem_wait(&fork_delayed);
    asks_for_forks = true;
    for (int i = 0; i < 300; i++)
        assert(register_handler() == 0);
    _exit(EXIT_SUCCESS);
    return unused;
}

/* Registers the handlers from library.c, which is the file arguments[0]. */
static void fork_during_registration_in(char **arguments, int dlopen_flags)
{
    void *const address = dlsym(dlopen(arguments[0], dlopen_flags), "register_handler");
    assert(address != NULL);
    memcpy(&register_handler, &address, sizeof address);
    fork_during(register_handlers);
}

SCENARIO(fork_during_registration)
{
    fork_during_registration_in(arguments, RTLD_NOW);
}

SCENARIO(fork_during_deepbind_registration)
{
    fork_during_registration_in(arguments, RTLD_NOW | RTLD_DEEPBIND);
}

static void quit(int signal_number)
{
    _exit(signal_number == SIGALRM ? EXIT_SUCCESS : EXIT_FAILURE);
}

SCENARIO(exit_in_handler)
{
    signal(SIGALRM, quit);
    start_thread(allocate_forever);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 500 + getpid() % 1000}, NULL);
    allocate_forever(NULL);
}

SCENARIO(exit_during_stdio)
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

SCENARIO(exit_during_read)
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

SCENARIO(exit_during_dlopen)
{
    assert(fopen("/dev/null", "r") != NULL);
    start_thread(load_and_unload);
    exit_in_handler(arguments);
}

static int stopped_pipe[2];

static void stop_thread(int signal_number)
{
    write(stopped_pipe[1], &signal_number, 1);
    pause();
}

static void *fault_inside_free(void *unused)
{
    char *const block = valloc(2 * (size_t)getpagesize() - 100);
    mprotect(block, 2 * (size_t)getpagesize(), PROT_NONE);
    free(block);
    return unused;
}

/* A signal handler stops another thread permanently while that thread holds the guard's lock. */
SCENARIO(exit_while_lock_is_held)
{
    char byte = 0;
    assert(pipe(stopped_pipe) == 0);
    signal(SIGSEGV, stop_thread);
    start_thread(fault_inside_free);
    assert(read(stopped_pipe[0], &byte, 1) == 1);
    _exit(EXIT_SUCCESS);
}

/* Corrupts libc's list of streams, to simulate a thread that stopped while it was changing the
 * list. */
SCENARIO(exit_with_corrupt_streams)
{
    fopen("/dev/null", "r")->_chain = MAP_FAILED;
    _exit(EXIT_SUCCESS);
}
