/* Uses addr2line, from binutils or LLVM. Reading a file's debug information is slow, so one
 * addr2line process is started for each file and kept for the whole report. */
#include "symbols.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symtab.h"
#include "tools/mmrun/preload/report.h"

enum { MAX_RESOLVERS = 32, MAX_ANSWER = 1 << 18 };

typedef struct {
    const Module *module;
    pid_t pid;
    int socket; /* its standard input and output */
} Resolver;

static Resolver resolvers[MAX_RESOLVERS];
static size_t resolver_count;

/* The environment is empty, so that addr2line does not run under mmrun. */
static _Noreturn void exec_addr2line(const char *path, int socket)
{
    static char file_option[2 * PATH_MAX];
    snprintf(file_option, sizeof file_option, "--exe=%s", path);
    const int copy = fcntl(socket, F_DUPFD, STDERR_FILENO + 1);
    dup2(copy, STDIN_FILENO);
    dup2(copy, STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    char *const arguments[] = {"addr2line", "-aCfi", file_option, NULL};
    execvpe("addr2line", arguments, (char *[]){NULL});
    execvpe("llvm-addr2line", arguments, (char *[]){NULL});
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
static int resolver_for(const Module *module)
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
        exec_addr2line(module->path, ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return -1;
    }
    resolvers[resolver_count++] = (Resolver){module, pid, ends[0]};
    return ends[0];
}

/* Returns the start of the answer for the address ffffffff, or NULL until all three of its lines
 * have arrived. */
static char *find_end_marker(char *text)
{
    for (char *line = text; (line = strstr(line, "\n0x")) != NULL; line++) {
        char *end = NULL;
        if (strtoull(line, &end, 0) != UINT32_MAX)
            continue;
        int lines = 0;
        for (; *end != '\0'; end++)
            lines += *end == '\n';
        return lines >= 3 ? line : NULL;
    }
    return NULL;
}

/* Returns two lines (function and source location) for the address, and two more for each function
 * that it is inlined into. Returns NULL on failure. addr2line does not mark the end of an answer,
 * so a second query follows, for an address that has no code. */
static char *query_addr2line(int socket, uintptr_t address)
{
    static char answer[MAX_ANSWER];
    const int asked = snprintf(answer, sizeof answer, "%jx\nffffffff\n", (uintmax_t)address);
    if (send(socket, answer, (size_t)asked, MSG_NOSIGNAL) != asked)
        return NULL;

    size_t length = 0;
    char *ending = NULL;
    while (ending == NULL) {
        const ssize_t got = recv(socket, answer + length, sizeof answer - 1 - length, 0);
        if (got <= 0) {
            shutdown(socket, SHUT_RDWR); /* later answers would not match their queries */
            return NULL;
        }
        length += (size_t)got;
        answer[length] = '\0';
        ending = find_end_marker(answer);
    }
    *ending = '\0';
    char *const echo_end = strchr(answer, '\n');
    return echo_end != NULL ? echo_end + 1 : NULL;
}

/* Without debug information, the location starts with "?", or its line number is "?" or 0. */
static bool has_line_number(const char *place)
{
    const char *const colon = place != NULL ? strrchr(place, ':') : NULL;
    return colon != NULL && place[0] != '?' && colon[1] >= '1' && colon[1] <= '9';
}

/* Returns whether the frame is main's. */
static bool report_frame(const char *label, char *frame, const Module *module)
{
    char *const call = frame - 1; /* a return address may belong to the next line already */
    if (module == NULL) {
        report_detail("%12s %p, not in the executable or any loaded library", label, (void *)call);
        return false;
    }
    const uintptr_t address = (uintptr_t)call - module->base;
    char *answer = query_addr2line(resolver_for(module), address);
    const char *function = NULL;
    do {
        function = answer != NULL ? strsep(&answer, "\n") : "??";
        char *const place = strsep(&answer, "\n");
        if (has_line_number(place)) {
            const char *const remark = strstr(place, " (discriminator");
            report_detail("%12s %s (%.*s)", label, function,
                          remark != NULL ? (int)(remark - place) : INT_MAX, place);
        } else {
            /* addr2line gives the nearest symbol before the address, even if that function ends
             * before the address. */
            if (symtab_function_at(module->path, address) == NULL)
                function = "??";
            report_detail("%12s %s (%s+%#jx)", label, function, module->path, (uintmax_t)address);
        }
        label = "from";
    } while (answer != NULL);
    return strcmp(function, "main") == 0;
}

void symbols_report(const char *label, const Backtrace *backtrace)
{
    for (size_t i = 0; i < SITE_FRAMES && backtrace->frames[i] != NULL; i++)
        if (report_frame(i == 0 ? label : "from", backtrace->frames[i], backtrace->modules[i]))
            return;
}
