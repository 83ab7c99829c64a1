#include "perturb.h"

#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DELTA = 16,         /* changes neither a pointer's alignment nor a header's flags */
    FIRST_STATUS = 100, /* the child exits with this plus its conclusion */
};

static word_t altered; /* the altered word, with its new value */
static uint64_t true_value;

void perturb_alter(word_t word, uint64_t value)
{
    true_value = word.value;
    memcpy(word.at, &value, word.size);
    altered = (word_t){word.at, word.size, word_load(word.at, word.size)};
}

void perturb_undo(void)
{
    if (altered.size != 0 && word_load(altered.at, altered.size) == altered.value)
        memcpy(altered.at, &true_value, altered.size);
    altered.size = 0;
}

void perturb_conclude(influence_t influence)
{
    _exit(FIRST_STATUS + (int)influence);
}

static void give_up(int signal)
{
    (void)signal;
    perturb_conclude(NO_INFLUENCE);
}

bool perturb_branch(word_t word, influence_t *conclusion)
{
    const pid_t child = fork();
    if (child != 0) {
        int status = 0;
        const bool exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
        const int reported = exited ? WEXITSTATUS(status) - FIRST_STATUS : NO_INFLUENCE;
        *conclusion = reported == SETS_ADDRESS || reported == SETS_SIZE ? (influence_t)reported
                                                                        : NO_INFLUENCE;
        return false;
    }
    /* Replace the sandbox's handler, which would record this child's crash as the allocator's. */
    static const int SIGNALS[] = {SIGSEGV, SIGBUS,  SIGABRT, SIGFPE,
                                  SIGILL,  SIGTRAP, SIGALRM, SIGVTALRM};
    const struct sigaction action = {.sa_handler = give_up, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++)
        sigaction(SIGNALS[i], &action, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = 1}, NULL);
    alarm(WALL_FACTOR);
    perturb_alter(word, word.value + DELTA);
    return true;
}
