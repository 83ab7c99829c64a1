#include "process.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "scratch.h"

enum { NAPS_A_MILLISECOND = 10, MOST_OUTPUT = 1 << 20, TOOL_SECONDS = 60, TOOL_BYTES = 1 << 30 };

static void follow_parent(int signal)
{
    (void)signal;
    _exit(EXIT_TROUBLE);
}

/* The system sends SIGIO when the lifeline's other end closes, however the parent went. */
static void hold_lifeline(int lifeline, pid_t parent)
{
    sigset_t io;
    sigemptyset(&io);
    sigaddset(&io, SIGIO);
    sigprocmask(SIG_UNBLOCK, &io, NULL);
    signal(SIGIO, follow_parent);
    fcntl(lifeline, F_SETOWN, getpid());
    fcntl(lifeline, F_SETFL, O_ASYNC);
    if (getppid() != parent)
        follow_parent(SIGIO);
}

child_t process_fork(void)
{
    int ends[2];
    const pid_t parent = getpid();
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the child's status would be lost */
    fflush(NULL);
    const pid_t pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (pid < 0)
        err(EXIT_TROUBLE, "cannot start a process");
    close(ends[pid != 0]);
    if (pid == 0)
        hold_lifeline(ends[1], parent);
    return (child_t){.pid = pid, .lifeline = ends[pid == 0]};
}

int process_wait(child_t child)
{
    int status = 0;
    waitpid(child.pid, &status, 0);
    close(child.lifeline);
    return status;
}

bool process_wait_for(child_t child, int milliseconds, int *status)
{
    const struct timespec nap = {.tv_nsec = 1000 * 1000 / NAPS_A_MILLISECOND};
    struct pollfd end = {.fd = child.lifeline, .events = POLLIN};
    /* A process closes its files a moment before it has a status. */
    int naps = poll(&end, 1, milliseconds) > 0 ? milliseconds * NAPS_A_MILLISECOND : 0;
    while (waitpid(child.pid, status, WNOHANG) == 0) {
        if (naps-- == 0)
            return false;
        nanosleep(&nap, NULL);
    }
    close(child.lifeline);
    return true;
}

void process_redirect(int descriptor, const char *path)
{
    const int mode = descriptor == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND;
    const int file = open(path, mode, 0600);
    if (file < 0 || dup2(file, descriptor) < 0)
        err(EXIT_TROUBLE, "cannot open %s", path);
    if (file != descriptor)
        close(file);
}

bool process_run(list_t *command, char **output)
{
    char *const log = scratch_path("log");
    const child_t child = process_fork();
    if (child.pid == 0) {
        process_redirect(STDIN_FILENO, "/dev/null");
        process_redirect(STDOUT_FILENO, log);
        process_redirect(STDERR_FILENO, log);
        /* So that one strange file holds up no others. */
        setrlimit(RLIMIT_CPU, &(struct rlimit){TOOL_SECONDS, TOOL_SECONDS});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){TOOL_BYTES, TOOL_BYTES});
        setenv("LC_ALL", "C", true);
        execvp(command->items[0], command->items);
        fprintf(stderr, CANNOT_RUN "%s: %s\n", command->items[0], strerror(errno));
        _exit(EXIT_TROUBLE);
    }
    const bool succeeded = process_wait(child) == 0;
    list_free(command);
    if (output != NULL && (*output = read_file(log, MOST_OUTPUT, NULL)) == NULL)
        err(EXIT_TROUBLE, "cannot read %s", log);
    unlink(log);
    free(log);
    return succeeded;
}
