/* Looks at a program's file as the kernel and the dynamic loader will. */
#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { SCRIPT_LINE = 256, SCRIPT_DEPTH = 5 }; /* the kernel's limits on "#!" */

typedef ElfW(Ehdr) ElfHeader;
typedef ElfW(Phdr) ElfSegment;

extern const ElfHeader __ehdr_start; /* our own, which the linker names */

/* False, with errno set, unless `path` is a file that we may execute. */
static bool is_executable(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    errno = EACCES;
    return S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

bool program_find(const char *name, char path[static PATH_MAX])
{
    if (strchr(name, '/') != NULL) {
        snprintf(path, PATH_MAX, "%s", name);
        return is_executable(name);
    }
    const char *const search = getenv("PATH");
    for (const char *folder = search != NULL ? search : _PATH_DEFPATH;; folder++) {
        const int length = (int)strcspn(folder, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", length > 0 ? length : 1, length > 0 ? folder : ".",
                 name);
        if (is_executable(path))
            return true;
        folder += length;
        if (*folder == '\0')
            break;
    }
    errno = ENOENT;
    return false;
}

static bool names_a_loader(int fd, const ElfHeader *header)
{
    for (size_t i = 0; i < header->e_phnum; i++) {
        ElfSegment segment;
        const off_t at = (off_t)(header->e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, at) == sizeof segment &&
            segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

static const char *binary_obstacle(int fd)
{
    ElfHeader header;
    struct stat file;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL; /* a shell will read it */
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
        return "its word size is not mmrun's (see make mmrun BITS=32 or BITS=64)";
    if (header.e_machine != __ehdr_start.e_machine)
        return "it is built for another processor";
    if (!names_a_loader(fd, &header))
        return "it is statically linked";
    if (fstat(fd, &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) != 0)
        return "it is setuid or setgid";
    if (fgetxattr(fd, "security.capability", NULL, 0) > 0)
        return "it has file capabilities";
    return NULL;
}

const char *program_obstacle(const char *path)
{
    char line[SCRIPT_LINE + 1];
    for (int depth = 0; depth <= SCRIPT_DEPTH && is_executable(path); depth++) {
        const int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return "it cannot be read";
        memset(line, 0, sizeof line);
        const bool is_script = read(fd, line, SCRIPT_LINE) > 2 && strncmp(line, "#!", 2) == 0;
        const char *const obstacle = is_script ? NULL : binary_obstacle(fd);
        close(fd);
        if (!is_script)
            return obstacle;
        char *const interpreter = line + 2 + strspn(line + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
    }
    return NULL; /* exec will refuse it, and say why */
}
