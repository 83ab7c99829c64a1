/* Ours replace the C++ runtime's operators and nobody else's. The standard defines some operators
 * by others, so if the program or a library has its own version of any, all of ours step aside.
 * They do so too in a program without that runtime, where each plug-in may bring its own. The
 * runtime's operators end in malloc and free, so they are served all the same. */
#include "operators.h"

#include "linkage.h"

#define BOTH(suffix) "_Znw" MANGLED_SIZE suffix, "_Zna" MANGLED_SIZE suffix, DELETES(suffix)
#define DELETES(suffix) "_ZdlPv" suffix, "_ZdaPv" suffix

static const char *const OPERATORS[] = {
    BOTH(""),
    BOTH(MANGLED_ALIGN),
    BOTH(MANGLED_NOTHROW),
    BOTH(MANGLED_ALIGN MANGLED_NOTHROW),
    DELETES(MANGLED_SIZE),
    DELETES(MANGLED_SIZE MANGLED_ALIGN),
};
enum { OPERATOR_COUNT = sizeof OPERATORS / sizeof *OPERATORS };

bool operators_are_ours;

/* Whether the operator that a call would reach without mmrun is the runtime's. */
static bool is_runtimes(const char *name, const LinkMap *self)
{
    const LinkMap *module = linkage_definer(linkage_executable(), name);
    if (module == self)
        module = linkage_definer(self->l_next, name);
    return module != NULL && is_cxx_runtime(module->l_name);
}

void operators_start(void)
{
    const LinkMap *const self = linkage_self();
    operators_are_ours = true;
    for (size_t i = 0; i < OPERATOR_COUNT && operators_are_ours; i++)
        operators_are_ours = is_runtimes(OPERATORS[i], self);

    /* The loader passes over a symbol whose value is 0. Calls that it has bound already still come
     * to cxx.c, which sends them on. */
    if (!operators_are_ours && linkage_allow_edits(self, true)) {
        for (size_t i = 0; i < OPERATOR_COUNT; i++)
            linkage_symbol(self, OPERATORS[i])->st_value = 0;
        linkage_allow_edits(self, false);
    }
}
