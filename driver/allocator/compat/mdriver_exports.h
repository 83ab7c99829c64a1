/* All that the driver sees of a compiled allocator, whichever version of the lab it is for.
 * This comes before the allocator's own text, so it includes nothing. */
#ifndef DRIVER_EXPORTS_H
#define DRIVER_EXPORTS_H

struct mdriver_exports {
    _Bool (*init)(void); /* true for success, as is `check` */
    void *(*allocate)(__SIZE_TYPE__ size);
    void (*release)(void *ptr);
    void *(*resize)(void *ptr,
                    __SIZE_TYPE__ size); /* NULL if there is none, as are the next three */
    _Bool (*check)(void);
    const char *check_name;
    const void *team;
    __SIZE_TYPE__ team_size;
    _Bool later; /* it renames malloc under -DDRIVER, as the labs since 2014 do */
    _Bool check_has_result;
};

extern const struct mdriver_exports mdriver_exports;

/* The same of a handout's memlib, in a library that holds one. */
struct mdriver_memlib {
    void (*open)(void);
    void (*close)(void);
    void (*reset)(void);
    void *(*start)(void);
    __SIZE_TYPE__ (*size)(void);
};

#endif
