/* Inspects a program's file in the same way as the kernel and the dynamic loader. */
#include "program.h"

#include <err.h>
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

#include "settings.h"

enum { SCRIPT_LINE = 256, SCRIPT_DEPTH = 5 }; /* the kernel's limits on "#!" */

typedef ElfW(Ehdr) ElfHeader;
typedef ElfW(Phdr) ElfSegment;

extern const ElfHeader __ehdr_start; /* mmrun's own ELF header, defined by the linker */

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
    int error = ENOENT;
    for (const char *folder = search != NULL ? search : _PATH_DEFPATH;; folder++) {
        const int length = (int)strcspn(folder, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", length > 0 ? length : 1, length > 0 ? folder : ".",
                 name);
        if (is_executable(path))
            return true;
        if (errno == EACCES && *name != '\0' && access(path, F_OK) == 0)
            error = EACCES;
        folder += length;
        if (*folder == '\0')
            break;
    }
    errno = error;
    return false;
}

static bool has_dynamic_loader(int fd, const ElfHeader *header)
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

/* Returns the reason as the end of a sentence about the file, or NULL if the file is supported. */
static const char *why_unsupported(int fd)
{
    ElfHeader header;
    struct stat file;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL; /* execvp runs such a file as a shell script */
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
        return sizeof(void *) == 8 ? "is not a 64-bit program; for 32 bits, use make mmrun BITS=32"
                                   : "is not a 32-bit program; for 64 bits, use make mmrun BITS=64";
    if (header.e_machine != __ehdr_start.e_machine)
        return "is built for another processor";
    if (!has_dynamic_loader(fd, &header))
        return "is statically linked; link it without -static";
    if (fstat(fd, &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) != 0)
        return "is setuid or setgid";
    if (fgetxattr(fd, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

/* If the file is a script, stores the path on its "#!" line in `interpreter` and returns true. */
static bool read_interpreter(int fd, char interpreter[static SCRIPT_LINE])
{
    char line[SCRIPT_LINE + 1] = "";
    if (read(fd, line, SCRIPT_LINE) <= 2 || strncmp(line, "#!", 2) != 0)
        return false;
    const char *const start = line + 2 + strspn(line + 2, " \t");
    snprintf(interpreter, SCRIPT_LINE, "%.*s", (int)strcspn(start, " \t\n"), start);
    return true;
}

/* If an interpreter is missing or scripts are nested too deeply, exec reports the error. */
void program_require_supported(const char *program)
{
    char interpreter[SCRIPT_LINE];
    const char *path = program;
    for (int depth = 0; depth <= SCRIPT_DEPTH && is_executable(path); depth++) {
        const int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd >= 0 && read_interpreter(fd, interpreter)) {
            close(fd);
            path = interpreter;
            continue;
        }
        const char *const reason = fd >= 0 ? why_unsupported(fd) : "cannot be read";
        if (reason != NULL && path == program)
            errx(EXIT_MMRUN_FAILED, "cannot check %s: it %s", program, reason);
        if (reason != NULL)
            errx(EXIT_MMRUN_FAILED, "cannot check %s: its interpreter %s %s", program, path,
                 reason);
        close(fd);
        return;
    }
}
