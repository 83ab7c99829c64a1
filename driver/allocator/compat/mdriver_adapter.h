/* Included after the allocator's source, so that it can see even static functions, and defines
 * mdriver_exports. compile.c defines an MDRIVER_HAS_ macro for each optional part, and the
 * compiler's built-ins detect the types. The allocator's macros are still defined here, so every
 * name must have the mdriver prefix or belong to the compiler. */

#define MDRIVER_IS(function, type) __builtin_types_compatible_p(__typeof__(function), type)

/* If `call` has this `type`, applies `test` to its result. If not, evaluates `otherwise`. */
#define MDRIVER_ANSWER(call, type, test, otherwise)                                                \
    __builtin_choose_expr(MDRIVER_IS(call, type),                                                  \
                          __builtin_choose_expr(MDRIVER_IS(call, type), call, 0) test, otherwise)

/* A wrapper is not instrumented, so a failure is reported at a line of the allocator. */
#define MDRIVER_WRAPPER __attribute__((__unused__, __no_instrument_function__)) static

MDRIVER_WRAPPER _Bool mdriver_init(void)
{
    return MDRIVER_ANSWER(mm_init(), int, >= 0,
                          MDRIVER_ANSWER(mm_init(), _Bool, != 0, (mm_init(), 1)));
}

/* The wrappers below are used only if a function has an unusual type, so that a normal function is
 * timed without the extra call. */
#define MDRIVER_EITHER(function, type, stand_in)                                                   \
    __builtin_choose_expr(MDRIVER_IS(function, type), function, stand_in)

MDRIVER_WRAPPER void *mdriver_malloc(__SIZE_TYPE__ mdriver_size)
{
    return mm_malloc(mdriver_size);
}

MDRIVER_WRAPPER void mdriver_free(void *mdriver_ptr)
{
    mm_free(mdriver_ptr);
}

#ifdef MDRIVER_HAS_mm_realloc
MDRIVER_WRAPPER void *mdriver_realloc(void *mdriver_ptr, __SIZE_TYPE__ mdriver_size)
{
    return mm_realloc(mdriver_ptr, mdriver_size);
}
#endif

/* A checker takes no argument, or one number (a line number or a verbosity). The driver passes
 * 0. */
#define MDRIVER_TAKES(f, argument)                                                                 \
    (MDRIVER_IS(f, int(argument)) || MDRIVER_IS(f, _Bool(argument)) ||                             \
     MDRIVER_IS(f, void(argument)))
#define MDRIVER_TAKES_NUMBER(f)                                                                    \
    (MDRIVER_TAKES(f, int) || MDRIVER_TAKES(f, unsigned) || MDRIVER_TAKES(f, _Bool) ||             \
     MDRIVER_TAKES(f, __SIZE_TYPE__))
#define MDRIVER_USABLE(f) (MDRIVER_TAKES(f, void) || MDRIVER_TAKES_NUMBER(f))
#define MDRIVER_CALL(f)                                                                            \
    __builtin_choose_expr(MDRIVER_TAKES(f, void),                                                  \
                          __builtin_choose_expr(MDRIVER_TAKES(f, void), f, mdriver_init)(),        \
                          __builtin_choose_expr(MDRIVER_TAKES_NUMBER(f), f, mdriver_free)(0))
#define MDRIVER_PASSES(f)                                                                          \
    MDRIVER_ANSWER(MDRIVER_CALL(f), int, != 0,                                                     \
                   MDRIVER_ANSWER(MDRIVER_CALL(f), _Bool, != 0, (MDRIVER_CALL(f), 1)))

#ifdef MDRIVER_HAS_mm_check
#define MDRIVER_FIRST mm_check
#else
#define MDRIVER_FIRST mdriver_malloc /* a placeholder for which MDRIVER_USABLE is false */
#endif
#ifdef MDRIVER_HAS_mm_checkheap
#define MDRIVER_SECOND mm_checkheap
#else
#define MDRIVER_SECOND mdriver_malloc
#endif

MDRIVER_WRAPPER _Bool mdriver_check(void)
{
    return __builtin_choose_expr(MDRIVER_USABLE(MDRIVER_FIRST), MDRIVER_PASSES(MDRIVER_FIRST),
                                 MDRIVER_PASSES(MDRIVER_SECOND));
}

__attribute__((visibility("default"))) const struct mdriver_exports mdriver_exports = {
    mdriver_init,
    MDRIVER_EITHER(mm_malloc, void *(__SIZE_TYPE__), mdriver_malloc),
    MDRIVER_EITHER(mm_free, void(void *), mdriver_free),
#ifdef MDRIVER_HAS_mm_realloc
    MDRIVER_EITHER(mm_realloc, void *(void *, __SIZE_TYPE__), mdriver_realloc),
#else
    0,
#endif
    MDRIVER_USABLE(MDRIVER_FIRST) || MDRIVER_USABLE(MDRIVER_SECOND) ? mdriver_check : 0,
    MDRIVER_USABLE(MDRIVER_FIRST) ? "mm_check" : "mm_checkheap",
#ifdef MDRIVER_HAS_team
    &team,
    sizeof team,
#else
    0,
    0,
#endif
#if defined malloc || defined calloc
    1,
#else
    0,
#endif
    MDRIVER_USABLE(MDRIVER_FIRST) ? !MDRIVER_IS(MDRIVER_CALL(MDRIVER_FIRST), void)
                                  : !MDRIVER_IS(MDRIVER_CALL(MDRIVER_SECOND), void),
};
