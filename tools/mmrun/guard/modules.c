/* The modules are in a linked list, from which nothing is removed. */
#include "modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "tools/mmrun/preload/lock.h"
#include "tools/mmrun/preload/pages.h"

static const Module *modules;

static const Module *find(const struct link_map *loaded)
{
    const Module *module = modules;
    while (module != NULL &&
           (module->base != loaded->l_addr || strcmp(module->name, loaded->l_name) != 0))
        module = module->next;
    return module;
}

/* Makes the path absolute now, because the program may later change its working directory. */
static void set_path(Module *module, const char *name)
{
    const size_t length = strnlen(name, PATH_MAX - 2);
    char *const path = module->path;
    if (length == 0 && readlink("/proc/self/exe", path, PATH_MAX - 1) < 0)
        path[0] = '?';
    else if (length > 0 && name[0] != '/' && getcwd(path, PATH_MAX - 1 - length) != NULL)
        path[strlen(path)] = '/';
    module->name = memcpy(path + strlen(path), name, length);
}

static const Module *add(const struct link_map *loaded)
{
    Module *const module = pages_for_table(NULL, 0, sizeof *module);
    if (module == NULL)
        return NULL;
    module->next = modules;
    module->base = loaded->l_addr;
    module->is_loader = loaded->l_addr == _r_debug.r_ldbase;
    set_path(module, loaded->l_name);
    modules = module;
    return module;
}

const Module *module_at(char *return_address)
{
    struct dl_find_object object;
    if (return_address == NULL || _dl_find_object(return_address - 1, &object) != 0)
        return NULL;
    const int before = errno;
    const LockResult lock_result = lock();
    const Module *const known = find(object.dlfo_link_map);
    const Module *const module = known != NULL ? known : add(object.dlfo_link_map);
    unlock(lock_result);
    errno = before;
    return module;
}
