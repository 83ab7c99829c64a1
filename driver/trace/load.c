#include "load.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "driver/util.h"

static bool has_request_at(const trace_t *trace, uint32_t line)
{
    for (size_t i = 0; i < trace->op_count; i++)
        if (trace->lines[i] == line)
            return trace->ops[i].kind != OP_WRITE;
    return false;
}

static bool suits(const trace_t *trace, trace_file_t file, remark_t *remark)
{
    if (!file.any_peak && trace->peak_bytes > TRACE_MAX_LIVE) {
        remark->line = trace->peak_line;
        remark->past_limit = true;
        snprintf(remark->text, sizeof remark->text,
                 "%" PRIu64 " bytes are live, which is over the limit of %d (see --heap)",
                 trace->peak_bytes, TRACE_MAX_LIVE);
        return false;
    }
    if (file.break_line != 0 && !has_request_at(trace, file.break_line)) {
        *remark = (remark_t){.text = "there is no request here for --break to stop at",
                             .line = file.break_line};
        return false;
    }
    return true;
}

bool load_trace(trace_file_t file, trace_t *trace, remark_t *remark, char **message)
{
    FILE *const in = fopen(file.source, "r");
    if (in == NULL) {
        *remark = (remark_t){.weight = WEIGHT_BOTH};
        *message = must_format("%s: %s", file.path, strerror(errno));
        return false;
    }
    const bool usable = trace_read(in, trace, remark) && suits(trace, file, remark);
    fclose(in);
    if (usable) {
        *message = *remark->text ? must_format("%s: warning: %s", file.path, remark->text) : NULL;
    } else {
        *message = must_format("%s:%" PRIu32 ": %s", file.path, remark->line, remark->text);
        trace_free(trace);
    }
    return usable;
}
