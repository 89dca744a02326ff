/* N queens: a tree search with no iterations. The top of the tree is tasks, which idle ranks steal.
 * Each leaf task searches the rest by itself and tells the tally on its rank. Nobody counts tasks:
 * the search is over when the job goes quiet, and the tallies then add up what they heard. */
#include "board.h"
#include "common/app.h"

#include <inttypes.h>
#include <stdio.h>

/* A task of this many rows takes some 100 microseconds: long beside a steal, short beside a run. */
static constexpr int SERIAL_ROWS = 11;
static constexpr int LEAST_CUTOFF = 3;
static constexpr int PROGRESS_UNITS = 1000;

struct settings {
    int32_t n, cutoff;
    tern_collection tallies;
    tern_ref monitor;
};
TERN_CONFIG(settings, struct settings);

/* `share` is a part of the whole tree, for the progress line. Siblings split theirs evenly. */
struct subtree {
    struct board board;
    double share;
};

struct outcome {
    struct finds finds;
    double share;
};

struct tally {
    struct finds finds;
    double untold_share;
};

struct monitor {
    double began, share;
};

enum { SOLUTIONS, CHECKSUM, TOTALS };

#define TALLY_ENTRIES(X)                  \
    X(SIGNAL, tally_begin)                \
    X(MESSAGE, tally_add, struct outcome) \
    X(SIGNAL, tally_report)
TERN_OBJECT(tally, TALLY_ENTRIES);

#define MONITOR_ENTRIES(X)               \
    X(SIGNAL, monitor_begin)             \
    X(MESSAGE, monitor_progress, double) \
    X(ARRAY, monitor_finish, uint64_t)
TERN_OBJECT(monitor, MONITOR_ENTRIES);

TERN_TASK(search, struct subtree);

static void search(const struct subtree *tree) {
    struct board next[MAX_QUEENS];
    const int children = tree->board.rows < settings->cutoff ? board_extend(&tree->board, next) : 0;
    for (int i = 0; i < children; i++)
        tern_spawn(search, &(struct subtree){next[i], tree->share / children});
    if (children == 0)
        tern_send(tally_add, tern_here(settings->tallies),
                  &(struct outcome){board_solve(tree->board), tree->share});
}

static void tally_serialise(struct tally *t, tern_archive *archive) {
    tern_value(archive, t);
}

/* An object starts zeroed, which is all that a tally needs. */
static void tally_begin(struct tally *) {}

static void tally_add(struct tally *t, const struct outcome *outcome) {
    t->finds.solutions += outcome->finds.solutions;
    t->finds.checksum += outcome->finds.checksum;
    t->untold_share += outcome->share;
    if (t->untold_share * PROGRESS_UNITS * tern_ranks() >= 1) {
        tern_send(monitor_progress, settings->monitor, &t->untold_share);
        t->untold_share = 0;
    }
}

static void tally_report(struct tally *t) {
    const uint64_t totals[TOTALS] = {[SOLUTIONS] = t->finds.solutions,
                                     [CHECKSUM] = t->finds.checksum};
    tern_reduce_array(monitor_finish, settings->monitor, TERN_SUM, totals, TOTALS);
}

static void monitor_serialise(struct monitor *m, tern_archive *archive) {
    tern_value(archive, m);
}

static void monitor_begin(struct monitor *m) {
    m->began = tern_time();
    tern_spawn(search, &(struct subtree){.board = {.n = (uint8_t)settings->n}, .share = 1});
    tern_when_quiet(tern_callback_to(tally_report, tern_all(settings->tallies)));
}

static void monitor_progress(struct monitor *m, const double *share) {
    m->share += *share;
    app_progress("part", (int64_t)(m->share * PROGRESS_UNITS), PROGRESS_UNITS);
}

static void monitor_finish(struct monitor *m, const uint64_t *totals, size_t) {
    app_progress("part", PROGRESS_UNITS, PROGRESS_UNITS);
    printf("solutions: %" PRIu64 "\n", totals[SOLUTIONS]);
    app_finish(totals[SOLUTIONS] == board_known_count(settings->n), totals[CHECKSUM],
               tern_time() - m->began);
}

static void start(int argc, char **argv) {
    int64_t n = 0;
    int64_t cutoff = -1;
    const app_option options[] = {
        {"n", "N", "queens, and squares along a side", "15", .integer = &n, .min = 1,
         .max = MAX_QUEENS},
        {"cutoff", "ROWS", "rows searched by tasks; by default N - 11, and at least 3",
         .integer = &cutoff, .min = 0, .max = MAX_QUEENS},
    };
    if (!app_parse(argc, argv, "Counts the ways to place N queens so that none attacks another.",
                   options))
        return;
    if (cutoff > n)
        tern_fail("--cutoff %" PRId64 " is more than the board's %" PRId64 " rows", cutoff, n);
    if (cutoff < 0)
        cutoff = n - SERIAL_ROWS > LEAST_CUTOFF ? n - SERIAL_ROWS : LEAST_CUTOFF;

    const tern_collection tallies = tern_create_signal(tally_begin, tern_each_rank());
    const tern_collection monitors = tern_create_signal(monitor_begin, tern_grid(1));
    tern_configure(settings,
                   &(struct settings){(int32_t)n, (int32_t)cutoff, tallies, tern_at(monitors, 0)});
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
