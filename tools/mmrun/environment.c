/* Built with -fno-builtin, or the compiler might turn these loops into calls to libc. */
#include "environment.h"

#include <stddef.h>
#include <unistd.h>

/* What follows `prefix` in `text`, or NULL if `text` does not start with it. */
static const char *after(const char *text, const char *prefix)
{
    while (*prefix != '\0')
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

bool is_same_text(const char *text, const char *other)
{
    const char *const rest = after(text, other);
    return rest != NULL && *rest == '\0';
}

char *environment_value(const char *name)
{
    for (char **entry = environ; *entry != NULL; entry++) {
        const char *const rest = after(*entry, name);
        if (rest != NULL && *rest == '=')
            return *entry + (rest - *entry) + 1;
    }
    return NULL;
}

/* Returns the length of the list's first item. Sets `*is_ours` if that item is an mmrun library. */
static size_t measure_item(const char *list, bool *is_ours)
{
    size_t length = 0;
    for (; list[length] != '\0' && list[length] != ':' && list[length] != ' '; length++)
        if (after(list + length, LIBRARY_PREFIX) != NULL)
            *is_ours = true;
    return length;
}

bool environment_drop_libraries(void)
{
    char *const list = environment_value("LD_PRELOAD");
    if (list == NULL)
        return false;
    bool dropped = false;
    char *end = list;
    for (const char *item = list; *item != '\0';) {
        bool is_ours = false;
        const size_t length = measure_item(item, &is_ours);
        if (!is_ours && length > 0) {
            if (end != list)
                *end++ = ':';
            for (size_t i = 0; i < length; i++)
                *end++ = item[i];
        }
        dropped = dropped || is_ours;
        item += length > 0 ? length : 1;
    }
    while (*end != '\0')
        *end++ = '\0';
    return dropped;
}
