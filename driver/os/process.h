/* Starts child processes and waits for them. A child always ends when its parent ends. */
#ifndef DRIVER_PROCESS_H
#define DRIVER_PROCESS_H

#include <sys/types.h>

#include "util.h"

typedef struct {
    pid_t pid;     /* 0 in the child itself */
    int socket_fd; /* one end of a socket pair; it shows each process when the other has ended */
    bool leads_group;
} child_t;

child_t process_fork(void);

/* Like process_fork, but every process that the child starts is killed when the child ends. */
child_t process_fork_group(void);

/* Returns the child's wait status, once it has ended. */
int process_wait(child_t child);

/* Like process_wait, but returns false if the child is still running after about `milliseconds`. */
bool process_wait_for(child_t child, int milliseconds, int *status);

/* Redirects a descriptor to a file. Standard input reads the file; any other descriptor appends. */
void process_redirect(int descriptor, const char *path);

/* The resident memory of a process, in bytes, or 0 if the system does not report it. */
uint64_t process_resident_bytes(pid_t pid);

/* The limits on each run of a tool, such as the compiler. */
enum { TOOL_SECONDS = 30, TOOL_MEMORY_MIB = 2048, TOOL_FILE_MIB = 256 };

/* The output of process_run starts with this text if the tool could not be started. */
#define CANNOT_RUN "cannot run "

/* Runs a tool with no input, frees `command`, and returns whether the tool succeeded. If `output`
 * is not NULL, it gets the first MiB of what the tool printed, which the caller frees. */
bool process_run(list_t *command, char **output);

/* Like process_run, but without the limits on CPU time, memory and file size. Instead, `must_stop`
 * is called regularly, and the tool is killed if it returns true. */
bool process_run_until(list_t *command, char **output, bool (*must_stop)(void));

#endif
