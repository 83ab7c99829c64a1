/* This library maps memory by direct system calls. Another library may wrap libc's functions and
 * allocate in its wrappers, which would re-enter the allocator during a call. These definitions are
 * hidden, so the program's own calls still reach such a wrapper. */
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HIDDEN __attribute__((visibility("hidden")))

/* A failure's -1 becomes MAP_FAILED. */
static void *as_address(long result)
{
    return (void *)result; // NOLINT(performance-no-int-to-ptr)
}

HIDDEN void *mmap(void *start, size_t length, int access, int flags, int fd, off_t offset)
{
#ifdef SYS_mmap2 /* 32-bit systems; the unit is the same whatever the page size */
    enum { MAP_CALL = SYS_mmap2, OFFSET_UNIT = 4096 };
#else
    enum { MAP_CALL = SYS_mmap, OFFSET_UNIT = 1 };
#endif
    return as_address(syscall(MAP_CALL, start, length, (long)access, (long)flags, (long)fd,
                              (long)(offset / OFFSET_UNIT)));
}

HIDDEN void *mremap(void *start, size_t old_length, size_t length, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    void *const target = flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    return as_address(syscall(SYS_mremap, start, old_length, length, (long)flags, target));
}

HIDDEN int munmap(void *start, size_t length)
{
    return (int)syscall(SYS_munmap, start, length);
}

HIDDEN int madvise(void *start, size_t length, int advice)
{
    return (int)syscall(SYS_madvise, start, length, (long)advice);
}
