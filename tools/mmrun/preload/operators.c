/* Our operators replace only those of the C++ runtime. The standard defines some operators in terms
 * of others, so if the program or a library defines any operator itself, all of ours are disabled.
 * They are also disabled in a program without the C++ runtime, where each plug-in may have its own
 * operators. The runtime's operators call malloc and free, so their blocks still come from mm.c. */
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
static bool belongs_to_runtime(const char *name, const LinkMap *self)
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
        operators_are_ours = belongs_to_runtime(OPERATORS[i], self);

    /* The loader ignores a symbol whose value is 0. Calls that it has already bound still reach
     * cxx.c, which forwards them. */
    if (!operators_are_ours && linkage_allow_edits(self, true)) {
        for (size_t i = 0; i < OPERATOR_COUNT; i++)
            linkage_symbol(self, OPERATORS[i])->st_value = 0;
        linkage_allow_edits(self, false);
    }
}
