/* The driver's interface to a compiled allocator, which is the same for every version of the lab.
 * This file is included before the allocator's source, so it must not include any header. */
#ifndef DRIVER_EXPORTS_H
#define DRIVER_EXPORTS_H

struct mdriver_exports {
    _Bool (*init)(void); /* `init` and `check` return true for success */
    void *(*allocate)(__SIZE_TYPE__ size);
    void (*release)(void *ptr);
    /* `resize`, `check` and `team` are NULL if the allocator does not have them. */
    void *(*resize)(void *ptr, __SIZE_TYPE__ size);
    _Bool (*check)(void);
    const char *check_name;
    const void *team;
    __SIZE_TYPE__ team_size;
    _Bool later; /* it renames malloc under -DDRIVER, as the labs since 2014 do */
    _Bool check_has_result;
};

extern const struct mdriver_exports mdriver_exports;

/* The driver's interface to a handout's memlib, in a library that contains one. */
struct mdriver_memlib {
    void (*open)(void);
    void (*close)(void);
    void (*reset)(void);
    void *(*start)(void);
    __SIZE_TYPE__ (*size)(void);
};

#endif
