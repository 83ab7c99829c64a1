/* A module's dynamic section points to its symbol table and to a hash table of the symbols, which
 * is in GNU format or in the older System V format. */
#include "linkage.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report.h"
#include "tools/mmrun/environment.h"

typedef struct {
    uint32_t bucket_count;
    uint32_t first_hashed; /* the symbols before this one are undefined */
    uint32_t filter_size;
    uint32_t filter_shift;
    ElfW(Addr) filter[]; /* then the buckets, and then a hash for each hashed symbol */
} GnuHash;

typedef struct {
    Symbol *symbols;
    const char *names;
    const ElfW(Half) * versions; /* or NULL */
    const GnuHash *hash;         /* or NULL */
    size_t unhashed; /* the number of symbols at the table's start that are not in `hash` */
} Tables;

static void *pointer_to(ElfW(Addr) address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr): ELF holds addresses as numbers
}

static Tables tables_of(const LinkMap *module)
{
    Tables tables = {0};
    for (const ElfW(Dyn) *entry = module->l_ld; entry != NULL && entry->d_tag != DT_NULL; entry++) {
        /* The loader has relocated the section, unless it is read-only. */
        const ElfW(Addr) value = entry->d_un.d_ptr;
        void *const table = pointer_to(value < module->l_addr ? value + module->l_addr : value);
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            tables.names = table;
        else if (entry->d_tag == DT_VERSYM)
            tables.versions = table;
        else if (entry->d_tag == DT_GNU_HASH)
            tables.hash = table;
        else if (entry->d_tag == DT_HASH)
            tables.unhashed = ((const Elf_Symndx *)table)[1];
    }
    if (tables.hash != NULL)
        tables.unhashed = tables.hash->first_hashed;
    if (tables.symbols == NULL || tables.names == NULL)
        return (Tables){0};
    return tables;
}

/* An executable that only takes a function's address has a stub symbol for it, which is marked as
 * undefined and is not a definition. */
static bool defines(const Tables *tables, size_t index, const char *name)
{
    enum { OLD_VERSION = 0x8000 };
    const Symbol *const symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF &&
           (tables->versions == NULL || !(tables->versions[index] & OLD_VERSION)) &&
           is_same_text(tables->names + symbol->st_name, name);
}

static Symbol *look_up(const Tables *tables, const char *name)
{
    uint32_t hash = 5381;
    for (const char *letter = name; *letter != '\0'; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    const GnuHash *const table = tables->hash;
    const uint32_t *const buckets = (const void *)(table->filter + table->filter_size);
    const uint32_t *const hashes = buckets + table->bucket_count;
    for (size_t index = buckets[hash % table->bucket_count]; index != 0; index++) {
        const uint32_t entry = hashes[index - table->first_hashed]; /* odd at a bucket's end */
        if (entry / 2 == hash / 2 && defines(tables, index, name))
            return &tables->symbols[index];
        if (entry % 2 != 0)
            break;
    }
    return NULL;
}

Symbol *linkage_symbol(const LinkMap *module, const char *name)
{
    const Tables tables = tables_of(module);
    if (tables.hash != NULL)
        return look_up(&tables, name);
    for (size_t index = 0; index < tables.unhashed; index++)
        if (defines(&tables, index, name))
            return &tables.symbols[index];
    return NULL;
}

const char *linkage_next_import(const LinkMap *module, size_t *cursor)
{
    const Tables tables = tables_of(module);
    while (++*cursor < tables.unhashed)
        if (tables.symbols[*cursor].st_shndx == SHN_UNDEF)
            return tables.names + tables.symbols[*cursor].st_name;
    return NULL;
}

const LinkMap *linkage_executable(void)
{
    return _r_debug.r_map;
}

const LinkMap *linkage_self(void)
{
    const LinkMap *module = linkage_executable();
    while (module->l_ld != _DYNAMIC)
        module = module->l_next;
    return module;
}

const LinkMap *linkage_definer(const LinkMap *module, const char *name)
{
    while (module != NULL && linkage_symbol(module, name) == NULL)
        module = module->l_next;
    return module;
}

Function *linkage_next(const char *name)
{
    const LinkMap *const module = linkage_definer(linkage_self()->l_next, name);
    if (module == NULL)
        report_failure("cannot find %s in the program's libraries", name);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (Function *)(module->l_addr + linkage_symbol(module, name)->st_value);
}

bool linkage_allow_edits(const LinkMap *library, bool allow)
{
    const ElfW(Ehdr) *const header = pointer_to(library->l_addr);
    const ElfW(Phdr) *const segments = pointer_to(library->l_addr + header->e_phoff);
    const ElfW(Addr) symbols = (ElfW(Addr))tables_of(library).symbols - library->l_addr;
    for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++) {
        if (segment->p_type != PT_LOAD || symbols - segment->p_vaddr >= segment->p_memsz)
            continue;
        const size_t into_page = segment->p_vaddr % (size_t)getpagesize();
        const int access = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
                           (allow || segment->p_flags & PF_W ? PROT_WRITE : 0);
        return mprotect(pointer_to(library->l_addr + segment->p_vaddr - into_page),
                        into_page + segment->p_memsz, access) == 0;
    }
    return false;
}

bool is_cxx_runtime(const char *path)
{
    const char *const file = basename(path);
    return strstr(file, "libstdc++") == file || strstr(file, "libc++") == file;
}
