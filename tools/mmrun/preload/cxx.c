/* C++'s twenty operators new and delete, under their mangled names. With them a block's site lies
 * in the program and not in libstdc++, and a sized delete can be checked. Until the library has
 * started, they pass each call on, as they do for a program that has operators of its own. */
#include "linkage.h"
#include "operators.h"
#include "serve.h"

typedef Function *GetNewHandler(void);

/* After a failure, calls the program's new-handler until there is room, or throws std::bad_alloc.
 */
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

/* The operator that ours hides. `cache` starts as NULL, and saves looking again. */
static Function *hidden_operator(const char *symbol, Function *_Atomic *cache)
{
    if (*cache == NULL)
        *cache = linkage_next(symbol);
    return *cache;
}

// NOLINTBEGIN(bugprone-macro-parentheses): parameter and argument lists come in their own

/* C cannot catch, so a nothrow new that fails goes on to the runtime's. That calls our throwing
 * one, and catches what it throws. */
#define NEW(name, symbol, parameters, arguments, allocation)                                       \
    static COLD void *name##_theirs parameters                                                     \
    {                                                                                              \
        static Function *_Atomic next;                                                             \
        return ((__typeof__(name##_theirs) *)hidden_operator(symbol, &next))arguments;             \
    }                                                                                              \
    REPLACEMENT void *name parameters __asm__(symbol);                                             \
    HOT void *name parameters                                                                      \
    {                                                                                              \
        void *const ptr = operators_are_ours ? allocation : NULL;                                  \
        return ptr != NULL ? ptr : name##_theirs arguments;                                        \
    }

#define DELETE(name, symbol, parameters, arguments, release)                                       \
    static COLD void name##_theirs parameters                                                      \
    {                                                                                              \
        static Function *_Atomic next;                                                             \
        ((__typeof__(name##_theirs) *)hidden_operator(symbol, &next)) arguments;                   \
    }                                                                                              \
    REPLACEMENT void name parameters __asm__(symbol);                                              \
    HOT void name parameters                                                                       \
    {                                                                                              \
        operators_are_ours ? release : name##_theirs arguments;                                    \
    }

// NOLINTEND(bugprone-macro-parentheses)

/* Each operator comes for objects and for arrays. */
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
NEWS(new_aligned_nothrow, MANGLED_ALIGN MANGLED_NOTHROW, (size_t size, size_t align, void *tag), (size, align, tag),
     serve_allocate(size, align, CALLER))

DELETES(delete_plain, "", (void *ptr), (ptr),
        serve_free(ptr, CALL("delete")))
DELETES(delete_aligned, MANGLED_ALIGN, (void *ptr, size_t align), (ptr, align),
        serve_free(ptr, CALL("delete")))
DELETES(delete_nothrow, MANGLED_NOTHROW, (void *ptr, void *tag), (ptr, tag),
        serve_free(ptr, CALL("delete")))
DELETES(delete_aligned_nothrow, MANGLED_ALIGN MANGLED_NOTHROW, (void *ptr, size_t align, void *tag), (ptr, align, tag),
        serve_free(ptr, CALL("delete")))
DELETES(delete_sized, MANGLED_SIZE, (void *ptr, size_t size), (ptr, size),
        serve_free_sized(ptr, size, CALL("delete")))
DELETES(delete_sized_aligned, MANGLED_SIZE MANGLED_ALIGN, (void *ptr, size_t size, size_t align), (ptr, size, align),
        serve_free_sized(ptr, size, CALL("delete")))
// clang-format on
