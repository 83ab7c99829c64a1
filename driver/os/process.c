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

#include "clock.h"
#include "scratch.h"

enum { SLEEPS_PER_MILLISECOND = 10, MAX_OUTPUT_BYTES = 1 << 20, POLL_MILLISECONDS = 50 };

static volatile sig_atomic_t leads_group;

static void on_parent_exit(int signal)
{
    (void)signal;
    if (leads_group)
        kill(0, SIGKILL);
    _exit(EXIT_TROUBLE);
}

/* The kernel sends SIGIO when the parent's end of the socket closes, which happens however the
 * parent ends. */
static void watch_for_parent_exit(int socket_fd, pid_t parent)
{
    sigset_t io;
    sigemptyset(&io);
    sigaddset(&io, SIGIO);
    sigprocmask(SIG_UNBLOCK, &io, NULL);
    signal(SIGIO, on_parent_exit);
    fcntl(socket_fd, F_SETOWN, getpid());
    fcntl(socket_fd, F_SETFL, O_ASYNC);
    if (getppid() != parent)
        on_parent_exit(SIGIO);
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
    if (pid == 0) {
        leads_group = false;
        watch_for_parent_exit(ends[1], parent);
    }
    return (child_t){.pid = pid, .socket_fd = ends[pid == 0]};
}

child_t process_fork_group(void)
{
    child_t child = process_fork();
    if (child.pid == 0)
        leads_group = setpgid(0, 0) == 0;
    child.leads_group = true;
    return child;
}

static void clean_up(child_t child)
{
    if (child.leads_group)
        kill(-child.pid, SIGKILL);
    close(child.socket_fd);
}

int process_wait(child_t child)
{
    int status = 0;
    waitpid(child.pid, &status, 0);
    clean_up(child);
    return status;
}

bool process_wait_for(child_t child, int milliseconds, int *status)
{
    const struct timespec interval = {.tv_nsec = 1000 * 1000 / SLEEPS_PER_MILLISECOND};
    struct pollfd end = {.fd = child.socket_fd, .events = POLLIN};
    /* A process closes its files shortly before waitpid can report its status. */
    int sleeps = poll(&end, 1, milliseconds) > 0 ? milliseconds * SLEEPS_PER_MILLISECOND : 0;
    while (waitpid(child.pid, status, WNOHANG) == 0) {
        if (sleeps-- == 0)
            return false;
        nanosleep(&interval, NULL);
    }
    clean_up(child);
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

uint64_t process_resident_bytes(pid_t pid)
{
    char *const path = must_format("/proc/%ld/statm", (long)pid);
    char *const text = read_file(path, BUFSIZ, NULL);
    const char *const second = text != NULL ? strchr(text, ' ') : NULL;
    const uint64_t pages = second != NULL ? strtoull(second, NULL, 10) : 0;
    free(text);
    free(path);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* ---- Tools ---- */

static struct rlimit *at_most(struct rlimit *limit, uint64_t most)
{
    limit->rlim_cur = limit->rlim_max = (rlim_t)most;
    return limit;
}

/* Runs the tool as a child of this process. This process stays alive, so that it can kill the tool
 * and the tool's children if the driver ends. */
static _Noreturn void run_tool(const list_t *command, const char *log, bool limited)
{
    process_redirect(STDIN_FILENO, "/dev/null");
    process_redirect(STDOUT_FILENO, log);
    process_redirect(STDERR_FILENO, log);
    setenv("LC_ALL", "C", true);
    setenv("TMPDIR", scratch_root(), true);
    const pid_t tool = fork();
    if (tool == 0) {
        if (limited) {
            struct rlimit limit;
            setrlimit(RLIMIT_CPU, at_most(&limit, TOOL_SECONDS));
            setrlimit(RLIMIT_FSIZE, at_most(&limit, (uint64_t)TOOL_FILE_MIB << 20));
            setrlimit(RLIMIT_DATA, at_most(&limit, (uint64_t)TOOL_MEMORY_MIB << 20));
        }
        execvp(command->items[0], command->items);
    }
    if (tool <= 0)
        fprintf(stderr, CANNOT_RUN "%s: %s\n", command->items[0], strerror(errno));
    int status = 0;
    _exit(tool > 0 && waitpid(tool, &status, 0) == tool && status == 0 ? EXIT_SUCCESS : EXIT_FAULT);
}

bool process_run_until(list_t *command, char **output, bool (*must_stop)(void))
{
    char *const log = scratch_path("log");
    const child_t child = process_fork_group();
    if (child.pid == 0)
        run_tool(command, log, must_stop == NULL);
    int status = 0;
    for (int polls = 0; !process_wait_for(child, POLL_MILLISECONDS, &status); polls++)
        if (polls > WALL_FACTOR * TOOL_SECONDS * 1000 / POLL_MILLISECONDS ||
            (must_stop != NULL && must_stop()))
            kill(child.pid, SIGKILL);
    list_free(command);
    if (output != NULL && (*output = read_file(log, MAX_OUTPUT_BYTES, NULL)) == NULL)
        err(EXIT_TROUBLE, "cannot read %s", log);
    unlink(log);
    free(log);
    return status == 0;
}

bool process_run(list_t *command, char **output)
{
    return process_run_until(command, output, NULL);
}
