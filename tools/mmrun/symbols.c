/* Asks binutils' addr2line. Reading a file's debug information is slow, so there is one process
 * for each file, which lasts for the whole report. */
#include "symbols.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report.h"

enum { MAX_RESOLVERS = 32, MAX_ANSWER = 1 << 18 };

typedef struct {
    const struct link_map *module;
    pid_t pid;
    int socket; /* its standard input and output */
} Resolver;

static Resolver resolvers[MAX_RESOLVERS];
static size_t resolver_count;

static const char *module_path(const struct link_map *module)
{
    static char program[PATH_MAX];
    if (module->l_name[0] != '\0')
        return module->l_name;
    return readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? program : "?";
}

/* With an empty environment, so that it does not run under mmrun itself. */
static _Noreturn void become_addr2line(const char *path, int socket)
{
    static char file_option[2 * PATH_MAX];
    snprintf(file_option, sizeof file_option, "--exe=%s", path);
    const int copy = fcntl(socket, F_DUPFD, STDERR_FILENO + 1);
    dup2(copy, STDIN_FILENO);
    dup2(copy, STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    execvpe("addr2line", (char *[]){"addr2line", "-aCfi", file_option, NULL}, (char *[]){NULL});
    end_process(1);
}

void symbols_finish(void)
{
    while (resolver_count > 0) {
        const Resolver *const resolver = &resolvers[--resolver_count];
        close(resolver->socket);
        waitpid(resolver->pid, NULL, 0);
    }
}

/* The socket of the module's addr2line, or -1. */
static int resolver_for(const struct link_map *module)
{
    for (size_t i = 0; i < resolver_count; i++)
        if (resolvers[i].module == module)
            return resolvers[i].socket;
    if (resolver_count == MAX_RESOLVERS)
        symbols_finish();

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    const pid_t pid = _Fork(); /* fork would run the program's handlers */
    if (pid == 0)
        become_addr2line(module_path(module), ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return -1;
    }
    resolvers[resolver_count++] = (Resolver){module, pid, ends[0]};
    return ends[0];
}

/* Returns two lines, function and place, for the address and for each call that it was inlined
 * through; or NULL. Nothing marks an answer's end, so a second question follows whose answer is
 * known. */
static char *ask(int socket, uintptr_t address)
{
    static const char ENDING[] = "ffffffff\n??\n??:0\n";
    static char answer[MAX_ANSWER];
    const int asked = snprintf(answer, sizeof answer, "%jx\nffffffff\n", (uintmax_t)address);
    if (send(socket, answer, (size_t)asked, MSG_NOSIGNAL) != asked)
        return NULL;

    size_t length = 0;
    char *ending = NULL;
    while (ending == NULL) {
        const ssize_t got = recv(socket, answer + length, sizeof answer - 1 - length, 0);
        if (got <= 0) {
            shutdown(socket, SHUT_RDWR); /* later answers would be out of step */
            return NULL;
        }
        length += (size_t)got;
        answer[length] = '\0';
        ending = strstr(answer, ENDING);
    }
    *ending = '\0';
    *strrchr(answer, '\n') = '\0';
    return strchr(answer, '\n') + 1; /* past the echo of the address */
}

/* Returns whether the frame is main's. */
static bool report_frame(const char *label, char *frame)
{
    char *const call = frame - 1; /* a return address may belong to the next line already */
    struct dl_find_object object;
    if (_dl_find_object(call, &object) != 0) {
        report_detail("%12s %p, in code that is unloaded or generated", label, (void *)call);
        return false;
    }
    const struct link_map *const module = object.dlfo_link_map;
    const uintptr_t address = (uintptr_t)call - module->l_addr;
    char *answer = ask(resolver_for(module), address);
    const char *function = NULL;
    do {
        function = answer != NULL ? strsep(&answer, "\n") : "??";
        char *const place = strsep(&answer, "\n");
        if (place == NULL || strncmp(place, "??", 2) == 0 || strstr(place, ":?") != NULL) {
            report_detail("%12s %s (%s+%#jx)", label, function, module_path(module),
                          (uintmax_t)address);
        } else {
            const char *const remark = strstr(place, " (discriminator");
            report_detail("%12s %s (%.*s)", label, function,
                          remark != NULL ? (int)(remark - place) : INT_MAX, place);
        }
        label = "from";
    } while (answer != NULL);
    return strcmp(function, "main") == 0;
}

void symbols_report(const char *label, const Backtrace *backtrace)
{
    for (size_t i = 0; i < SITE_FRAMES && backtrace->frames[i] != NULL; i++)
        if (report_frame(i == 0 ? label : "from", backtrace->frames[i]))
            return;
}
