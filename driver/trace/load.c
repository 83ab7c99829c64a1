#include "load.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static bool has_request_at(const trace_t *trace, uint32_t line)
{
    for (size_t i = 0; i < trace->op_count; i++)
        if (trace->lines[i] == line)
            return trace->ops[i].kind != OP_WRITE;
    return false;
}

static bool fits_options(const trace_t *trace, const options_t *options, remark_t *remark)
{
    const uint32_t break_line = options->break_line;
    if (options->heap_limit == 0 && trace->huge_sizes == NULL &&
        trace->peak_bytes > TRACE_MAX_LIVE) {
        remark->line = trace->peak_line;
        remark->past_limit = true;
        snprintf(remark->text, sizeof remark->text,
                 "%" PRIu64 " bytes are live, which is over the limit of %d (see --heap)",
                 trace->peak_bytes, TRACE_MAX_LIVE);
        return false;
    }
    if (break_line != 0 && !has_request_at(trace, break_line)) {
        *remark = (remark_t){.text = "there is no request here for --break to stop at",
                             .line = break_line};
        return false;
    }
    return true;
}

bool trace_load(const char *path, const options_t *options, reading_t reading, trace_t *trace,
                remark_t *remark)
{
    FILE *const in = fopen(path, "r");
    if (in == NULL) {
        *remark = (remark_t){.weight = WEIGHT_BOTH};
        snprintf(remark->text, sizeof remark->text, "%s", strerror(errno));
        return false;
    }
    const bool usable =
        trace_read(in, reading, trace, remark) && fits_options(trace, options, remark);
    fclose(in);
    if (!usable)
        trace_free(trace);
    return usable;
}
