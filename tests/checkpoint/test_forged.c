/* Records that take more than one change to forge, so that the fuzzer seldom comes upon them. */
#include "harvest.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The words of a tally, from its kind on. */
enum { TARGET = 4, COUNT = 11, BINS = 16 };

struct forgery {
    const char *program, *checkpoint;
    enum feature feature; /* of the tally to change */
    size_t copies;
    void (*change)(uint64_t *tally, size_t copy);
};

/* Puts changed copies in the place of the first tally of part 0 with the feature. */
static struct words forge(struct words part, const struct forgery *forgery) {
    struct record r = {0};
    do
        assert_true(part_next(part, &r));
    while (!(record_features(part, r) >> forgery->feature & 1));
    const size_t length = r.end - r.start;
    const struct words forged = {calloc(part.count + forgery->copies * length, 8), 0};
    assert_non_null(forged.at);
    uint64_t *end = mempcpy(forged.at, part.at, 8 * r.start);
    for (size_t copy = 0; copy < forgery->copies; copy++) {
        forgery->change(memcpy(end, part.at + r.start, 8 * length), copy);
        end += length;
    }
    end = mempcpy(end, part.at + r.end, 8 * (part.count - r.end));
    return (struct words){forged.at, (size_t)(end - forged.at)};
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
        assert_refused(restart(forgery.program, folder, ranks, NULL), "tern: ", words);
}

static void vary_target(uint64_t *tally, size_t copy) {
    tally[TARGET] += copy;
}

static void roll_calls_that_differ(void **state) {
    (void)state;
    assert_forgery_refused(
        (struct forgery){"checkpoint-zoo", FIXTURE, HAS_ROLL_CALL, 2, vary_target},
        LIST("the contributions to the roll call after broadcast ", "differ in their target"));
}

/* A signal has no operation to combine items with. */
static void give_items(uint64_t *tally, size_t copy) {
    (void)copy;
    tally[COUNT] = 1;
}

static void signals_with_items(void **state) {
    (void)state;
    assert_forgery_refused((struct forgery){"checkpoint-annex", CORPUS "/annex-1",
                                            HAS_SIGNAL_REDUCTION, 2, give_items},
                           LIST("malformed: a reduction to a signal has items"));
}

/* Each is in range, but not the three together. */
static void fill_bin(uint64_t *tally, size_t copy) {
    (void)copy;
    tally[BINS] = INT64_MAX / 2;
}

static void sums_that_would_overflow(void **state) {
    (void)state;
    assert_forgery_refused((struct forgery){"checkpoint-zoo", FIXTURE, HAS_REAL_SUM, 3, fill_bin},
                           LIST("malformed: the reduction for cell_summed", "is there twice"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(roll_calls_that_differ),
        TEST_IN_FOLDER(signals_with_items),
        TEST_IN_FOLDER(sums_that_would_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
