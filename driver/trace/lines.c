#include "lines.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

bool lines_error(lines_t *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it overlooks va_start
    vsnprintf(lines->remark->text, sizeof lines->remark->text, format, arguments);
    va_end(arguments);
    lines->remark->line = lines->number;
    lines->refused = true;
    return false;
}

/* Unlike getline, this stops early in a binary file, so it never reads a huge line into memory. */
static bool read_line(lines_t *lines)
{
    if (++lines->number > MAX_LINES)
        return lines_error(lines, "the file is over the limit of %d lines", MAX_LINES);
    size_t length = 0;
    int c = 0;
    while ((c = getc_unlocked(lines->file)) != EOF && c != '\n') {
        if (c < ' ' && !isspace(c))
            return lines_error(
                lines,
                "byte 0x%02x: this is a binary file, or is saved as UTF-16. Save it as UTF-8 text",
                (unsigned)c);
        if (length == MAX_LINE_LENGTH)
            return lines_error(lines, "the line is over the limit of %d bytes", MAX_LINE_LENGTH);
        lines->text[length++] = (char)c;
        if (c == '\r' && ungetc(getc_unlocked(lines->file), lines->file) != '\n')
            break; /* a carriage return alone ends a line too */
    }
    if (c == EOF && ferror(lines->file))
        return lines_error(lines, "%s", strerror(errno));
    lines->text[length] = '\0';
    return c != EOF || length != 0;
}

static void split_line(lines_t *lines)
{
    char *rest = lines->text;
    if (strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        rest += strlen(BYTE_ORDER_MARK);
    rest[strcspn(rest, "#")] = '\0';
    lines->word_count = 0;
    for (const char *word; lines->word_count < MAX_WORDS && (word = strsep(&rest, " \t\r\v\f"));)
        if (*word != '\0')
            lines->words[lines->word_count++] = word;
}

bool lines_next(lines_t *lines)
{
    while (read_line(lines)) {
        split_line(lines);
        if (lines->word_count != 0)
            return true;
    }
    return false;
}
