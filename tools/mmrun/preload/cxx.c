/* C++'s twenty operators new and delete, under their mangled names. Replacing them puts a block's
 * allocation site in the program instead of in libstdc++, and lets the guard check a sized delete.
 * They forward each call to the next definition until the library has started, and always in a
 * program that has its own operators. */
#include "linkage.h"
#include "operators.h"
#include "serve.h"

typedef Function *GetNewHandler(void);

/* Calls the program's new-handler until the allocation succeeds. Throws std::bad_alloc if there is
 * no handler. */
static COLD void *retry_or_throw(size_t size, size_t alignment, void *caller)
{
    void *ptr = NULL;
    while (ptr == NULL) {
        Function *const handler = ((GetNewHandler *)linkage_next("_ZSt15get_new_handlerv"))();
        if (handler != NULL)
            handler();
        else
            linkage_next("_ZSt17__throw_bad_allocv")();
        ptr = serve_allocate(size, alignment, caller);
    }
    return ptr;
}

static void *allocate_or_throw(size_t size, size_t alignment, void *caller)
{
    void *const ptr = serve_allocate(size, alignment, caller);
    return ptr != NULL ? ptr : retry_or_throw(size, alignment, caller);
}

/* Returns the next definition of the operator. `*cache` starts as NULL, and stores the result. */
static Function *next_operator(const char *symbol, Function *_Atomic *cache)
{
    if (*cache == NULL)
        *cache = linkage_next(symbol);
    return *cache;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists passed in already have parentheses

/* C cannot catch exceptions, so a nothrow new that fails calls the runtime's nothrow new. That
 * calls our throwing new, and catches the exception. */
#define NEW(name, symbol, parameters, arguments, allocation)                                       \
    static COLD void *name##_forward parameters                                                    \
    {                                                                                              \
        static Function *_Atomic next;                                                             \
        return ((__typeof__(name##_forward) *)next_operator(symbol, &next))arguments;              \
    }                                                                                              \
    REPLACEMENT void *name parameters __asm__(symbol);                                             \
    HOT void *name parameters                                                                      \
    {                                                                                              \
        void *const ptr = operators_are_ours ? allocation : NULL;                                  \
        return ptr != NULL ? ptr : name##_forward arguments;                                       \
    }

#define DELETE(name, symbol, parameters, arguments, release)                                       \
    static COLD void name##_forward parameters                                                     \
    {                                                                                              \
        static Function *_Atomic next;                                                             \
        ((__typeof__(name##_forward) *)next_operator(symbol, &next)) arguments;                    \
    }                                                                                              \
    REPLACEMENT void name parameters __asm__(symbol);                                              \
    HOT void name parameters                                                                       \
    {                                                                                              \
        operators_are_ours ? release : name##_forward arguments;                                   \
    }

// NOLINTEND(bugprone-macro-parentheses)

/* Each operator has a version for objects and a version for arrays. */
#define NEWS(name, suffix, ...)                                                                    \
    NEW(name##_object, "_Znw" MANGLED_SIZE suffix, __VA_ARGS__)                                    \
    NEW(name##_array, "_Zna" MANGLED_SIZE suffix, __VA_ARGS__)
#define DELETES(name, suffix, ...)                                                                 \
    DELETE(name##_object, "_ZdlPv" suffix, __VA_ARGS__)                                            \
    DELETE(name##_array, "_ZdaPv" suffix, __VA_ARGS__)

// clang-format off
NEWS(new_plain, "", (size_t size), (size),
     allocate_or_throw(size, 0, CALLER))
NEWS(new_aligned, MANGLED_ALIGN, (size_t size, size_t align), (size, align),
     allocate_or_throw(size, align, CALLER))
NEWS(new_nothrow, MANGLED_NOTHROW, (size_t size, void *tag), (size, tag),
     serve_allocate(size, 0, CALLER))
NEWS(new_aligned_nothrow, MANGLED_ALIGN MANGLED_NOTHROW,
     (size_t size, size_t align, void *tag), (size, align, tag),
     serve_allocate(size, align, CALLER))

DELETES(delete_plain, "", (void *ptr), (ptr),
        serve_free(ptr, CALL("delete")))
DELETES(delete_aligned, MANGLED_ALIGN, (void *ptr, size_t align), (ptr, align),
        serve_free(ptr, CALL("delete")))
DELETES(delete_nothrow, MANGLED_NOTHROW, (void *ptr, void *tag), (ptr, tag),
        serve_free(ptr, CALL("delete")))
DELETES(delete_aligned_nothrow, MANGLED_ALIGN MANGLED_NOTHROW,
        (void *ptr, size_t align, void *tag), (ptr, align, tag),
        serve_free(ptr, CALL("delete")))
DELETES(delete_sized, MANGLED_SIZE, (void *ptr, size_t size), (ptr, size),
        serve_free_sized(ptr, size, CALL("delete")))
DELETES(delete_sized_aligned, MANGLED_SIZE MANGLED_ALIGN,
        (void *ptr, size_t size, size_t align), (ptr, size, align),
        serve_free_sized(ptr, size, CALL("delete")))
// clang-format on
