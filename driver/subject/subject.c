#include "subject.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/host/home.h"
#include "driver/host/scratch.h"
#include "embedded.h"
#include "zip.h"

enum { MOST_SOURCE = 16 << 20 };

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool subject_is_operand(const char *operand)
{
    if (is_folder(operand))
        return path_holds(operand, "mm.c");
    return path_ends(operand, ".c") || path_ends(operand, ".zip");
}

static void find_builtin(subject_t *subject)
{
    const char *const text = embedded_about_builtin("source");
    subject->builtin = true;
    subject->name = must_copy(embedded_about_builtin("name"));
    subject->file = must_copy(subject->name);
    subject->beside = home_is_installed() ? NULL : must_copy(embedded_about_builtin("folder"));
    subject->source = scratch_path("mm.c");
    write_file(subject->source, text, strlen(text));
    list_add_lines(&subject->flags, embedded_about_builtin("flags"));
}

static char *find_in_zip(subject_t *subject)
{
    if (access(subject->name, R_OK) != 0)
        return must_format("%s: %s", subject->name, strerror(errno));
    char *error = NULL;
    char *const folder = scratch_folder("zip");
    char *const inner = zip_find_allocator(subject->name, folder, &error);
    if (inner != NULL) {
        subject->file = path_join(subject->name, inner);
        subject->source = path_join(folder, inner);
    }
    free(inner);
    free(folder);
    return error;
}

static char *check_text(const subject_t *subject)
{
    size_t size = 0;
    char *const text = read_file(subject->source, MOST_SOURCE + 1, &size);
    char *error = NULL;
    if (text == NULL)
        error = must_format("%s: %s", subject->file, strerror(errno));
    else if (size > MOST_SOURCE)
        error = must_format("%s is over the limit of %d MiB", subject->file, MOST_SOURCE >> 20);
    else if (memchr(text, '\0', smaller_of(size, 64)) != NULL)
        error = must_format("%s is a binary file, or UTF-16 text that should be saved as UTF-8",
                            subject->file);
    free(text);
    return error;
}

char *subject_find(const char *operand, subject_t *subject)
{
    *subject = (subject_t){.name = must_copy(operand)};
    if (operand == NULL) {
        find_builtin(subject);
        return NULL;
    }
    list_add(&subject->flags, "-O2");
    if (!is_folder(operand) && path_ends(operand, ".zip")) {
        char *const error = find_in_zip(subject);
        if (error != NULL)
            return error;
    } else {
        subject->file = is_folder(operand) ? path_join(operand, "mm.c") : must_copy(operand);
        subject->source = must_copy(subject->file);
    }
    subject->beside = path_folder(subject->source);
    return check_text(subject);
}

bool subject_is_stale(const subject_t *subject)
{
    if (!subject->builtin || subject->beside == NULL)
        return false;
    char *const path = path_join(subject->beside, path_name(subject->file));
    char *const text = read_file(path, MOST_SOURCE, NULL);
    const bool stale = text != NULL && strcmp(text, embedded_about_builtin("source")) != 0;
    free(text);
    free(path);
    return stale;
}

/* A file is for another lab if it has either word, and lacks the one that ours would have. */
typedef struct {
    const char *interface, *word, *other_word, *ours;
} foreign_t;

static bool is_for(const foreign_t *lab, const char *text)
{
    return (strstr(text, lab->word) != NULL || strstr(text, lab->other_word) != NULL) &&
           strstr(text, lab->ours) == NULL;
}

char *subject_foreign(const subject_t *subject)
{
    static const foreign_t LABS[] = {
        {"Utah's interface (mem_map, mem_unmap)", "mem_map", "mem_unmap", "mem_sbrk("},
        {"Stanford's interface (myinit, mymalloc)", "myinit", "mymalloc", "mm_init"},
        {"MIT's interface (my_init, my_malloc)", "my_init", "my_malloc", "mm_init"},
        {"an interface whose mm_init takes the driver's ranges", "mm_init(range_t",
         "mm_init (range_t", "mm_init(void)"},
    };
    char *const text =
        subject->source != NULL ? read_file(subject->source, MOST_SOURCE, NULL) : NULL;
    char *sentence = NULL;
    for (size_t i = 0; text != NULL && sentence == NULL && i < sizeof LABS / sizeof *LABS; i++)
        if (is_for(&LABS[i], text))
            sentence = must_format("%s is written for %s, which this driver does not support",
                                   subject->file, LABS[i].interface);
    free(text);
    return sentence;
}

void subject_wire(wire_t wire, subject_t *subject)
{
    wire_text(wire, &subject->name);
    wire_text(wire, &subject->file);
    wire_text(wire, &subject->source);
    wire_text(wire, &subject->beside);
    wire_list(wire, &subject->flags);
    wire_text(wire, &subject->command);
    WIRE(wire, subject->builtin);
    course_wire(wire, &subject->course);
}

void subject_free(subject_t *subject)
{
    free(subject->name);
    free(subject->file);
    free(subject->source);
    free(subject->beside);
    list_free(&subject->flags);
    free(subject->command);
    course_free(&subject->course);
}
