/* Tests the shadow memory (each byte's last writer), and the altering of words by perturb.c. */
#include "driver/diagnose/perturb.h"
#include "driver/diagnose/shadow.h"
#include "tests/check.h"

static void write_as(writer_t writer, size_t offset, size_t size, uint32_t order)
{
    shadow_write(offset, size, &(origin_t){.writer = writer, .order = order});
}

static bool written(size_t offset, writer_t writer, uint32_t order)
{
    const origin_t origin = shadow_origin(offset);
    return shadow_writer(offset) == writer && origin.writer == writer && origin.order == order;
}

static void a_write_covers_exactly_its_bytes(void)
{
    static const size_t SIZES[] = {1, 4, 64, 65, 5000};
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++) {
        const size_t end = 1023 + SIZES[i];
        shadow_reset();
        CHECK(written(1023, BY_NOTHING, 0));
        write_as(BY_ALLOCATOR, 1023, SIZES[i], (uint32_t)end);
        CHECK(written(1022, BY_NOTHING, 0) && written(end, BY_NOTHING, 0));
        CHECK(written(1023, BY_ALLOCATOR, (uint32_t)end));
        CHECK(written(end - 1, BY_ALLOCATOR, (uint32_t)end));
    }
    CHECK(written(1 << 20, BY_NOTHING, 0));
}

static void neighbouring_words_keep_their_own_writers(void)
{
    shadow_reset();
    for (uint32_t word = 600; word > 0; word--)
        write_as(BY_ALLOCATOR, 4 * word, 4, word);
    for (uint32_t word = 1; word <= 600; word++)
        CHECK(written(4 * word + 3, BY_ALLOCATOR, word));
}

static void a_payload_is_live_until_its_release_and_the_users_until_it_is_written(void)
{
    shadow_reset();
    write_as(BY_USER, 16, 32, 1);
    write_as(BY_USER, 8, 8, 2);
    CHECK(written(16, BY_USER, 1) && shadow_origin(47).byte == 31 && written(15, BY_USER, 2));
    CHECK(shadow_find_live(0, 64) == 8 && shadow_find_live(47, 9) == 47);
    CHECK(shadow_find_live(0, 7) == 7 && shadow_find_live(48, 9) == 57);
    shadow_release(8, 8);
    CHECK(written(15, BY_FREED_PAYLOAD, 2) && shadow_find_live(0, 64) == 16);
    write_as(BY_ALLOCATOR, 8, 4, 3);
    CHECK(written(11, BY_ALLOCATOR, 3) && written(12, BY_FREED_PAYLOAD, 2));
    for (uint32_t order = 4; order < 3000; order++)
        write_as(BY_USER, 16, 8, order);
    CHECK(written(23, BY_USER, 2999) && written(24, BY_USER, 1));
}

static void an_altered_word_is_restored_unless_it_was_written(void)
{
    unsigned char bytes[] = {1, 2};
    perturb_alter((word_t){bytes, 1, 1}, 0x109);
    CHECK(bytes[0] == 9 && bytes[1] == 2);
    perturb_undo();
    CHECK(bytes[0] == 1);
    bytes[0] = 9;
    perturb_undo();
    CHECK(bytes[0] == 9);
    perturb_alter((word_t){bytes, 1, 9}, 5);
    bytes[0] = 6;
    perturb_undo();
    CHECK(bytes[0] == 6);
}

static void a_child_sees_the_value_plus_16_and_reports_its_conclusion(void)
{
    for (influence_t told = NO_INFLUENCE; told <= SETS_SIZE; told++) {
        unsigned char byte = 3;
        influence_t heard = SAME_POINTER;
        if (perturb_branch((word_t){&byte, 1, 3}, &heard))
            perturb_conclude(byte == 19 ? told : NO_INFLUENCE);
        CHECK(byte == 3 && heard == (told < SETS_ADDRESS ? NO_INFLUENCE : told));
    }
}

static void each_global_has_a_record_of_its_own_while_there_is_room(void)
{
    for (uint32_t i = 1; i <= 2000; i++)
        shadow_global(8 * i)->order = i;
    shadow_reset();
    for (uint32_t i = 1; i <= 500; i++)
        CHECK(shadow_global(8 * i)->order == i);
    CHECK(shadow_global(8 * 2000)->order == 0);
}

int main(void)
{
    RUN(a_write_covers_exactly_its_bytes);
    RUN(neighbouring_words_keep_their_own_writers);
    RUN(a_payload_is_live_until_its_release_and_the_users_until_it_is_written);
    RUN(an_altered_word_is_restored_unless_it_was_written);
    RUN(a_child_sees_the_value_plus_16_and_reports_its_conclusion);
    RUN(each_global_has_a_record_of_its_own_while_there_is_room);
}
