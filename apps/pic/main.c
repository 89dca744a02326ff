/* Particle-in-cell, after the PIC kernel of the Parallel Research Kernels. Each tile of the grid is
 * an object, which moves its particles and hands those that leave to its eight neighbours. Nothing
 * here balances the load: Tern measures the tiles and moves them. */
#include "common/series.h"
#include "physics.h"

#include <inttypes.h>
#include <stdio.h>

TERN_CONFIG(settings, struct problem);

struct tile {
    struct region region;
    struct particles particles;
    struct census born;
    int64_t step; /* how many are done, the warm-up included */
    double began, ended;
};

/* What the tiles add up at the end. */
enum { BORN, BORN_IDS, ALIVE, ALIVE_IDS, ON_COURSE, CHECKSUM, TOTALS };

#define TILE_ENTRIES(X)                             \
    X(SIGNAL, tile_create)                          \
    X(SIGNAL, tile_push)                            \
    X(GATHER_ARRAYS, tile_receive, struct particle) \
    X(MESSAGE, tile_warmed_up, double)              \
    X(MESSAGE, tile_verify, double)                 \
    X(ARRAY, tile_report, uint64_t)                 \
    X(DESTROY, tile_destroy)
TERN_OBJECT(tile, TILE_ENTRIES);

static void tile_serialise(struct tile *tile, tern_archive *archive) {
    tern_value(archive, &tile->region);
    particles_serialise(&tile->particles, archive);
    tern_value(archive, &tile->born);
    tern_value(archive, &tile->step);
    tern_value(archive, &tile->began);
    tern_value(archive, &tile->ended);
}

/* Tern frees only what tern_array and tern_vector name; the batches are the tile's own affair. */
static void tile_destroy(struct tile *tile) {
    particles_free(&tile->particles);
}

static void tile_create(struct tile *tile) {
    tile->region.x = app_share(settings->side, settings->tiles[0], tern_index(0));
    tile->region.y = app_share(settings->side, settings->tiles[1], tern_index(1));
    physics_seed(settings, tile->region, &tile->particles);
    tile->born = physics_census(settings, tile->region, &tile->particles, 0);
    tern_signal(tile_push, tern_self());
}

static void tile_push(struct tile *tile) {
    /* Empty between handlers, so one set serves all the tiles of a rank and never migrates. */
    static struct outbox outboxes[3][3];
    physics_step(settings, tile->region, &tile->particles, outboxes);

    /* Empty messages go too, so that each tile knows when it has everything. With one or two tiles
     * along an axis, several of the eight have the same target. */
    for (int dx = -1; dx <= 1; dx++)
        for (int dy = -1; dy <= 1; dy++) {
            struct outbox *outbox = &outboxes[1 + dx][1 + dy];
            if (dx != 0 || dy != 0)
                tern_send_tagged_array(tile_receive, tern_near(dx, dy), tile->step,
                                       outbox->particles, outbox->count);
            outbox->count = 0;
        }
    /* A neighbour may be a step ahead. The tag keeps its particles waiting until this tile is. */
    tern_expect(tile_receive, tile->step, 8);
}

static void tile_receive(struct tile *tile, const struct particle *const arrivals[],
                         const size_t counts[], size_t neighbours) {
    const size_t stayed = tile->particles.count;
    for (size_t i = 0; i < neighbours; i++)
        particles_add(&tile->particles, arrivals[i], counts[i]);
    if (series_is_open() && tile->step > 0)
        series_add(tile->step, (double[]){(double)tile->particles.count,
                                          (double)(tile->particles.count - stayed)});
    if (tern_index(0) == 0 && tern_index(1) == 0)
        app_progress("step", tile->step, settings->steps);
    tile->step++;

    /* The tiles wait for each other only twice: to start the clock, and to stop it. */
    if (tile->step == 1)
        tern_allreduce(tile_warmed_up, TERN_MAX, &(double){tern_time()});
    else if (tile->step <= settings->steps)
        tern_step(tile_push);
    else
        tern_allreduce(tile_verify, TERN_MAX, &(double){tern_time()});
}

static void tile_warmed_up(struct tile *tile, const double *time) {
    tile->began = *time;
    tern_step(tile_push);
}

static void tile_verify(struct tile *tile, const double *time) {
    tern_measure(false);
    tile->ended = *time;
    const struct census now = physics_census(settings, tile->region, &tile->particles, tile->step);
    const uint64_t totals[TOTALS] = {
        [BORN] = tile->born.count, [BORN_IDS] = tile->born.ids, [ALIVE] = now.count,
        [ALIVE_IDS] = now.ids,     [ON_COURSE] = now.on_course, [CHECKSUM] = now.checksum,
    };
    tern_reduce_array(tile_report, tern_at(tern_own_collection(), 0, 0), TERN_SUM, &totals[0],
                      TOTALS);
}

static void tile_report(struct tile *tile, const uint64_t *totals, size_t) {
    const double seconds = tile->ended - tile->began;
    printf("particles: %" PRIu64 "\n", totals[BORN]);
    printf("rate: %.1f million moves/s\n",
           1e-6 * (double)totals[BORN] * (double)settings->steps / seconds);
    series_finish(totals[ALIVE] == totals[BORN] && totals[ON_COURSE] == totals[BORN] &&
                      totals[ALIVE_IDS] == totals[BORN_IDS],
                  totals[CHECKSUM], seconds);
}

static void start(int argc, char **argv) {
    struct problem problem;
    const char *series = nullptr;
    if (!problem_parse(argc, argv, &problem, &series))
        return;
    series_open(series, "particles,crossings", problem.steps);
    tern_configure(settings, &problem);
    tern_create_signal(tile_create, tern_grid(problem.tiles[0], problem.tiles[1]));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
