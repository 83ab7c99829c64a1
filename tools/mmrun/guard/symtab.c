/* Searches the dynamic symbol table and the full symbol table, whichever the file has. */
#include "symtab.h"

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <sys/param.h>
#include <unistd.h>

typedef ElfW(Ehdr) Header;
typedef ElfW(Shdr) Section;
typedef ElfW(Sym) Symbol;

static bool read_at(int fd, void *buffer, size_t size, size_t offset)
{
    return pread(fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int fd, const Header *header, size_t index, Section *section)
{
    return read_at(fd, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

static const Symbol *function_in(int fd, const Section *table, uintptr_t address)
{
    static Symbol symbols[1024];
    for (size_t done = 0; done < table->sh_size; done += sizeof symbols) {
        const size_t size = MIN(sizeof symbols, table->sh_size - done);
        if (!read_at(fd, symbols, size, table->sh_offset + done))
            return NULL;
        for (size_t i = 0; i < size / sizeof *symbols; i++)
            if (ELF32_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
                address - symbols[i].st_value < symbols[i].st_size)
                return &symbols[i];
    }
    return NULL;
}

static const char *name_at(int fd, uintptr_t address)
{
    static char name[64];
    Header header;
    Section section;
    if (!read_at(fd, &header, sizeof header, 0))
        return NULL;
    for (size_t i = 0; i < header.e_shnum && read_section(fd, &header, i, &section); i++) {
        const bool has_symbols = section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM;
        const Symbol *const symbol = has_symbols ? function_in(fd, &section, address) : NULL;
        if (symbol != NULL && read_section(fd, &header, section.sh_link, &section) &&
            pread(fd, name, sizeof name - 1, (off_t)(section.sh_offset + symbol->st_name)) > 0)
            return name;
    }
    return NULL;
}

const char *symtab_function_at(const char *path, uintptr_t address)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    const char *const name = name_at(fd, address);
    close(fd);
    return name;
}
