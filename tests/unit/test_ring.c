#include "unit.h"

#include "runtime/transport/ring.h"

enum { SIZE = 16 << 10, MESSAGES = 200000 };

/* Long runs of small messages, and of mixed ones. */
static size_t size_of(uint64_t number) {
    return number / 1000 % 2 ? scramble(number) % 17
                             : scramble(number) % (MSG_LARGEST - sizeof(struct msg) + 1);
}

/* Payloads are made of the bytes that mark a message as complete. */
static int filler_of(uint64_t number) {
    return 1 + (int)(scramble(number) >> 63);
}

static bool write_next(struct ring_writer *writer, uint64_t number) {
    static char bytes[MSG_LARGEST];
    const size_t size = size_of(number);
    struct msg *m = ring_reserve(writer, msg_measure(0, size));
    if (!m)
        return false;
    msg_write(m, (struct msg){.collection = number}, NO_META,
              (struct payload){memset(bytes, filler_of(number), size), size, nullptr});
    ring_publish(writer, m, msg_measure(0, size));
    return true;
}

static void read_next(struct ring_reader *reader, uint64_t number) {
    const struct msg *m = ring_peek(reader);
    assert_non_null(m);
    assert_int_equal(m->collection, number);
    assert_int_equal(m->size, size_of(number));
    const char *bytes = msg_inline(m);
    assert_true(!m->size ||
                (bytes[0] == filler_of(number) && !memcmp(bytes, bytes + 1, m->size - 1U)));
    ring_skip(reader, m);
    ring_release(reader);
}

TEST(a_reader_sees_each_message_once_and_nothing_stale) {
    static alignas(struct ring) char memory[sizeof(struct ring) + SIZE + RING_SPARE];
    static bool in_payload[(SIZE + RING_SPARE) / CACHE_LINE];
    struct ring_writer writer = {
        .ring = (struct ring *)memory, .size = SIZE, .in_payload = in_payload};
    struct ring_reader reader = {.ring = writer.ring, .size = SIZE};
    uint64_t random = 5;
    uint64_t written = 0;
    uint64_t read = 0;
    int refusals = 0;
    while (read < MESSAGES) {
        for (uint64_t burst = random_next(&random) % 12; burst; burst--) {
            const bool fitted = write_next(&writer, written);
            assert_true(fitted || written > read);
            written += fitted;
            refusals += !fitted;
        }
        for (uint64_t burst = random_next(&random) % 14; burst && read < written; burst--)
            read_next(&reader, read++);
        assert_true(read < written || !ring_peek(&reader));
    }
    assert_true(refusals > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_sees_each_message_once_and_nothing_stale)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
