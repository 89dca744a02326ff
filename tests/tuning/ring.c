/* tuning-ring FOLDER CHANGES [late]: checks that objects get the same value for the same step.
 *
 * Cells in a ring tell their neighbours what they have read, and so can be several steps apart.
 * They stop once the first has seen that many changes of `dial`, or FOLDER/end exists, and compare
 * hashes of all that they have read. With `late`, one more object waits at step 1 until then, and
 * only then goes through all the steps.
 *
 * A step takes long while FOLDER/slow exists, and while `gear` is below 8 and FOLDER/gear exists.
 */
#include <tern.h>

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CELLS = 12,
    LAST_STEPS = 200,
    QUICK = 50,
    SLOW = 10000,
    WRONG_GEAR = 30000 /* microseconds */
};

TERN_KNOB(dial, 1, 1000, 30, TERN_MORE_GRAIN | TERN_MORE_MEMORY);
TERN_KNOB(gear, 1, 32, 4);

struct settings {
    int64_t changes;
    bool late;
    tern_collection stragglers;
};
TERN_CONFIG(settings, struct settings);

static int folder = -1;

struct reading {
    int64_t dial, gear;
};

struct word {
    struct reading reading;
    int64_t end; /* the step to stop at, or 0 until that is known */
};

struct history {
    int64_t steps, changes;
    uint64_t hash;
    struct reading last;
};

struct cell {
    struct history history;
    int64_t end;
};

struct straggler {
    struct history own, wanted;
};

#define CELL_ENTRIES(X)                \
    X(SIGNAL, cell_read)               \
    X(GATHER, cell_check, struct word) \
    X(MESSAGE, cell_compare, uint64_t)
TERN_OBJECT(cell, CELL_ENTRIES);

#define STRAGGLER_ENTRIES(X)                   \
    X(SIGNAL, straggler_begin)                 \
    X(MESSAGE, straggler_wake, struct history) \
    X(SIGNAL, straggler_step)
TERN_OBJECT(straggler, STRAGGLER_ENTRIES);

static void cell_serialise(struct cell *cell, tern_archive *archive) {
    tern_value(archive, cell);
}

static void straggler_serialise(struct straggler *straggler, tern_archive *archive) {
    tern_value(archive, straggler);
}

static bool exists(const char *name) {
    return !faccessat(folder, name, F_OK, 0);
}

static struct reading read_knobs(void) {
    const struct reading reading = {tern_knob(dial), tern_knob(gear)};
    if (reading.dial < 1 || reading.dial > 1000 || reading.gear < 1 || reading.gear > 32)
        tern_fail("a knob is out of its range");
    return reading;
}

static void record(struct history *history) {
    const struct reading now = read_knobs();
    history->changes += history->steps && now.dial != history->last.dial;
    history->hash = history->hash * 0x9e3779b97f4a7c15U + (uint64_t)(now.dial * 64 + now.gear);
    history->last = now;
}

static void require_same(const struct history *history, struct reading other) {
    if (other.dial != history->last.dial || other.gear != history->last.gear)
        tern_fail("readings differ in step %" PRId64, history->steps);
}

static void lead(struct cell *cell) {
    const struct history *history = &cell->history;
    if (!cell->end)
        usleep(history->last.gear < 8 && exists("gear") ? WRONG_GEAR
               : exists("slow")                         ? SLOW
                                                        : QUICK);
    if (!cell->end && (history->changes >= settings->changes || exists("end")))
        cell->end = history->steps + LAST_STEPS;
}

static void cell_read(struct cell *cell) {
    record(&cell->history);
    if (tern_index(0) == 0)
        lead(cell);
    const struct word word = {cell->history.last, cell->end};
    tern_send_tagged(cell_check, tern_near(-1), cell->history.steps, &word);
    tern_send_tagged(cell_check, tern_near(1), cell->history.steps, &word);
    tern_expect(cell_check, cell->history.steps, 2);
}

static void cell_check(struct cell *cell, const struct word *const words[], size_t count) {
    require_same(&cell->history, read_knobs());
    for (size_t i = 0; i < count; i++) {
        require_same(&cell->history, words[i]->reading);
        cell->end = cell->end ? cell->end : words[i]->end;
    }
    if (++cell->history.steps != cell->end)
        tern_step(cell_read);
    else
        tern_allreduce(cell_compare, TERN_MAX, &cell->history.hash);
}

static void report(const struct history *history) {
    printf("changes: %" PRId64 "\ndial: %" PRId64 "\ngear: %" PRId64 "\n", history->changes,
           history->last.dial, history->last.gear);
}

static void cell_compare(struct cell *cell, const uint64_t *hash) {
    if (*hash != cell->history.hash)
        tern_fail("the cells' histories differ");
    if (tern_index(0) == 0 && settings->late)
        tern_send(straggler_wake, tern_at(settings->stragglers, 0), &cell->history);
    else if (tern_index(0) == 0)
        report(&cell->history);
}

static void straggler_begin(struct straggler *straggler) {
    record(&straggler->own);
    straggler->own.steps++;
    if (settings->late)
        tern_mark_step();
}

static void straggler_wake(struct straggler *straggler, const struct history *wanted) {
    straggler->wanted = *wanted;
    straggler_step(straggler);
}

static void straggler_step(struct straggler *straggler) {
    record(&straggler->own);
    if (++straggler->own.steps < straggler->wanted.steps)
        tern_step(straggler_step);
    else if (straggler->own.hash != straggler->wanted.hash)
        tern_fail("the late object's history differs");
    else
        report(&straggler->own);
}

static void start(int argc, char **argv) {
    if (argc < 3)
        (void)read_knobs();
    const tern_collection stragglers = tern_create_signal(straggler_begin, tern_grid(1));
    tern_configure(settings,
                   &(struct settings){strtoll(argv[2], nullptr, 10), argc > 3, stragglers});
    tern_create_signal(cell_read, tern_grid(CELLS));
}

int main(int argc, char **argv) {
    folder = argc > 1 ? open(argv[1], O_RDONLY | O_DIRECTORY) : -1;
    return tern_main(argc, argv, start);
}
