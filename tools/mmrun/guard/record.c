/* Writes the trace through shared mappings of the file's first and last pages. A buffer would be
 * lost in a crash, but with mappings the file is a valid trace after every call. The file is
 * extended with pages of blank lines. If a crash leaves some of them, trace readers skip them. */
#include "record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "blocks.h"
#include "config.h"
#include "driver/trace/header.h"
#include "tools/mmrun/preload/report.h"
#include "tools/mmrun/settings.h"

enum { LONGEST_LINE = 40 };

typedef struct {
    size_t length; /* of the trace, without the blank lines after it */
    uint32_t ids;  /* the highest id plus one */
    uint32_t requests;
} Progress;

bool recording;

/* `progress` points to one of these two states. A new line is committed by filling in the other
 * state and then switching the pointer, so a signal handler that exits always sees a consistent
 * state. */
static Progress states[2];
static Progress *_Atomic progress = states;

static size_t file_size;
static char *header; /* the file's start */
static char *window; /* two pages of the file, the first of which holds the trace's end */
static size_t window_start;

static _Noreturn void stop_with_error(const char *cause)
{
    recording = false;
    report_failure("cannot write %s: %s", settings.trace_path, cause);
}

static _Noreturn void write_failed(void)
{
    stop_with_error(strerrordesc_np(errno)); /* strerror may allocate */
}

/* Returns the descriptor that mmrun opened, which still works after the program drops its
 * privileges. If the program has managed to close it, the file is opened again. */
static int descriptor(void)
{
    if (is_still_open(&settings.trace))
        return settings.trace.fd;
    const int fd = open(settings.trace_path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        write_failed();
    if (file_identity(fd) != settings.trace.identity)
        stop_with_error("it was replaced by another file while the program ran");
    const SavedFile copy = save_file(fd);
    if (copy.fd < 0)
        write_failed();
    close(fd);
    settings.trace = copy;
    return copy.fd;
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

/* Moves the window to the trace's end. The file is extended by writing, so that a full disk causes
 * an error here instead of a SIGBUS later. */
static void move_window(void)
{
    const Interruptions before = block_interruptions();
    const int error = errno;
    const int fd = descriptor();
    window_start = progress->length - progress->length % (size_t)getpagesize();
    char blanks[1024];
    memset(blanks, '\n', sizeof blanks);
    while (file_size < window_start + window_size()) {
        const ssize_t written = pwrite(fd, blanks, sizeof blanks, (off_t)file_size);
        if (written < 0)
            write_failed();
        file_size += (size_t)written;
    }
    if (window == NULL)
        header = map(fd, 0, HEADER_PADDED_SIZE);
    else
        munmap(window, window_size());
    window = map(fd, window_start, window_size());
    errno = error;
    restore_interruptions(&before);
}

static header_t header_for(const Progress *state)
{
    return header_format(LAB_MAX_HEAP, state->ids, state->requests, HEADER_WIDTH);
}

/* Only the first process records. Every kind of child inherits the mappings, so the process id is
 * checked. */
static bool is_recording(void)
{
    return recording && getpid() == settings.pid;
}

/* Appends a line. The line and the new header are formatted first, so that the file is inconsistent
 * only during two short copies. */
static void record(char kind, uint32_t id, size_t size)
{
    if (!is_recording())
        return;
    const Progress now = *progress;
    if (now.requests == INT_MAX)
        stop_with_error("a trace cannot hold more than 2147483647 requests");
    char line[LONGEST_LINE];
    size += size == 0; /* the course's driver refuses 0 */
    const size_t length =
        (size_t)(kind == 'f' ? snprintf(line, sizeof line, "f %" PRIu32 "\n", id)
                             : snprintf(line, sizeof line, "%c %" PRIu32 " %zu\n", kind, id, size));
    Progress *const next = progress == states ? states + 1 : states;
    *next = (Progress){now.length + length, kind == 'a' ? id + 1 : now.ids, now.requests + 1};
    const header_t counts = header_for(next);
    if (next->length > window_start + window_size())
        move_window();
    memcpy(window + (now.length - window_start), line, length);
    memcpy(header, counts.text, HEADER_PADDED_SIZE);
    progress = next;
}

void record_allocate(const char *bytes, size_t size)
{
    record('a', *blocks_id(bytes) = header_safe_id_from(progress->ids), size);
}

void record_reallocate(const char *old_bytes, const char *bytes, size_t size)
{
    record('r', *blocks_id(bytes) = *blocks_id(old_bytes), size);
}

void record_free(const char *bytes)
{
    record('f', *blocks_id(bytes), 0);
}

/* Finds the counts and the end of what this process wrote before it called exec. */
static void resume(int fd)
{
    file_size = (size_t)lseek(fd, 0, SEEK_END);
    if (file_size <= HEADER_PADDED_SIZE)
        return;
    char *const text = map(fd, 0, file_size);
    char counts[HEADER_PADDED_SIZE + 1] = "";
    sscanf(memcpy(counts, text, HEADER_PADDED_SIZE), "%*d %" SCNu32 " %" SCNu32, &progress->ids,
           &progress->requests);
    size_t length = file_size;
    while (length > HEADER_PADDED_SIZE && text[length - 2] == '\n')
        length--;
    progress->length = length;
    munmap(text, file_size);
}

void record_start(void)
{
    const bool is_inherited = is_still_open(&settings.trace);
    if (getpid() != settings.pid) {
        if (is_inherited)
            close(settings.trace.fd);
        return;
    }
    if (settings.trace.identity == 0)
        return;

    /* The descriptor's file offset shows whether the file still holds an old trace. mmrun leaves
     * the offset at 0, and the first program that starts sets it to 1. */
    const int fd = descriptor();
    progress->length = HEADER_PADDED_SIZE;
    if (!is_inherited || lseek(fd, 0, SEEK_CUR) != 0)
        resume(fd);
    else if (ftruncate(fd, 0) != 0 || lseek(fd, 1, SEEK_SET) < 0)
        write_failed();
    move_window();
    memcpy(header, header_for(progress).text, HEADER_PADDED_SIZE);
    recording = true;
}

void record_finish(void)
{
    if (!is_recording())
        return;
    recording = false;
    memcpy(header, header_for(progress).text, HEADER_PADDED_SIZE);
    /* A file system that delays writes, such as NFS, reports write errors only now. */
    const Interruptions before = block_interruptions();
    const int fd = descriptor();
    if (ftruncate(fd, (off_t)progress->length) != 0 || fdatasync(fd) != 0)
        write_failed();
    restore_interruptions(&before);
}

int record_descriptor(unsigned first, unsigned last)
{
    const unsigned fd = (unsigned)settings.trace.fd;
    return first <= fd && fd <= last && is_recording() && is_still_open(&settings.trace) ? (int)fd
                                                                                         : -1;
}
