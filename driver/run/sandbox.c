#include "sandbox.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/run/fence.h"
#include "driver/util.h"
#include "memlib.h"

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

/* ---- The child ---- */

static void record_crash(int signal, siginfo_t *info, void *context)
{
    (void)context;
    fault_t *const fault = &shared->result.fault;
    fault->kind = FAULT_CRASH;
    fault->code = signal;
    fault->has_address =
        (signal == SIGSEGV || signal == SIGBUS) && info->si_code > 0 && info->si_code != SI_KERNEL;
    fault->address = (uintptr_t)info->si_addr;
    shared->result.heap_now = mem_heapsize();
    shared->result.refused_sbrk = fence_take_refusal();
    _exit(EXIT_FAULT);
}

/* The handler has a stack of its own, because endless recursion leaves it no other. */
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

static _Noreturn void be_child(job_t *job, const trace_t *trace, const plan_t *plan)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a hung child must not outlive the driver */
    if (plan->silent) {
        const int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    catch_crashes();
    job(trace, plan, &shared->result);
    shared->finished = true;
    exit(EXIT_SUCCESS); /* not _exit, which would lose gcov's counts */
}

/* ---- The parent ---- */

static bool in_same_call(position_t a, position_t b)
{
    return a.activity != IN_DRIVER && a.activity == b.activity && a.op == b.op &&
           a.replay == b.replay;
}

/* Waits for the child to end, or kills it and returns false once a single call has lasted
 * `timeout`. Counting ticks rather than reading a clock forgives a suspended driver. */
static bool await(pid_t child, const sigset_t *child_ended, double timeout, int *status)
{
    const struct timespec tick = {.tv_nsec = 1000 * 1000 * 1000 / TICKS_PER_SECOND};
    position_t last = shared->result.at;
    for (uint32_t stalled = 0; stalled < timeout * TICKS_PER_SECOND;) {
        if (waitpid(child, status, WNOHANG) != 0)
            return true;
        if (sigtimedwait(child_ended, NULL, &tick) == SIGCHLD)
            continue;
        const position_t at = shared->result.at;
        stalled = in_same_call(at, last) ? stalled + 1 : 0;
        last = at;
    }
    kill(child, SIGKILL);
    waitpid(child, status, 0);
    return false;
}

static void record_early_end(result_t *result, bool hung, int status)
{
    if (hung)
        result->fault = (fault_t){.kind = FAULT_HANG};
    else if (WIFSIGNALED(status))
        result->fault = (fault_t){.kind = FAULT_CRASH, .code = WTERMSIG(status)};
    else if (result->at.activity == IN_DRIVER && WEXITSTATUS(status) == EXIT_TROUBLE)
        exit(EXIT_TROUBLE); /* the driver's own trouble, and the child has said what it was */
    else if (result->fault.kind != FAULT_CRASH)
        result->fault = (fault_t){.kind = FAULT_EXIT, .code = WEXITSTATUS(status)};
}

void sandbox_run(job_t *job, const trace_t *trace, const plan_t *plan, result_t *result)
{
    shared = sandbox_share(sizeof *shared);
    shared->result = *result;
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, NULL);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the child's status would be lost */

    fflush(NULL);
    const pid_t child = fork();
    if (child < 0)
        err(EXIT_TROUBLE, "cannot start a process");
    if (child == 0)
        be_child(job, trace, plan);

    int status = 0;
    const bool ended = await(child, &child_ended, plan->timeout, &status);
    *result = shared->result;
    if (!shared->finished)
        record_early_end(result, !ended, status);
    sandbox_unshare(shared, sizeof *shared);
}
