/* Builds a layout from a trace whose comments say what an allocator did:
 *
 *     a 0 24  # 8 32     the payload was at offset 8, and the heap then had 32 bytes
 *     f 0     #          the heap kept its size
 *
 * The allocator failed at the first line that has no comment. Each block is an 8-byte header,
 * followed by the request rounded up to 8. */
#ifndef TESTS_SCRIPT_H
#define TESTS_SCRIPT_H

#include "driver/analyze/waste.h"
#include "expect.h"

/* What the probes would find. It has no flaws until a test sets one. */
extern behavior_t habits;

/* Fills in `layout` and `waste`. */
void follow_script(const char *script);
extern layout_t layout;
extern waste_t waste;

#endif
