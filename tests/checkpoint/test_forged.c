/* Records that take more than one change to forge, so that the fuzzer seldom comes upon them. */
#include "harvest.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DESTROYED = 6, BROADCAST = 8, ROLL_CALL_ORDER = 3 };

/* Words of a record, from its kind on: of any, of a tally, and of a message. */
enum { FIRST_FIELD = 2, TARGET = 4, COUNT = 11, BINS = 16, PAYLOAD_BYTES = 8, PAYLOAD };

struct forgery {
    const char *program, *checkpoint;
    unsigned feature; /* or kind, of the records to change */
    size_t copies;    /* more than 1 only in a part's own section, which has no size */
    void (*change)(uint64_t *record, size_t copy);
};

/* Puts changed copies in the place of each record with the feature. */
static struct words forge(struct words part, const struct forgery *forgery) {
    uint64_t *forged = calloc(forgery->copies * part.count, 8);
    assert_non_null(forged);
    uint64_t *end = forged;
    size_t done = 0;
    for (struct record r = {}; part_next(part, &r);) {
        if (!(record_features(part, r) >> forgery->feature & 1))
            continue;
        end = mempcpy(end, part.at + done, 8 * (r.start - done));
        for (size_t copy = 0; copy < forgery->copies; copy++, end += r.end - r.start)
            forgery->change(memcpy(end, part.at + r.start, 8 * (r.end - r.start)), copy);
        done = r.end;
    }
    end = mempcpy(end, part.at + done, 8 * (part.count - done));
    return (struct words){forged, (size_t)(end - forged)};
}

static void assert_forgery_refused(struct forgery forgery, const char *const *words) {
    const char *folder = scratch_folder();
    struct words part;
    for (uint64_t i = 0; (part = part_read(forgery.checkpoint, i)).at; i++) {
        if (i == 0) {
            const struct words forged = forge(part, &forgery);
            free(part.at);
            part = forged;
            part_repair(part);
        }
        part_write(folder, i, part.at, 8 * part.count);
        free(part.at);
    }
    /* The zoo's checkpoint follows one line of output. */
    assert_int_equal(symlink(scratch_file("series", "0 0123456789abcdef\n"), "zoo.series"), 0);
    for (int ranks = 1; ranks <= 2; ranks++)
        assert_refused(restart(forgery.program, folder, ranks, nullptr), "tern: ", words);
}

static void vary_target(uint64_t *tally, size_t copy) {
    tally[TARGET] += copy;
}

static void roll_calls_that_differ(void **) {
    assert_forgery_refused(
        (struct forgery){"checkpoint-zoo", FIXTURE, HAS_ROLL_CALL, 2, vary_target},
        LIST("the contributions to the roll call after broadcast ", "differ in their target"));
}

/* A signal has no operation to combine items with. */
static void give_items(uint64_t *tally, size_t) {
    tally[COUNT] = 1;
}

static void signals_with_items(void **) {
    assert_forgery_refused((struct forgery){"checkpoint-annex", CORPUS "/annex-1",
                                            HAS_SIGNAL_REDUCTION, 2, give_items},
                           LIST("malformed: a reduction to a signal has items"));
}

/* Each is in range, but not the three together. */
static void fill_bin(uint64_t *tally, size_t) {
    tally[BINS] = INT64_MAX / 2;
}

static void sums_that_would_overflow(void **) {
    assert_forgery_refused((struct forgery){"checkpoint-zoo", FIXTURE, HAS_REAL_SUM, 3, fill_bin},
                           LIST("malformed: the reduction for cell_summed", "is there twice"));
}

/* Members that are yet to be born would run out of broadcasts. */
static void make_creation_a_roll_call(uint64_t *broadcast, size_t) {
    if (broadcast[PAYLOAD_BYTES] != 8 || broadcast[PAYLOAD + 1] != 0)
        return;
    broadcast[FIRST_FIELD] = broadcast[PAYLOAD_BYTES] = 0;
    broadcast[PAYLOAD] = ROLL_CALL_ORDER;
}

static void a_first_entry_that_is_none(void **) {
    assert_forgery_refused(
        (struct forgery){"checkpoint-zoo", FIXTURE, BROADCAST, 1, make_creation_a_roll_call},
        LIST("malformed: an object has no first entry"));
}

/* A new collection that is beside none would join that one's space. */
static void clear_id(uint64_t *destroyed, size_t) {
    destroyed[FIRST_FIELD] = 0;
}

static void a_destroyed_collection_without_an_id(void **) {
    assert_forgery_refused((struct forgery){"checkpoint-zoo", FIXTURE, DESTROYED, 1, clear_id},
                           LIST("malformed: a destroyed collection is impossible"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(roll_calls_that_differ),
        TEST_IN_FOLDER(signals_with_items),
        TEST_IN_FOLDER(sums_that_would_overflow),
        TEST_IN_FOLDER(a_first_entry_that_is_none),
        TEST_IN_FOLDER(a_destroyed_collection_without_an_id),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
