/* Whatever can refuse the program comes before the mode starts, and with it a recording. */
#include "start.h"

#include "allocator.h"
#include "fork.h"
#include "operators.h"
#include "rivals.h"
#include "serve.h"
#include "tools/mmrun/settings.h"

bool library_started;

__attribute__((constructor)) void start_library(void)
{
    if (library_started)
        return;
    library_started = true;
    settings_import();
    allocator_start();
    fork_start();
    rivals_start();
    operators_start();
    serve_start();
}
