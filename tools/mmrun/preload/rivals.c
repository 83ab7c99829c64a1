/* Coming first in the loader's search hides most rivals. These are the ways around that. */
#include "rivals.h"

#include "linkage.h"
#include "report.h"

static const char *rival; /* the file of an allocator that the program could still reach */

static void redirect_symbol(const LinkMap *libc, const char *name)
{
    const LinkMap *const self = linkage_self();
    Symbol *const symbol = linkage_symbol(libc, name);
    if (symbol != NULL)
        symbol->st_value = self->l_addr + linkage_symbol(self, name)->st_value - libc->l_addr;
}

/* For a function of ours that calls the next definition. If that is another library's wrapper, it
 * may look up libc's symbol, and must not get our function back. */
static void redirect_wrapped_symbol(const LinkMap *libc, const char *name)
{
    if (linkage_definer(linkage_self()->l_next, name) == libc)
        redirect_symbol(libc, name);
}

/* A plug-in that is loaded with RTLD_DEEPBIND looks in libc before it looks here, and so does dlsym
 * on libc's handle. So libc's own symbols are given the addresses of our functions. */
static void redirect(const LinkMap *libc)
{
    static const char *const names[] = {
        "malloc",
        "calloc",
        "realloc",
        "free",
        "aligned_alloc",
        "memalign",
        "posix_memalign",
        "valloc",
        "pvalloc",
        "free_sized",
        "free_aligned_sized",
        "malloc_usable_size",
        "mallinfo",
        "mallinfo2",
        "malloc_info",
        "malloc_stats",
        "malloc_trim",
        "__libc_malloc",
        "__libc_calloc",
        "__libc_realloc",
        "__libc_free",
        "__libc_memalign",
        "__libc_valloc",
        "__libc_pvalloc",
    };
    if (!linkage_allow_edits(libc, true)) {
        rival = libc->l_name;
        return;
    }
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        redirect_symbol(libc, names[i]);
    redirect_wrapped_symbol(libc, "popen");
    redirect_wrapped_symbol(libc, "__register_atfork");
    linkage_allow_edits(libc, false);
}

/* A function of `allocator` that another module uses, and that is no part of libc's interface. */
static const char *entry_point_in_use(const LinkMap *allocator, const LinkMap *libc)
{
    const LinkMap *const first = linkage_executable();
    for (const LinkMap *module = first; module != NULL; module = module->l_next) {
        size_t cursor = 0;
        for (const char *name; (name = linkage_next_import(module, &cursor)) != NULL;)
            if (linkage_definer(first, name) == allocator && linkage_symbol(libc, name) == NULL)
                return name;
    }
    return NULL;
}

static const LinkMap *find_libc(void)
{
    return linkage_definer(linkage_self(), "gnu_get_libc_version");
}

/* The first module from `module` on that defines malloc, and is neither libc nor this library. */
static const LinkMap *next_rival(const LinkMap *module)
{
    while ((module = linkage_definer(module, "malloc")) == linkage_self() || module == find_libc())
        module = module->l_next;
    return module;
}

bool has_other_malloc(void)
{
    return next_rival(linkage_executable()) != NULL;
}

void rivals_start(void)
{
    const LinkMap *const self = linkage_self();
    if (linkage_definer(linkage_executable(), "malloc") != self)
        report_failure("cannot check this program: it defines its own malloc");

    const LinkMap *const libc = find_libc();
    for (const LinkMap *other = self; (other = next_rival(other->l_next)) != NULL;) {
        rival = other->l_name;
        const char *const entry_point = entry_point_in_use(other, libc);
        if (entry_point != NULL)
            report_failure("cannot check this program: it uses %s from %s, a library that defines "
                           "its own malloc",
                           entry_point, rival);
    }
    redirect(libc);
}

void exit_if_foreign_pointer(const void *ptr, const char *call)
{
    if (rival != NULL)
        report_failure("cannot check this program: %s was called with %p, which is not from "
                       "mmrun's heap, and %s defines its own malloc",
                       call, ptr, rival);
}
