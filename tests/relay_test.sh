# The relay is the code that reports each memory access of an instrumented build to the driver.
. tests/lib.sh

# prints STATEMENTS TEXT: runs the statements on the array `b`, with hooks that print their
# arguments, and then prints `b`. The output must be TEXT.
prints() {
    cat >"$tmp/main.c" <<END
#include <stdint.h>
#include "driver/diagnose/relay/relay.h"
int printf(const char *, ...);
static char b[9] = "abcdef";
static int at(const void *p) { return (int)((const char *)p - b); }
static void on_read(const void *pc, void *p, size_t n) { printf("r%d+%zu ", at(p), n); }
static void on_write(const void *pc, void *p, size_t n) { printf("w%d+%zu ", at(p), n); }
static void on_copy(const void *pc, void *p, const void *q, size_t n) { printf("c%d<%d+%zu ", at(p), at(q), n); }
static void on_overlap(const void *pc, void *p, const void *q, size_t n) { printf("overlap "); }
static void on_step(const void *pc) { printf("step "); }
static void on_stop(const void *pc) { printf("stop "); }
static void on_enter(const void *f, const void *pc) { printf("enter%d,%d ", at(f), at(pc)); }
static void on_leave(const void *f) { printf("leave%d ", at(f)); }
hooks_t mdriver_hooks = {on_read, on_write, on_copy, on_overlap, on_step, on_stop, on_enter, on_leave};
void *mdriver_memset(void *p, int c, size_t n) { while (n--) ((char *)p)[n] = (char)c; return p; }
void *mdriver_memmove(void *p, const void *q, size_t n) { while (n--) ((char *)p)[n] = ((const char *)q)[n]; return p; }
#include "driver/diagnose/relay/relay.c"
int main(void) { $1 printf("%s\n", b); return 0; }
END
    $CC ${BITS:+-m$BITS} -w -fno-builtin -I. "$tmp/main.c" -o "$tmp/main"
    exits 0 "$tmp/main"
    [ "$(cat "$tmp/out")" = "$2" ] || fail "not $2 in: $(cat "$tmp/out")"
}

loads_and_stores_give_their_size() {
    calls= wanted_text=
    for size in 1 2 4 8 16; do
        calls="$calls __asan_load${size}_noabort(b); __asan_store${size}_noabort(b + 1);"
        calls="$calls __tsan_read$size(b + 2); __tsan_write$size(b + 3);"
        wanted_text="${wanted_text}r0+$size w1+$size r2+$size w3+$size "
    done
    prints "$calls __asan_loadN_noabort(b, 3); __asan_storeN_noabort(b, 5);" "${wanted_text}r0+3 w0+5 abcdef"
}

copies_and_fills_are_reported_and_done() {
    prints 'memcpy(b, b + 4, 2); memset(b + 2, 120, 2); bcopy(b, b + 5, 1);' 'c0<4+2 w2+2 c5<0+1 efxxee'
    prints 'mem_write(b, mem_read(b + 3, 2), 2); bzero(b + 4, 1);' 'r3+2 w0+2 w4+1 decd'
}

an_overlap_is_reported_only_for_memcpy() {
    prints 'memcpy(b, b + 2, 2); memcpy(b, b, 2); memmove(b + 1, b, 2);' 'c0<2+2 c0<0+2 c1<0+2 ccddef'
    prints 'memcpy(b + 1, b, 2); memcpy(b + 3, b + 5, 3);' 'overlap c1<0+2 overlap c3<5+3 aab'
}

steps_and_calls_are_reported() {
    prints '__sanitizer_cov_trace_pc(); __asan_handle_no_return();
        __cyg_profile_func_enter(b + 1, b + 2); __cyg_profile_func_exit(b + 3, b + 4);' \
        'step stop enter1,2 leave3 abcdef'
}

check loads_and_stores_give_their_size
check copies_and_fills_are_reported_and_done
check an_overlap_is_reported_only_for_memcpy
check steps_and_calls_are_reported
