#include "load.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "driver/run/judge.h"
#include "driver/util.h"

static bool has_request_at(const trace_t *trace, uint32_t line)
{
    for (size_t i = 0; i < trace->op_count; i++)
        if (trace->lines[i] == line)
            return trace->ops[i].kind != OP_WRITE;
    return false;
}

/* A trace that no allocator could serve is not the allocator's failure, unless the user chose the
 * limit to see it run out. */
static bool suits_plan(const trace_t *trace, const plan_t *plan, remark_t *remark)
{
    const size_t limit = judge_heap_limit(trace, plan);
    if (plan->heap_limit == 0 && trace->peak_bytes > limit) {
        remark->line = trace->peak_line;
        snprintf(remark->text, sizeof remark->text,
                 "%" PRIu64 " bytes are live, which is over the heap limit of %zu (see --heap)",
                 trace->peak_bytes, limit);
        return false;
    }
    if (plan->break_line != 0 && !has_request_at(trace, plan->break_line)) {
        *remark = (remark_t){plan->break_line, "there is no request here for --break to stop at"};
        return false;
    }
    return true;
}

bool load_trace(const char *path, const plan_t *plan, trace_t *trace, char **message)
{
    FILE *const file = fopen(path, "r");
    if (file == NULL) {
        *message = must_format("%s: %s", path, strerror(errno));
        return false;
    }
    remark_t remark;
    const bool usable = trace_read(file, trace, &remark) && suits_plan(trace, plan, &remark);
    fclose(file);
    if (usable) {
        *message = *remark.text ? must_format("%s: warning: %s", path, remark.text) : NULL;
    } else {
        *message = must_format("%s:%" PRIu32 ": %s", path, remark.line, remark.text);
        trace_free(trace);
    }
    return usable;
}
