/* Every step that can reject the program runs before serve_start, because serve_start empties the
 * file of --record. */
#include "start.h"

#include "allocator.h"
#include "fork.h"
#include "operators.h"
#include "other_allocators.h"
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
    other_allocators_start();
    operators_start();
    serve_start();
}
