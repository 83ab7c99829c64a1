/* Says so when the program starts another in which the library cannot take effect, as a shell or
 * env(1) might. That one still runs. */
#include <spawn.h>
#include <unistd.h>

#include "linkage.h"
#include "report.h"
#include "tools/mmrun/program.h"

static void inspect(const char *path)
{
    const char *const obstacle = program_obstacle(path);
    if (obstacle != NULL)
        report("cannot check %s: %s", path, obstacle);
}

static void find_and_inspect(const char *name)
{
    char path[PATH_MAX];
    if (program_find(name, path))
        inspect(path);
}

REPLACEMENT int execve(const char *path, char *const argv[], char *const envp[])
{
    inspect(path);
    return NEXT(execve)(path, argv, envp);
}

REPLACEMENT int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

REPLACEMENT int execvp(const char *name, char *const argv[])
{
    find_and_inspect(name);
    return execvpe(name, argv, environ);
}

REPLACEMENT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                            const posix_spawnattr_t *attributes, char *const argv[],
                            char *const envp[])
{
    inspect(path);
    return NEXT(posix_spawn)(pid, path, actions, attributes, argv, envp);
}

REPLACEMENT int posix_spawnp(pid_t *pid, const char *name,
                             const posix_spawn_file_actions_t *actions,
                             const posix_spawnattr_t *attributes, char *const argv[],
                             char *const envp[])
{
    find_and_inspect(name);
    return NEXT(posix_spawnp)(pid, name, actions, attributes, argv, envp);
}
