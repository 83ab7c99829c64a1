#include "sandbox.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/os/clock.h"
#include "driver/os/process.h"
#include "driver/os/util.h"
#include "heap.h"
#include "redzone.h"

enum { TICKS_PER_SECOND = 50, SIGNAL_STACK_BYTES = 64 * 1024 };

typedef struct {
    result_t result;
    bool finished;
} shared_t;

static shared_t *shared;

void *sandbox_share(size_t bytes)
{
    void *const memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return must_have(memory == MAP_FAILED ? NULL : memory); // NOLINT(performance-no-int-to-ptr)
}

void sandbox_unshare(void *memory, size_t bytes)
{
    munmap(memory, bytes);
}

streams_t sandbox_mute(void)
{
    const int nowhere = open("/dev/null", O_WRONLY);
    const streams_t streams = output_redirect(nowhere);
    close(nowhere);
    return streams;
}

/* If standard output and standard error have the same destination, they share one buffer file, so
 * that their order is kept. */
static char *held_file(const plan_t *plan, int descriptor)
{
    const bool apart = descriptor == STDERR_FILENO && !same_file("/dev/stdout", "/dev/stderr");
    return must_format("%s%s", plan->held_output, apart ? ".err" : "");
}

void sandbox_show_held_output(const plan_t *plan)
{
    for (int stream = STDOUT_FILENO; plan->held_output != NULL && stream <= STDERR_FILENO;
         stream++) {
        char *const path = held_file(plan, stream);
        const int file = open(path, O_RDONLY);
        if (file >= 0) {
            output_forward(file, stream);
            close(file);
            unlink(path);
        }
        free(path);
    }
}

/* ---- The child ---- */

static void record_crash(int signal, siginfo_t *info, void *context)
{
    (void)context;
    fault_t *const fault = &shared->result.fault;
    fault->kind = FAULT_CRASH;
    fault->code = signal;
    fault->has_address = signal == SIGSEGV
                             ? info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR
                             : signal == SIGBUS && info->si_code == BUS_ADRERR;
    fault->address = (uintptr_t)info->si_addr;
    shared->result.heap_now = heap_size();
    shared->result.refused_sbrk = redzone_take_refusal();
    _exit(EXIT_FAULT);
}

/* The handler runs on a separate stack, so that it still works after a stack overflow. */
static void catch_crashes(void)
{
    static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};
    static char stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_sigaction = record_crash,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++)
        sigaction(SIGNALS[i], &action, NULL);
}

/* Limits the size of files, so that a large debugging log is cut short and does not fill the disk.
 * The limit also applies to a file to which the user redirected the output, so that file's current
 * size is added. */
static void limit_files(void)
{
    rlim_t most = (rlim_t)SANDBOX_FILE_MIB << 20;
    struct stat output;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &output) == 0 && S_ISREG(output.st_mode))
            most += (rlim_t)output.st_size;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){most, most});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static void do_job(job_t *job, const trace_t *trace, const plan_t *plan, result_t *result)
{
    plan_t loaded = *plan;
    loaded.allocators.all[MM] = allocators_under_test(plan->library);
    process_redirect(STDIN_FILENO, "/dev/null");
    if (chdir(plan->folder) != 0)
        err(EXIT_TROUBLE, "cannot enter %s", plan->folder);
    job(trace, &loaded, result);
}

static _Noreturn void child_main(job_t *job, const trace_t *trace, const plan_t *plan)
{
    if (!plan->show_output) {
        process_redirect(STDOUT_FILENO, "/dev/null");
        process_redirect(STDERR_FILENO, "/dev/null");
    } else if (plan->held_output != NULL) {
        char *const paths[] = {held_file(plan, STDOUT_FILENO), held_file(plan, STDERR_FILENO)};
        process_redirect(STDOUT_FILENO, paths[0]);
        process_redirect(STDERR_FILENO, paths[1]);
        free(paths[0]);
        free(paths[1]);
    }
    limit_files();
    catch_crashes();
    do_job(job, trace, plan, &shared->result);
    shared->finished = true;
    exit(EXIT_SUCCESS); /* not _exit, which would lose gcov's counts */
}

/* ---- The parent ---- */

static bool in_same_call(position_t a, position_t b)
{
    return a.activity != IN_DRIVER && a.activity == b.activity && a.op == b.op &&
           a.replay == b.replay;
}

/* The limit allows for a full heap. Under --touch, it allows the same for libc and each peer. */
static bool uses_too_much_memory(child_t child, const plan_t *plan)
{
    const uint64_t heap =
        shared->result.heap_limit < UINT32_MAX ? shared->result.heap_limit : UINT32_MAX;
    const uint64_t heaps = (plan->touch ? plan->allocators.count : 1) * (heap + heap / 4);
    return process_resident_bytes(child.pid) >
           process_resident_bytes(getpid()) + heaps + ((uint64_t)SANDBOX_MEMORY_MIB << 20);
}

/* Waits for the child to end. If one call exceeds the timeout, the child uses too much memory or
 * the deadline passes, kills the child and returns that fault. Wall-clock time is counted in
 * polling ticks, so that suspending the driver does not look like a hang. */
static fault_t await(child_t child, const plan_t *plan, int *status)
{
    position_t call = {.activity = IN_DRIVER};
    double call_start = 0;
    for (uint32_t ticks = 0; !process_wait_for(child, 1000 / TICKS_PER_SECOND, status); ticks++) {
        const double used = seconds_of_child(child.pid);
        if (!in_same_call(shared->result.at, call)) {
            call = shared->result.at;
            call_start = used;
            ticks = 0;
        }
        const bool busy = used - call_start >= plan->timeout;
        const bool hung = busy || ticks >= WALL_FACTOR * plan->timeout * TICKS_PER_SECOND;
        const bool too_large = uses_too_much_memory(child, plan);
        if (hung || too_large || deadline_passed(plan->deadline, used)) {
            kill(child.pid, SIGKILL);
            process_wait(child);
            return (fault_t){.kind = hung        ? FAULT_HANG
                                     : too_large ? FAULT_MEMORY
                                                 : FAULT_SLOW,
                             .blocked = !busy};
        }
    }
    return (fault_t){.kind = FAULT_NONE};
}

static _Noreturn void exit_after_driver_error(const plan_t *plan)
{
    sandbox_show_held_output(plan); /* the child's error message is in that output */
    exit(EXIT_TROUBLE);
}

static void record_early_end(const plan_t *plan, result_t *result, fault_t killed_for, int status)
{
    if (killed_for.kind != FAULT_NONE)
        result->fault = killed_for;
    else if (WIFSIGNALED(status))
        result->fault = (fault_t){.kind = FAULT_CRASH, .code = WTERMSIG(status)};
    else if (result->at.activity == IN_DRIVER && WEXITSTATUS(status) == EXIT_TROUBLE)
        exit_after_driver_error(plan);
    else if (result->fault.kind != FAULT_CRASH)
        result->fault = (fault_t){.kind = FAULT_EXIT, .code = WEXITSTATUS(status)};
}

static void run_in_child(job_t *job, const trace_t *trace, const plan_t *plan, result_t *result)
{
    shared = sandbox_share(sizeof *shared);
    shared->result = *result;
    const child_t child = process_fork_group();
    if (child.pid == 0)
        child_main(job, trace, plan);

    int status = 0;
    const fault_t killed_for = await(child, plan, &status);
    *result = shared->result;
    if (!shared->finished)
        record_early_end(plan, result, killed_for, status);
    sandbox_unshare(shared, sizeof *shared);
}

static void run_here(job_t *job, const trace_t *trace, const plan_t *plan, result_t *result)
{
    const int folder = open(".", O_RDONLY);
    const int input = dup(STDIN_FILENO);
    do_job(job, trace, plan, result);
    if (fchdir(folder) != 0)
        err(EXIT_TROUBLE, "cannot return to the working folder");
    dup2(input, STDIN_FILENO);
    close(input);
    close(folder);
}

result_t sandbox_run(job_t *job, const trace_t *trace, const plan_t *plan, size_t heap_limit)
{
    result_t result = {.heap_limit = heap_limit, .timeout = plan->timeout};
    (plan->in_process ? run_here : run_in_child)(job, trace, plan, &result);
    if (trace->op_count != 0)
        result.request = trace_request(trace, result.at.op);
    return result;
}

unsigned char *sandbox_open_heap(const plan_t *plan, result_t *result)
{
    unsigned char *const heap = redzone_open((size_t)result->heap_limit, plan);
    result->heap_start = (uintptr_t)heap;
    return heap;
}
