/* The units are powers of 1024, in upper or lower case, and "B" or "iB" may follow. */
#include "size.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

size_t size_from_text(const char *text, size_t most)
{
    static const char PREFIXES[] = "KMG";
    char *unit = NULL;
    double bytes = strtod(text, &unit);
    const char *const prefix =
        *unit != '\0' ? strchr(PREFIXES, toupper((unsigned char)*unit)) : NULL;
    if (prefix != NULL) {
        bytes *= 1 << (10 * (prefix - PREFIXES + 1));
        unit += tolower((unsigned char)unit[1]) == 'i' ? 2 : 1;
    }
    const bool is_size = *unit == '\0' || strcasecmp(unit, "B") == 0;
    return is_size && bytes >= 1 && bytes <= (double)most ? (size_t)bytes : 0;
}
