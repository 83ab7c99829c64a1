#include "quote.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

enum { REPLACEMENT = 0xFFFD, LAST_16_BIT = 0xFFFF, LAST_CHARACTER = 0x10FFFF };

void quote_shell(FILE *out, const char *text)
{
    static const char SAFE[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./_";
    if (*text != '\0' && text[strspn(text, SAFE)] == '\0') {
        fputs(text, out);
        return;
    }
    fputc('\'', out);
    for (; *text != '\0'; text++)
        if (*text == '\'')
            fputs("'\\''", out);
        else
            fputc(*text, out);
    fputc('\'', out);
}

static uint32_t next_character(const char **text)
{
    wchar_t character = 0;
    const size_t length = mbrtowc(&character, *text, strlen(*text), &(mbstate_t){0});
    const bool valid =
        length <= 4 && character <= LAST_CHARACTER && (character < 0xD800 || character > 0xDFFF);
    *text += valid ? length : 1;
    return valid ? (uint32_t)character : REPLACEMENT;
}

/* A spreadsheet treats a cell that starts with =, +, - or @ as a formula, even inside quotes or
 * after blanks. An apostrophe at the start prevents that. */
void quote_csv(FILE *out, const char *text)
{
    if (text == NULL || *text == '\0')
        return;
    const char first = text[strspn(text, " \t\r\n")];
    const bool formula =
        *text == '\t' || *text == '\r' || (first != '\0' && strchr("=+-@", first) != NULL);
    const char *const quote = strpbrk(text, ",;\"\t\r\n") != NULL ? "\"" : "";
    fprintf(out, "%s%s", quote, formula ? "'" : "");
    while (*text != '\0') {
        const char *const start = text;
        const uint32_t c = next_character(&text);
        if (c == REPLACEMENT)
            fputs("\xEF\xBF\xBD", out);
        else
            fprintf(out, "%.*s%s", (int)(text - start), start, c == '"' ? "\"" : "");
    }
    fputs(quote, out);
}

static bool is_plain(uint32_t c, const char *special)
{
    return c >= ' ' && c <= '~' && strchr(special, (int)c) == NULL;
}

void quote_json(FILE *out, const char *text)
{
    if (text == NULL) {
        fputs("null", out);
        return;
    }
    fputc('"', out);
    while (*text != '\0') {
        const uint32_t c = next_character(&text);
        if (is_plain(c, "\"\\"))
            fputc((int)c, out);
        else if (c == '\n')
            fputs("\\n", out);
        else if (c <= LAST_16_BIT)
            fprintf(out, "\\u%04" PRIx32, c);
        else /* a surrogate pair */
            fprintf(out, "\\u%04" PRIx32 "\\u%04" PRIx32, 0xD800 + ((c - 0x10000) >> 10),
                    0xDC00 + (c & 0x3FF));
    }
    fputc('"', out);
}

void quote_xml(FILE *out, const char *text)
{
    while (*text != '\0') {
        const uint32_t c = next_character(&text);
        const bool forbidden = c < ' ' || c == LAST_16_BIT - 1 || c == LAST_16_BIT;
        if (is_plain(c, "<>&"))
            fputc((int)c, out);
        else
            fprintf(out, "&#%" PRIu32 ";", forbidden ? REPLACEMENT : c);
    }
}
