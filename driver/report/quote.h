/* Prints a user's text, such as a file's name, so that it stays text in another language. */
#ifndef DRIVER_QUOTE_H
#define DRIVER_QUOTE_H

#include <stdio.h>

/* As one word of a shell command. */
void quote_shell(FILE *out, const char *text);

/* As a cell of CSV, in UTF-8. NULL is an empty one. */
void quote_csv(FILE *out, const char *text);

/* As a JSON string, or null for NULL; and as XML's character data. Both print ASCII alone. These
 * three replace bytes that the locale cannot decode. */
void quote_json(FILE *out, const char *text);
void quote_xml(FILE *out, const char *text);

#endif
