/* A checked pass: replays a trace through the allocator under test, and verifies every result. */
#ifndef DRIVER_VERIFY_H
#define DRIVER_VERIFY_H

#include "plan.h"

/* Runs on the heap that is already open. At the first fault, stores it in the result and returns
 * false. */
bool verify_pass(const trace_t *trace, const plan_t *plan, pass_t pass, result_t *result);

/* Makes one request without any checks. `old` is the current payload of the op's handle. */
void *verify_call(const allocator_t *allocator, op_t op, size_t size, void *old);

#endif
