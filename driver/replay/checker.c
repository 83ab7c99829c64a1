#include "checker.h"

#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include "driver/os/output.h"

/* Calls the checker and returns whether it printed anything. Its output goes through a pipe to the
 * user. Output that does not fit in the pipe is lost. */
static bool prints(bool (*check)(void))
{
    static int ends[2] = {-1, -1};
    if (ends[0] < 0 && (pipe(ends) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0 ||
                        fcntl(ends[1], F_SETFL, O_NONBLOCK) != 0))
        err(EXIT_TROUBLE, "cannot make a pipe");
    const streams_t streams = output_redirect(ends[1]);
    check();
    output_restore(streams);
    return output_forward(ends[0], STDOUT_FILENO);
}

bool checker_passes(checker_t checker, bool (*check)(void))
{
    return checker == CHECKER_SILENT ? !prints(check) : check() != (checker == CHECKER_ZERO);
}
