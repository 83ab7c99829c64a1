/* This library comes first in the loader's search order, which hides most other allocators. This
 * file handles the cases in which a program can still reach one. */
#include "other_allocators.h"

#include "linkage.h"
#include "report.h"

static const char *other_allocator; /* the file of another allocator that the program can reach */

static void redirect_symbol(const LinkMap *libc, const char *name)
{
    const LinkMap *const self = linkage_self();
    Symbol *const symbol = linkage_symbol(libc, name);
    if (symbol != NULL)
        symbol->st_value = self->l_addr + linkage_symbol(self, name)->st_value - libc->l_addr;
}

/* For a function of ours that calls the next definition. If that definition is another library's
 * wrapper, libc's symbol is left unchanged: the wrapper may look it up, and would then call our
 * function again. */
static void redirect_wrapped_symbol(const LinkMap *libc, const char *name)
{
    if (linkage_definer(linkage_self()->l_next, name) == libc)
        redirect_symbol(libc, name);
}

/* A plug-in that is loaded with RTLD_DEEPBIND searches libc before this library, and so does dlsym
 * with libc's handle. So libc's own symbols are changed to point to our functions. */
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
        other_allocator = libc->l_name;
        return;
    }
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        redirect_symbol(libc, names[i]);
    redirect_wrapped_symbol(libc, "popen");
    redirect_wrapped_symbol(libc, "__register_atfork");
    linkage_allow_edits(libc, false);
}

/* Returns the name of a function of `allocator` that some module imports and libc does not define,
 * or NULL. */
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
static const LinkMap *next_other_allocator(const LinkMap *module)
{
    while ((module = linkage_definer(module, "malloc")) == linkage_self() || module == find_libc())
        module = module->l_next;
    return module;
}

bool has_other_malloc(void)
{
    return next_other_allocator(linkage_executable()) != NULL;
}

void other_allocators_start(void)
{
    const LinkMap *const self = linkage_self();
    if (linkage_definer(linkage_executable(), "malloc") != self)
        report_failure("cannot check this program: it defines its own malloc");

    const LinkMap *const libc = find_libc();
    for (const LinkMap *other = self; (other = next_other_allocator(other->l_next)) != NULL;) {
        other_allocator = other->l_name;
        const char *const entry_point = entry_point_in_use(other, libc);
        if (entry_point != NULL)
            report_failure("cannot check this program: it uses %s from %s, a library that defines "
                           "its own malloc",
                           entry_point, other_allocator);
    }
    redirect(libc);
}

void exit_if_foreign_pointer(const void *ptr, const char *call)
{
    if (other_allocator != NULL)
        report_failure("cannot check this program: %s was called with %p, which is not from "
                       "mmrun's heap, and %s defines its own malloc",
                       call, ptr, other_allocator);
}
