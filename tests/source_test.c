/* Tests finding an allocator's source file, and the memlib functions of the later labs. */
#include <limits.h>
#include <string.h>

#include "driver/allocator/builtin.h"
#include "driver/allocator/compat/later.h"
#include "driver/allocator/source.h"
#include "memlib.h"
#include "tests/driver/expect.h"

static source_t source;

static const char *find(const char *operand)
{
    source_free(&source);
    char *const reason = source_find(operand, NULL, NULL, &source);
    return reason != NULL ? kept(reason) : "";
}

static void a_file_is_optimised_and_may_have_16_mib(void)
{
    enter_new_folder();
    put_file("mm.c", kept(must_format("%64s", "")));
    CHECK(truncate("mm.c", 16 << 20) == 0 && same(find("./mm.c"), ""));
    CHECK(list_has(&source.flags, "-O2") && same(source.beside, ".") && !source.builtin);
    CHECK(truncate("mm.c", (16 << 20) + 1) == 0 && has_figures(find("mm.c"), "16"));
    CHECK(truncate("mm.c", 63) == 0 && truncate("mm.c", 64) == 0 && has(find("mm.c"), "binary"));
}

const builtin_t mdriver_builtin = {"lab/mine.c", ".", "text", .flags = "-O1\n-g"};

static void the_built_in_file_has_changed_if_any_byte_has(void)
{
    enter_new_folder();
    CHECK(same(find(NULL), "") && source.builtin && !source.changed);
    CHECK(same(source.name, "lab/mine.c") && same(kept(list_join(&source.flags, " ")), "-O1 -g"));
    put_file("mine.c", "text");
    CHECK(same(find(NULL), "") && !source.changed);
    put_file("mine.c", "texT");
    CHECK(same(find(NULL), "") && source.changed && same(kept(source_text(&source)), "text"));
}

static const char *other_lab(const char *text)
{
    put_file("mm.c", text);
    find("mm.c");
    char *const sentence = source_other_lab(&source);
    return sentence != NULL ? kept(sentence) : "";
}

static void a_file_is_for_another_lab_only_if_it_lacks_our_call(void)
{
    enter_new_folder();
    CHECK(has(other_lab("mem_unmap"), "Utah") && same(other_lab("mem_map mem_sbrk("), ""));
    CHECK(has(other_lab("mymalloc"), "Stanford") && same(other_lab("myinit mm_init"), ""));
    CHECK(has(other_lab("my_malloc"), "MIT") && same(other_lab("my_init mm_init"), ""));
    CHECK(has(other_lab("mm_init(range_t"), "range_t argument") &&
          has(other_lab("mm_init (range_t"), "range_t argument"));
    CHECK(same(other_lab("mm_init(range_t mm_init(void)"), ""));
}

static void the_later_names_reach_the_same_heap(void)
{
    mem_init();
    char *const start = mm_sbrk(24);
    CHECK(start == mem_heap_lo() && mm_heap_lo() == start && mm_heap_hi() == start + 23);
    CHECK(mm_heapsize() == 24 && mm_pagesize() == mem_pagesize());
    CHECK((intptr_t)mm_sbrk(-1) == -1 && (intptr_t)mm_sbrk(INTPTR_MIN + 8) == -1);
    CHECK(mm_heapsize() == 24);
}

static void the_later_copies_may_overlap_and_words_have_up_to_8_bytes(void)
{
    char bytes[] = "abcdefghijk";
    CHECK(mm_memcpy(bytes, bytes + 1, 3) == bytes && same(bytes, "bcddefghijk"));
    CHECK(mm_memset(bytes + 1, 'x', 2) == bytes + 1 && same(bytes, "bxxdefghijk"));
    mem_write(bytes, mem_read("12345678", 8), 2);
    CHECK(same(bytes, "12xdefghijk") && mem_read("a\1", 1) == mem_read("a\2", 1));
    mem_write(bytes, mem_read("ABCDEFGHIJ", 10), 10);
    CHECK(same(bytes, "ABCDEFGHijk"));
}

int main(void)
{
    RUN(a_file_is_optimised_and_may_have_16_mib);
    RUN(the_built_in_file_has_changed_if_any_byte_has);
    RUN(a_file_is_for_another_lab_only_if_it_lacks_our_call);
    RUN(the_later_names_reach_the_same_heap);
    RUN(the_later_copies_may_overlap_and_words_have_up_to_8_bytes);
}
