#include "submission.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive.h"
#include "driver/os/scratch.h"

enum { MAX_MIB = 256, MAX_FILES = 20 * 1000, MAX_NESTING = 3 };

/* The starter code's mm_free does nothing, so its body has at most this many characters. */
enum { STARTER_FREE_LENGTH = 20 };

/* ---- Reading a file ---- */

/* Returns the file's text without blanks or comments. The caller frees the result. This does not
 * use the compiler, because a file that does not compile must be found too. */
static char *read_code(const char *path)
{
    char *const text = read_file(path, MAX_SOURCE_BYTES, NULL);
    if (text == NULL)
        return must_copy("");
    char *end = text;
    for (const char *at = text; *at != '\0'; at++) {
        const bool block = strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/") != NULL;
        if (block)
            at = strstr(at + 2, "*/") + 1;
        else if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\r\n") - 1;
        else if (!isspace((unsigned char)*at))
            *end++ = *at;
    }
    *end = '\0';
    return text;
}

/* Finds the definition of a function, given a `start` such as "free(", and returns its opening
 * brace or NULL. The name may have the prefix "mm_", which the later labs leave out. */
static const char *find_body(const char *code, const char *start)
{
    for (const char *at = code; (at = strstr(at, start)) != NULL; at++) {
        const char *const close = at + strcspn(at, ")");
        const bool is_whole = at - code >= 3 && (strncmp(at - 3, "mm_", 3) == 0 || at[-1] == '*' ||
                                                 strncmp(at - 3, "oid", 3) == 0);
        if (is_whole && strncmp(close, "){", 2) == 0)
            return close + 1;
    }
    return NULL;
}

/* The number of characters from an opening brace up to the brace that closes it. */
static size_t body_length(const char *body)
{
    size_t length = 0;
    for (size_t depth = 0; body[length] != '\0'; length++) {
        depth += body[length] == '{';
        if (body[length] == '}' && --depth == 0)
            break;
    }
    return length;
}

static bool is_in_handout(const char *code, const char *handout)
{
    list_t names = {0};
    bool found = false;
    if (handout != NULL)
        folder_list(handout, &names);
    for (size_t i = 0; i < names.count && !found; i++) {
        char *const path = path_join(handout, names.items[i]);
        char *const theirs = path_ends(path, ".c") ? read_code(path) : NULL;
        found = theirs != NULL && strcmp(theirs, code) == 0;
        free(theirs);
        free(path);
    }
    list_free(&names);
    return found;
}

/* ---- Choosing one ---- */

typedef struct {
    const char *handout;
    char *unpacked; /* the folder into which its archives are unpacked */
    char *error;    /* the error for the first archive that could not be unpacked */
    /* All files, and the allocators among them, by their paths in the submission. */
    list_t files, allocators;
    uint32_t best_rank;
    char *best_name, *best_path;
} search_t;

/* Returns 0 if the file is not an allocator. Otherwise, a higher rank means that it is more likely
 * to be the student's allocator. Each test counts for more than all the later ones together. */
static uint32_t rank_of(const search_t *search, const char *path, const char *name)
{
    char *const code = read_code(path);
    const char *const frees = find_body(code, "free(");
    const bool defines = strstr(code, "mm_malloc") != NULL && find_body(code, "malloc(") != NULL;
    const bool is_mm_c = strcasecmp(path_name(name), "mm.c") == 0;
    const bool tests[] = {defines, defines && !is_in_handout(code, search->handout),
                          frees != NULL && body_length(frees) > STARTER_FREE_LENGTH, is_mm_c,
                          path_ends(name, ".c")};
    free(code);
    uint32_t rank = 0;
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++)
        rank = 2 * rank + tests[i];
    uint8_t nearness = UINT8_MAX;
    for (const char *at = name; (at = strchr(at, '/')) != NULL && nearness > 0; at++)
        nearness--;
    return defines || is_mm_c ? rank << CHAR_BIT | nearness : 0;
}

static void consider(search_t *search, const char *path, const char *name)
{
    list_add(&search->files, name);
    const uint32_t rank = rank_of(search, path, name);
    if (rank != 0)
        list_add(&search->allocators, name);
    if (rank <= search->best_rank)
        return;
    free(search->best_name);
    free(search->best_path);
    search->best_rank = rank;
    search->best_name = must_copy(name);
    search->best_path = must_copy(path);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders are
static void walk(search_t *search, const char *path, const char *name, int nesting)
{
    struct stat status;
    if ((*name == '\0' ? stat : lstat)(path, &status) != 0 || search->files.count > MAX_FILES)
        return;
    if (S_ISDIR(status.st_mode)) {
        list_t names = {0};
        folder_list(path, &names);
        for (size_t i = 0; i < names.count; i++) {
            char *const inner_path = path_join(path, names.items[i]);
            char *const inner_name = path_join(name, names.items[i]);
            walk(search, inner_path, inner_name, nesting);
            free(inner_name);
            free(inner_path);
        }
        list_free(&names);
    } else if (S_ISREG(status.st_mode) && path_is_archive(path) && nesting < MAX_NESTING) {
        char *const folder = must_format("%s/XXXXXX", search->unpacked);
        char *const error = archive_unpack(path, must_have(mkdtemp(folder)),
                                           (archive_limit_t){search->unpacked, MAX_MIB, MAX_FILES});
        if (error == NULL)
            walk(search, folder, name, nesting + 1);
        else
            scratch_remove(folder);
        if (error != NULL && search->error == NULL)
            search->error = must_format("%s%s %s", *name != '\0' ? "/" : "", name, error);
        free(error);
        free(folder);
    } else if (S_ISREG(status.st_mode)) {
        consider(search, path, name);
    }
}

static char *no_allocator_error(const search_t *search, const char *name)
{
    if (search->error != NULL)
        return must_format("%s%s", name, search->error);
    if (search->files.count == 0)
        return must_format("%s contains no files", name);
    if (*search->files.items[0] == '\0')
        return must_format("%s is not a C file that defines mm_malloc", name);
    char *const files = list_summary(&search->files);
    char *const error =
        must_format("%s contains no C file that defines mm_malloc, only %s", name, files);
    free(files);
    return error;
}

/* Whether the allocators are under different entries of the submission. They are in name order. */
static bool are_in_several_entries(const list_t *allocators)
{
    const char *const first = allocators->items[0];
    return strncmp(first, allocators->items[allocators->count - 1], strcspn(first, "/") + 1) != 0;
}

char *submission_search(const char *path, const char *handout, bool may_be_class, source_t *source)
{
    search_t search = {.handout = handout, .unpacked = scratch_folder("unpacked")};
    walk(&search, path, "", 0);
    char *error = search.best_path == NULL ? no_allocator_error(&search, source->name) : NULL;
    source->path = search.best_path;
    if (search.best_name != NULL && *search.best_name != '\0') {
        free(source->file);
        source->file = path_join(source->name, search.best_name);
    }
    char *const all = list_summary(&search.allocators);
    if (may_be_class && search.allocators.count > 1 && are_in_several_entries(&search.allocators))
        error =
            must_format("%s has no mm.c, but has these allocators: %s. Give one of them, or use "
                        "--class for a folder of submissions",
                        source->name, all);
    else if (search.allocators.count > 1)
        source->note = must_format("chose %s from these files: %s", search.best_name, all);
    else if (search.best_name != NULL && search.error != NULL)
        source->note = must_format("chose %s; %s%s", search.best_name, source->name, search.error);
    free(all);
    free(search.best_name);
    free(search.error);
    free(search.unpacked);
    list_free(&search.files);
    list_free(&search.allocators);
    return error;
}
