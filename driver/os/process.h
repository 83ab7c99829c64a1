/* Child processes, none of which outlives its parent. */
#ifndef DRIVER_PROCESS_H
#define DRIVER_PROCESS_H

#include <sys/types.h>

#include "util.h"

typedef struct {
    pid_t pid;     /* 0 in the child itself */
    int socket_fd; /* one end of a socket; each side learns from it that the other has gone */
    bool leads_group;
} child_t;

child_t process_fork(void);

/* The same, but all the processes that the child starts end with it. */
child_t process_fork_group(void);

/* Returns the child's wait status, once it has ended. */
int process_wait(child_t child);

/* The same, but returns false if it has not ended within about that time. */
bool process_wait_for(child_t child, int milliseconds, int *status);

/* Points a descriptor at a file: for reading if it is standard input, and else for appending. */
void process_redirect(int descriptor, const char *path);

/* The bytes of a process's memory that are resident, or 0 if the system does not say. */
uint64_t process_resident_bytes(pid_t pid);

/* The limits on each run of a tool, such as the compiler. */
enum { TOOL_SECONDS = 30, TOOL_MEMORY_MIB = 2048, TOOL_FILE_MIB = 256 };

/* How the output below starts if the tool could not be started. */
#define CANNOT_RUN "cannot run "

/* Runs a tool with no input, frees the command, and returns whether the tool succeeded. Unless it
 * is NULL, `output` gets the start of all that the tool printed, for the caller to free. */
bool process_run(list_t *command, char **output);

/* The same, but for a tool that may take longer and write more. It is ended if `must_stop` says so.
 */
bool process_run_until(list_t *command, char **output, bool (*must_stop)(void));

#endif
