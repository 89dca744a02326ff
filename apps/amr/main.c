/* Adaptive mesh refinement: the wind carries a disc round a square, and a quadtree of blocks stays
 * fine along its rim. This file starts the run and judges it; block.c is the parallel part. */
#include "amr.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

TERN_CONFIG(settings, struct settings);

struct monitor {
    double began;
    double totals[TOTALS];
    uint64_t checksum;
    int32_t results; /* of the two, which may come in either order */
};
TERN_DEFINE(monitor, MONITOR_ENTRIES);

static void monitor_serialise(struct monitor *m, tern_archive *archive) {
    tern_value(archive, m);
}

static void monitor_begin(struct monitor *m) {
    m->began = tern_time();
    blocks_create();
}

static void monitor_progress(struct monitor *m, const int64_t *step) {
    if (m->results == 0)
        app_progress("step", *step, settings->steps);
}

static void take_result(struct monitor *m) {
    if (++m->results < 2)
        return;
    const double *total = m->totals;
    const double steps = (double)settings->steps;
    const double mass_change = fabs(total[LAST_MASS] / total[FIRST_MASS] - 1);
    /* The area between the computed rim and the exact one, over its length. */
    const double front_error =
        total[ERROR] / (2 * M_PI * settings->disc.radius) / settings->finest_cell;
    const double allowed = 0.25 + 0.025 * sqrt(steps); /* the scheme slowly squares the disc off */
    const bool conserved = mass_change < 1e-13 + 1e-15 * steps; /* rounding alone */

    app_progress("step", settings->steps, settings->steps);
    printf("blocks: %.0f\nsplits: %.0f\nmerges: %.0f\n", total[BLOCKS], total[SPLITS],
           total[MERGES]);
    printf("mass change: %.1e\nfront error: %.3f cells, of %.3f allowed\n", mass_change,
           front_error, allowed);
    series_finish(total[AREA] == 1 && conserved && front_error < allowed, m->checksum,
                  tern_time() - m->began);
}

static void monitor_totals(struct monitor *m, const double *totals, size_t count) {
    memcpy(m->totals, totals, count * sizeof *totals);
    take_result(m);
}

static void monitor_checksum(struct monitor *m, const uint64_t *checksum) {
    m->checksum = *checksum;
    take_result(m);
}

static void start(int argc, char **argv) {
    int64_t steps = 0;
    int64_t levels = 0;
    const char *series = nullptr;
    const app_option options[] = {
        {"steps", "T", "time steps; the front moves half a finest cell in each", "1000",
         .integer = &steps, .min = 0, .max = 1000000000},
        {"levels", "N", "levels of blocks; the first has 64 x 64 cells in all", "5",
         .integer = &levels, .min = 1, .max = 20},
        SERIES_OPTION(&series),
    };
    if (!app_parse(argc, argv, "Advects a front on a quadtree that refines and coarsens around it.",
                   options))
        return;

    const double cell = node_width((struct node){.level = (int32_t)levels - 1}) / CELLS;
    const struct disc disc = {.centre = {0.3, 0.3}, .radius = 0.15, .rim_width = 1.5 * cell};
    /* About five blocks lie across the rim, each with its messages and Tern's records. */
    const double blocks = 5 * 2 * M_PI * disc.radius / (CELLS * cell);
    app_require_memory(blocks * 3 * sizeof(struct patch), tern_ranks(), "lower --levels");

    series_open(series, "blocks,mass", steps);
    const tern_collection monitors = tern_create_signal(monitor_begin, tern_grid(1));
    tern_configure(settings, &(struct settings){.steps = steps,
                                                .levels = (int32_t)levels,
                                                .finest_cell = cell,
                                                .wind = {0.3 * cell, 0.4 * cell},
                                                .disc = disc,
                                                .monitor = tern_at(monitors, 0)});
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
