/* Names and phrases that several reports share. */
#ifndef DRIVER_WORDS_H
#define DRIVER_WORDS_H

#include "driver/evaluate/evaluation.h"

/* "passed", "failed" or "not built". */
const char *words_status(const evaluation_t *e);

/* "mm", "libc", or a peer's file name. */
const char *words_allocator(const options_t *options, size_t who);

/* The team's name, and each member's name and id, for the caller to free; or NULL. */
char *words_team(const evaluation_t *e);

/* For example, "the lab's traces". */
const char *words_set(set_kind_t kind);

/* Prints, for example, "malloc(24) for block 7". */
void words_request(FILE *out, request_t request);

/* Prints an address, for example "heap offset 200 (0x100c8), past the heap's end at 192". The heap
 * starts at result->heap_start, and has `heap_size` bytes. */
void words_place(FILE *out, const evaluation_t *e, const result_t *result, wide_t heap_size,
                 wide_t address);

#endif
