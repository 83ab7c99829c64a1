/* C++'s twenty operators new and delete, under their mangled names. With them a block's site lies
 * in the program and not in libstdc++, and a sized delete can be checked. */
#include "guard.h"
#include "linkage.h"

#if SIZE_MAX > UINT32_MAX
#define SIZE "m"
#else
#define SIZE "j"
#endif
#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

/* The standard defines the other operators by these. So if a program has its own version of one,
 * all of ours step aside for the runtime's, which call it, or malloc and free. */
static bool program_has_operators(void)
{
    static const char *const symbols[] = {
        "_Znw" SIZE, "_Znw" SIZE ALIGNED, "_ZdlPv", "_ZdlPv" ALIGNED,
        "_Zna" SIZE, "_Zna" SIZE ALIGNED, "_ZdaPv", "_ZdaPv" ALIGNED,
    };
    static _Atomic enum { UNKNOWN, NO, YES } answer;
    if (answer == UNKNOWN) {
        bool found = false;
        for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
            found = found || linkage_is_overridden(symbols[i]);
        answer = found ? YES : NO;
    }
    return answer == YES;
}

/* Early, because asking the loader frees the message that dlerror may have given the program. */
__attribute__((constructor)) static void look_for_operators(void)
{
    program_has_operators();
}

typedef Function *GetNewHandler(void);

/* Calls the program's new-handler until there is room, or throws std::bad_alloc. */
static void *allocate_or_throw(size_t size, size_t alignment, void *caller)
{
    static Function *_Atomic get_handler;
    static Function *_Atomic throw_bad_alloc;
    void *ptr = NULL;
    while ((ptr = guard_allocate(size, alignment, caller)) == NULL) {
        Function *const handler =
            ((GetNewHandler *)linkage_next("_ZSt15get_new_handlerv", &get_handler))();
        if (handler != NULL)
            handler();
        else
            linkage_next("_ZSt17__throw_bad_allocv", &throw_bad_alloc)();
    }
    return ptr;
}

// NOLINTBEGIN(bugprone-macro-parentheses): parameter and argument lists come in their own

/* C cannot catch, so a nothrow new that fails goes on to the runtime's. That calls our throwing
 * one, and catches what it throws. */
#define NEW(name, symbol, parameters, arguments, allocation)                                       \
    REPLACEMENT void *name parameters __asm__(symbol);                                             \
    void *name parameters                                                                          \
    {                                                                                              \
        static Function *_Atomic next;                                                             \
        void *const ptr = program_has_operators() ? NULL : allocation;                             \
        return ptr != NULL ? ptr : NEXT(name, symbol, &next) arguments;                            \
    }

#define DELETE(name, symbol, parameters, arguments, release)                                       \
    REPLACEMENT void name parameters __asm__(symbol);                                              \
    void name parameters                                                                           \
    {                                                                                              \
        static Function *_Atomic next;                                                             \
        program_has_operators() ? NEXT(name, symbol, &next) arguments : release;                   \
    }

// NOLINTEND(bugprone-macro-parentheses)

/* Each operator comes for objects and for arrays. */
#define NEWS(name, suffix, ...)                                                                    \
    NEW(name##_object, "_Znw" SIZE suffix, __VA_ARGS__)                                            \
    NEW(name##_array, "_Zna" SIZE suffix, __VA_ARGS__)
#define DELETES(name, suffix, ...)                                                                 \
    DELETE(name##_object, "_ZdlPv" suffix, __VA_ARGS__)                                            \
    DELETE(name##_array, "_ZdaPv" suffix, __VA_ARGS__)

// clang-format off
NEWS(new_plain, "", (size_t size), (size),
     allocate_or_throw(size, 0, CALLER))
NEWS(new_aligned, ALIGNED, (size_t size, size_t align), (size, align),
     allocate_or_throw(size, align, CALLER))
NEWS(new_nothrow, NOTHROW, (size_t size, void *tag), (size, tag),
     guard_allocate(size, 0, CALLER))
NEWS(new_aligned_nothrow, ALIGNED NOTHROW, (size_t size, size_t align, void *tag), (size, align, tag),
     guard_allocate(size, align, CALLER))

DELETES(delete_plain, "", (void *ptr), (ptr),
        guard_free(ptr, CALL("delete")))
DELETES(delete_aligned, ALIGNED, (void *ptr, size_t align), (ptr, align),
        guard_free(ptr, CALL("delete")))
DELETES(delete_nothrow, NOTHROW, (void *ptr, void *tag), (ptr, tag),
        guard_free(ptr, CALL("delete")))
DELETES(delete_aligned_nothrow, ALIGNED NOTHROW, (void *ptr, size_t align, void *tag), (ptr, align, tag),
        guard_free(ptr, CALL("delete")))
DELETES(delete_sized, SIZE, (void *ptr, size_t size), (ptr, size),
        guard_free_sized(ptr, size, CALL("delete")))
DELETES(delete_sized_aligned, SIZE ALIGNED, (void *ptr, size_t size, size_t align), (ptr, size, align),
        guard_free_sized(ptr, size, CALL("delete")))
// clang-format on
