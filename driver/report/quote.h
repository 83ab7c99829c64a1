/* Quotes text, such as a file name, for use in a shell command, CSV, JSON or XML. */
#ifndef DRIVER_QUOTE_H
#define DRIVER_QUOTE_H

#include <stdio.h>

/* As one word of a shell command. */
void quote_shell(FILE *out, const char *text);

/* As a CSV cell, in UTF-8. NULL gives an empty cell. */
void quote_csv(FILE *out, const char *text);

/* As a JSON string (null for NULL), and as XML character data. Both print only ASCII. These two and
 * quote_csv replace bytes that the locale cannot decode. */
void quote_json(FILE *out, const char *text);
void quote_xml(FILE *out, const char *text);

#endif
