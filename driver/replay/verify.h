/* A checked pass: replays a trace through the plan's MM, and trusts nothing that it does. */
#ifndef DRIVER_VERIFY_H
#define DRIVER_VERIFY_H

#include "plan.h"

/* Runs on the heap that is open. Returns false at the first fault, which it leaves in the result.
 */
bool verify_pass(const trace_t *trace, const plan_t *plan, pass_t pass, result_t *result);

/* Makes one request, unchecked. `old` is what the last one for its handle returned. */
void *verify_call(const allocator_t *allocator, op_t op, size_t size, void *old);

#endif
