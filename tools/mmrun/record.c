/* Writes the trace through shared mappings of its first and last pages. A buffer would be lost in a
 * crash, and a descriptor can be closed by the program; this way the file is a whole trace after
 * every call. It grows by pages of blank lines, which a reader skips if a crash leaves some. */
#include "record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "config.h"
#include "report.h"
#include "settings.h"

/* The header's counts have a fixed width, so that they can be rewritten in place. */
#define HEADER_FORMAT "%-10d\n%-10d\n%-10d\n1\n"
enum { HEADER_SIZE = 3 * 11 + 2, LONGEST_LINE = 32 };

bool recording;

static int *ids; /* of the live blocks, by block_index */
static int id_count;
static int request_count;

static size_t length;    /* of the trace, without the blank lines after it */
static size_t file_size; /* with them */
static char *header;     /* the file's start */
static char *window;     /* two pages of the file, the first of which holds `length` */
static size_t window_start;

static _Noreturn void write_failed(void)
{
    const char *const cause = strerrordesc_np(errno); /* strerror may allocate */
    recording = false;
    report_failure("cannot write %s: %s", settings.trace, cause);
}

static char *map(int fd, size_t start, size_t size)
{
    char *const bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)start);
    if (bytes == MAP_FAILED)
        write_failed();
    return bytes;
}

static size_t window_size(void)
{
    return 2 * (size_t)getpagesize();
}

/* Moves the window up to `length`. The file is extended by writing, so that a full disk is an
 * error here and not a signal later. */
static void move_window(void)
{
    const Interruptions before = hold_interruptions();
    const int fd = open(settings.trace, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        write_failed();
    window_start = length - length % (size_t)getpagesize();
    char blanks[1024];
    memset(blanks, '\n', sizeof blanks);
    while (file_size < window_start + window_size()) {
        const ssize_t written = pwrite(fd, blanks, sizeof blanks, (off_t)file_size);
        if (written < 0)
            write_failed();
        file_size += (size_t)written;
    }
    if (window == NULL)
        header = map(fd, 0, HEADER_SIZE);
    else
        munmap(window, window_size());
    window = map(fd, window_start, window_size());
    if (close(fd) != 0)
        write_failed();
    allow_interruptions(&before);
}

/* Adds a line. Both texts are made first, so that the file is between two states only for the time
 * of two short copies. */
static void append(const char *line, size_t size)
{
    char counts[2 * HEADER_SIZE];
    snprintf(counts, sizeof counts, HEADER_FORMAT, (int)MAX_HEAP, id_count, request_count);
    if (window == NULL || length + LONGEST_LINE > window_start + window_size())
        move_window();
    memcpy(window + (length - window_start), line, size);
    memcpy(header, counts, HEADER_SIZE);
    length += size;
}

/* The trace is the first process's alone. A child has its mappings, however it was made. */
static bool is_recording(void)
{
    recording = recording && getpid() == settings.pid;
    return recording;
}

static void record(char kind, const Block *block)
{
    if (!is_recording())
        return;
    if (request_count == INT_MAX) {
        errno = EFBIG;
        write_failed();
    }
    char line[LONGEST_LINE];
    const int id = ids[block_index(block)];
    const unsigned size = block->size > 0 ? block->size : 1; /* the course's driver refuses 0 */
    request_count++;
    append(line, (size_t)(kind == 'f' ? snprintf(line, sizeof line, "f %d\n", id)
                                      : snprintf(line, sizeof line, "%c %d %u\n", kind, id, size)));
}

void record_allocate(const Block *block)
{
    ids[block_index(block)] = id_count++;
    record('a', block);
}

void record_reallocate(const Block *old, const Block *block)
{
    ids[block_index(block)] = ids[block_index(old)];
    record('r', block);
}

void record_free(const Block *block)
{
    record('f', block);
}

/* Finds the counts and the end of what this process wrote before it called exec, if anything. */
static void resume(void)
{
    const int fd = open(settings.trace, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        write_failed();
    file_size = (size_t)lseek(fd, 0, SEEK_END);
    length = HEADER_SIZE;
    if (file_size > HEADER_SIZE) {
        char *const text = map(fd, 0, file_size);
        char counts[HEADER_SIZE + 1] = "";
        sscanf(memcpy(counts, text, HEADER_SIZE), "%*d %d %d", &id_count, &request_count);
        for (length = file_size; length > HEADER_SIZE && text[length - 2] == '\n';)
            length--;
        munmap(text, file_size);
    }
    close(fd);
}

void record_start(void)
{
    recording = settings.trace[0] != '\0';
    if (!is_recording())
        return;
    ids = heap_reserve_table(sizeof *ids);
    resume();
    append("", 0);
}

void record_finish(void)
{
    if (!is_recording())
        return;
    recording = false;
    /* A file system that writes late, such as NFS, reports its errors only now. */
    const int fd = open(settings.trace, O_WRONLY | O_CLOEXEC);
    if (fd < 0 || ftruncate(fd, (off_t)length) != 0 || fdatasync(fd) != 0 || close(fd) != 0)
        write_failed();
}
