/* tracegen: writes a synthetic trace on standard output. The same arguments give the same bytes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/trace/header.h"
#include "tools/tracegen/workload.h"

static void print_request(uint32_t id, uint64_t old_size, uint64_t size)
{
    id = header_nth_safe_id(id);
    if (size == 0)
        printf("f %" PRIu32 "\n", id);
    else
        printf("%c %" PRIu32 " %" PRIu64 "\n", old_size == 0 ? 'a' : 'r', id, size);
}

int main(int argc, char **argv)
{
    const workload_t load = parse_workload(argc, argv);

    /* The header comes first but counts what follows, so the workload runs twice. */
    const totals_t totals = run_workload(load, NULL);
    const uint64_t suggested_heap = totals.peak_bytes + HEADER_MAX_WEIGHT + 1;
    fputs(header_format(suggested_heap, header_nth_safe_id(totals.ids - 1) + 1,
                        (uint32_t)totals.requests, 0)
              .text,
          stdout);
    run_workload(load, print_request);

    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    perror("tracegen");
    return EXIT_FAILURE;
}
