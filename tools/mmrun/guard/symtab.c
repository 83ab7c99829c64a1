/* Looks through the full symbol table and the dynamic one, whichever the file has. */
#include "symtab.h"

#include <fcntl.h>
#include <link.h>
#include <sys/param.h>
#include <unistd.h>

static bool read_at(int fd, void *buffer, size_t size, size_t offset)
{
    return pread(fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool table_has_function_at(int fd, const ElfW(Shdr) * table, uintptr_t address)
{
    static ElfW(Sym) symbols[1024];
    for (size_t done = 0; done < table->sh_size; done += sizeof symbols) {
        const size_t size = MIN(sizeof symbols, table->sh_size - done);
        if (!read_at(fd, symbols, size, table->sh_offset + done))
            return false;
        for (size_t i = 0; i < size / sizeof *symbols; i++)
            if (ELF32_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
                address - symbols[i].st_value < symbols[i].st_size)
                return true;
    }
    return false;
}

bool symtab_has_function_at(const char *path, uintptr_t address)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ElfW(Ehdr) header;
    ElfW(Shdr) section;
    bool found = false;
    const size_t sections = read_at(fd, &header, sizeof header, 0) ? header.e_shnum : 0;
    for (size_t i = 0; i < sections && !found; i++)
        found = read_at(fd, &section, sizeof section, header.e_shoff + i * sizeof section) &&
                (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM) &&
                table_has_function_at(fd, &section, address);
    close(fd);
    return found;
}
