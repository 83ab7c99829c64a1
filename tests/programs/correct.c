/* Scenarios that use the heap correctly. They assert the documented behavior of the allocation
 * functions. */
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

// NOLINTBEGIN(readability-redundant-declaration): glibc may lack them, and mmrun has them
__attribute__((weak)) void free_sized(void *ptr, size_t size);
__attribute__((weak)) void cfree(void *ptr);
// NOLINTEND(readability-redundant-declaration)

static bool is_filled(const unsigned char *bytes, size_t size, int value)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != value)
            return false;
    return true;
}

/* Checks a new block, and that realloc keeps its bytes as it grows and shrinks; then frees it. */
static void exercise(void *block, size_t size, size_t alignment)
{
    assert(block != NULL && (uintptr_t)block % alignment == 0);
    assert(malloc_usable_size(block) >= size);
    memset(block, 7, size);
    block = realloc(block, 3 * size + 8);
    assert((uintptr_t)block % 16 == 0 && is_filled(block, size, 7));
    block = realloc(block, size / 2 + 1);
    assert((uintptr_t)block % 16 == 0 && is_filled(block, size / 2, 7));
    free_sized(block, size / 2 + 1);
}

static void expect_failure(const void *result, int error)
{
    assert(result == NULL && errno == error);
    errno = 0;
}

static void expect_success(pid_t child)
{
    int status = -1;
    assert(waitpid(child, &status, 0) == child && status == 0);
}

SCENARIO(every_function)
{
    const size_t page = (size_t)getpagesize();
    void *neighbours[200];
    for (size_t size = 0; size < 200; size++) {
        neighbours[size] = malloc(size);
        exercise(malloc(size), size, 16);
        exercise(realloc(NULL, size), size, 16);
        exercise(reallocarray(NULL, size, 3), 3 * size, 16);
        void *block = calloc(size, 2);
        assert(is_filled(block, 2 * size, 0));
        exercise(block, 2 * size, 16);

        const size_t alignment = sizeof(void *) << size % 19;
        exercise(aligned_alloc(alignment, size), size, alignment);
        exercise(memalign(alignment - 1, size), size, alignment);
        assert(posix_memalign(&block, alignment, size) == 0);
        exercise(block, size, alignment);
    }
    for (size_t size = 0; size < 200; size++)
        cfree(neighbours[size]);
    exercise(valloc(10), 10, page);
    exercise(pvalloc(page + 1), 2 * page, page);
    assert(strcmp(strdup("text"), "text") == 0 && strcmp(strndup("text", 2), "te") == 0);
    assert(realloc(malloc(1), 0) == NULL && malloc_usable_size(NULL) == 0);
}

SCENARIO(impossible_requests)
{
    void *block = memset(malloc(10), 7, 10);
    for (size_t size = SIZE_MAX; size > SIZE_MAX - 100; size--) {
        expect_failure(malloc(size), ENOMEM);
        expect_failure(realloc(block, size), ENOMEM);
        expect_failure(memalign(size, 1), ENOMEM);
        expect_failure(pvalloc(size), ENOMEM);
        expect_failure(calloc(size / 2 + 100, 2), ENOMEM);
        expect_failure(reallocarray(block, size / 2 + 100, 2), ENOMEM);
        expect_failure(aligned_alloc(size, 1), EINVAL);
        assert(posix_memalign(&block, 64, size) == ENOMEM);
        assert(posix_memalign(&block, size, 1) == EINVAL);
    }
    assert(is_filled(block, 10, 7));
    free(block);
}

/* Prints how many blocks of arguments[0] KiB the heap holds. */
SCENARIO(fill_heap)
{
    const size_t size = (size_t)atoi(arguments[0]) * 1024;
    void **last = NULL;
    size_t count = 0;
    for (void **block; (block = malloc(size)) != NULL; last = block, count++)
        *block = last;
    expect_failure(NULL, ENOMEM);
    expect_failure(realloc(last, 3 * size), ENOMEM);
    while (last != NULL) {
        void **const before = *last;
        free(last);
        last = before;
    }
    assert(malloc(size) != NULL);
    printf("%zu\n", count);
}

/* Threads exchange blocks, so that most blocks are allocated by one thread and freed by another. */
static void *exchange_blocks(void *sum)
{
    static char *_Atomic shared_slots[64];
    for (size_t i = 0; i < 20000; i++) {
        const size_t size = i % 100 + 1;
        char *const block = memset(realloc(malloc(size / 2), size), (int)size, size);
        *(size_t *)sum += (size_t)block[size - 1];
        char *const old = atomic_exchange(&shared_slots[i % 64], block);
        assert(old == NULL || is_filled((unsigned char *)old, (size_t)old[0], old[0]));
        free(old);
    }
    return NULL;
}

static void allocate_once(void)
{
    free(malloc(4242));
}

SCENARIO(threads_and_forks)
{
    pthread_t threads[4];
    size_t sums[4] = {0};
    pthread_atfork(allocate_once, allocate_once, allocate_once);
    for (size_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, exchange_blocks, &sums[i]);
    for (int i = 0; i < 10; i++) {
        const pid_t child = fork();
        if (child == 0)
            _exit(malloc(100) == NULL);
        expect_success(child);
    }
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        printf("%zu\n", sums[i]);
    }
}

static void *wait_forever(void *unused)
{
    pause();
    return unused;
}

/* Makes the runtime allocate for itself in many ways. */
SCENARIO(leak_nothing)
{
    pthread_t thread;
    pthread_create(&thread, NULL, wait_forever, NULL);
    setlocale(LC_ALL, "C.UTF-8");
    setenv("NAME", "value", true);
    assert(dlopen("libm.so.6", RTLD_NOW) != NULL && dlopen("no such library", RTLD_NOW) == NULL);
    printf("%s\n", strerror(12345));
    allocate_once();
}

static void *xmalloc(size_t size)
{
    return malloc(size);
}

SCENARIO(leak_some)
{
    for (int i = 0; i < 3; i++)
        xmalloc(32); // the small leak
    xmalloc(5000);   // the large leak
    char *text = NULL;
    assert(asprintf(&text, "%d", 123456) == 6); // the leak through libc
    if (fork() == 0)
        exit(EXIT_SUCCESS);
    wait(NULL);
}

SCENARIO(no_calls)
{
}

SCENARIO(known_calls)
{
    char *const first = malloc(11);
    char *const empty = malloc(0);
    char *const grown = realloc(first, 5000);
    free(NULL);
    assert(malloc(SIZE_MAX) == NULL);
    free(empty);
    assert(calloc(3, 4) != NULL);
    assert(realloc(grown, 0) == NULL);
}

SCENARIO(calls_around_children)
{
    closefrom(0);
    assert(chdir("/") == 0);
    for (int i = 0; i < 2; i++) {
        const pid_t child = i == 0 ? fork() : _Fork();
        if (child == 0) {
            allocate_once();
            execl("/proc/self/exe", "correct", "known_calls", NULL);
        }
        expect_success(child);
    }
    known_calls(arguments);
}

SCENARIO(calls_then_exec)
{
    allocate_once();
    execl("/proc/self/exe", "correct", "known_calls", NULL);
}

SCENARIO(calls_then_signal)
{
    for (int i = 0; i < 5000; i++)
        allocate_once();
    raise(atoi(arguments[0]));
}

/* Acts like a daemon: closes all descriptors in three ways, drops root privileges, and then lowers
 * its limit on open files to 0. */
SCENARIO(calls_as_daemon)
{
    closefrom(3);
    assert(close_range(3, ~0U, 0) == 0);
    for (int fd = 3; fd < 2000; fd++)
        close(fd);
    assert(chmod(getenv("TRACE"), 0) == 0 && (getuid() != 0 || setuid(1) == 0));
    for (int i = 0; i < 2000; i++)
        allocate_once();
    assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
    for (int i = 0; i < 3000; i++)
        allocate_once();
}

SCENARIO(calls_after_raw_close)
{
    assert(syscall(SYS_close_range, 3, ~0U, 0) == 0);
    calls_then_signal((char *[]){"0"});
}

SCENARIO(large_calls)
{
    void *const block = realloc(malloc(1), 1000000);
    free(realloc(realloc(block, 90000000), 2));
}

/* Runs the scenario arguments[1] of the shared library arguments[0]. */
SCENARIO(load_plugin)
{
    run_scenario(dlopen(arguments[0], RTLD_NOW | RTLD_LOCAL), arguments + 1);
}
