/* report-generate RANKS FILE
 *
 * Writes the report of a made-up job of ten minutes, through the code that real jobs use. Its load
 * drifts and is balanced, one rank lags, a chip runs hot, and the job fails once and then shrinks.
 */
#include "runtime/base/random.h"
#include "runtime/report/destination.h"
#include "runtime/report/history.h"
#include "subject.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static constexpr int SECONDS = 600;
static constexpr int STRIDE = 4;
static constexpr int BALANCE_EVERY = 80;
static constexpr int FAILS_AT = 300;
static constexpr int SHRINKS_AT = 480;
static constexpr int ROWS = 6;

static const char *const ENTRIES[] = {"block_sweep", "block_exchange", ODD_NAME};

static void add_sample(struct history *history, const int *processes, int rank, int ranks,
                       int second) {
    struct sample *sample = calloc(1, sample_size(ROWS));
    if (!sample)
        exit(EXIT_FAILURE);
    const double drift = (double)(second % BALANCE_EVERY) / BALANCE_EVERY;
    const double hill = exp(-pow(4.0 * rank / ranks - 1 - 2.0 * second / SECONDS, 2));
    const double noise =
        (double)(scramble((uint64_t)rank * SECONDS + (uint64_t)second) % 100) / 2000;
    const double busy = rank == ranks / 3 ? 0.2 : 0.92 - 0.5 * drift * (1 - hill) + noise;
    *sample = (struct sample){.from = second,
                              .to = second + STRIDE,
                              .runtime = 0.01 * STRIDE,
                              .step_seconds = 0.1 * busy,
                              .heaviest_seconds = 0.004,
                              .celsius = 45 + (rank ? 20 : 30) * busy * (1 - exp(-second / 40.0)),
                              .hertz = 3e9 - 5e8 * busy,
                              .watts = 5 + 15 * busy,
                              .joules = (5 + 15 * busy) * STRIDE,
                              .objects = 32,
                              .step = 10 * (uint64_t)second,
                              .process = rank,
                              .ranks = ranks,
                              .simulated = true,
                              .heaviest = "block[3,4]",
                              .row_count = ROWS};
    (void)snprintf(sample->host, sizeof sample->host, "node%03d", rank / 40);
    const struct row rows[ROWS] = {
        {ROW_ENTRY, 0, {0.85 * busy * STRIDE, 1280, 0, 0}, ""},
        {ROW_ENTRY, 1, {0.1 * busy * STRIDE, 1280, 5120, 5120 << 13}, ""},
        {ROW_ENTRY, 2, {0.05 * busy * STRIDE, 40, 0, 0}, ""},
        {ROW_TRAFFIC, rank, {0, 0, 4096, 4096 << 13}, ""},
        {ROW_TRAFFIC, (rank + 1) % ranks, {0, 0, 1000, 1000 << 13}, ""},
        {ROW_TRAFFIC, (rank + ranks / 4) % ranks, {0, 0, 24, 24 << 13}, ""}};
    memcpy(sample->rows, rows, sizeof rows);
    history_add_sample(history, sample, (struct legend){ENTRIES, processes});
    free(sample);
}

static void add_event(struct history *history, const char *kind, int second, double seconds,
                      const char *reason) {
    json_t *event = json_pack("{ss sf sf ss}", "event", kind, "time", (double)second, "seconds",
                              seconds, "reason", reason);
    history_add_event(history, event, second);
    json_decref(event);
}

static void add_events(struct history *history, int second) {
    if (second && second % BALANCE_EVERY == 0)
        add_event(history, "balance", second, 0.8, "imbalance had lost a step's cost");
    if (second % 32 == 0)
        add_event(history, "checkpoint", second, 0.05, "the interval had passed");
    if (second == FAILS_AT + STRIDE) {
        history_resume(history, second, FAILS_AT - FAILS_AT % 32);
        add_event(history, "failure", second, STRIDE, ODD_NAME);
    }
    if (second == SHRINKS_AT) {
        history_resume(history, second, second);
        add_event(history, "resize", second, 0.3, "it was asked for");
    }
}

int main(int argc, char **argv) {
    const int all = argc == 3 ? (int)strtol(argv[1], nullptr, 10) : 0;
    int *processes = all > 0 ? calloc((size_t)all, sizeof *processes) : nullptr;
    if (!processes)
        return EXIT_FAILURE;
    for (int rank = 0; rank < all; rank++)
        processes[rank] = rank;
    struct history *history = history_open(nullptr, nullptr);
    history_set(history, json_pack("{ss ss ss si}", "program", "generated", "job", "made-up",
                                   "state", "ended", "status", 0));
    for (int second = 0; second < SECONDS; second += STRIDE) {
        const int ranks = second == FAILS_AT ? 0 : second < SHRINKS_AT ? all : all - all / 4;
        add_events(history, second);
        for (int rank = 0; rank < ranks; rank++)
            add_sample(history, processes, rank, ranks, second);
        if (ranks)
            history_add_imbalance(history, second, second + STRIDE,
                                  1.03 + 0.4 * (second % BALANCE_EVERY) / BALANCE_EVERY);
    }
    json_t *whole = history_whole(history);
    const int error = destination_replace(argv[2], whole);
    json_decref(whole);
    history_close(history);
    free(processes);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
