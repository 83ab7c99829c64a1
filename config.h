/* The settings that a course may change: trace sets, heap limit, alignment and score. */
#ifndef CONFIG_H
#define CONFIG_H

/* The traces in traces/ that are scored, in the order that they run. */
#define DEFAULT_TRACEFILES                                                                         \
    "coalesce.rep", "alternate.rep", "random.rep", "grow.rep", "buffers.rep", "small.rep",         \
        "mixed.rep", "phases.rep", "wobble.rep", "drift.rep", "server.rep", "sqlite.rep",          \
        "perl.rep", "python.rep", "cc1.rep", "jq.rep", "lua.rep"

/* The heap limit on those traces, in bytes. */
#define MAX_HEAP (1 << 30)

/* The classic lab's traces, in the lab's order. They are not included: give their folder to -t. */
#define LAB_TRACEFILES                                                                             \
    "amptjp-bal.rep", "cccp-bal.rep", "cp-decl-bal.rep", "expr-bal.rep", "coalescing-bal.rep",     \
        "random-bal.rep", "random2-bal.rep", "binary-bal.rep", "binary2-bal.rep",                  \
        "realloc-bal.rep", "realloc2-bal.rep"

/* The classic lab's heap limit. It applies to the lab's traces, and to a heap from mem_init. */
#define LAB_MAX_HEAP (20 * (1 << 20))

/* Every payload's address must be a multiple of this. */
#define ALIGNMENT 8

/* Utilization's share of the score. Throughput has the rest. */
#define UTIL_WEIGHT 0.60

/* The throughput, in requests per second, that earns full marks in the course's Perf index. */
#define AVG_LIBC_THRUPUT 600E3

#endif
