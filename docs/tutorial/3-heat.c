/* Heat spreads round a ring of blocks of very different sizes, until it hardly changes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tern.h>

enum { BLOCKS = 16 };
enum side { LEFT, RIGHT };

struct block {
    int step;
    size_t cells;
    double *heat;
};

struct edge {
    enum side side; /* of the receiver */
    double heat;
};

#define BLOCK_ENTRIES(X)                \
    X(SIGNAL, block_init)               \
    X(SIGNAL, block_exchange)           \
    X(GATHER, block_relax, struct edge) \
    X(MESSAGE, block_decide, double)    \
    X(MESSAGE, block_report, double)
TERN_OBJECT(block, BLOCK_ENTRIES);

static void block_serialise(struct block *b, tern_archive *archive) {
    tern_value(archive, &b->step);
    tern_value(archive, &b->cells);
    tern_array(archive, &b->heat, b->cells);
}

static void block_init(struct block *b) {
    b->cells = tern_index(0) < BLOCKS / 4 ? 40000 : 1000;
    b->heat = calloc(b->cells, sizeof *b->heat);
    if (!b->heat)
        tern_fail("out of memory");
    b->heat[0] = 1;
    block_exchange(b);
}

static void block_exchange(struct block *b) {
    const struct edge first = {RIGHT, b->heat[0]};
    const struct edge last = {LEFT, b->heat[b->cells - 1]};
    tern_send_tagged(block_relax, tern_near(-1), b->step, &first);
    tern_send_tagged(block_relax, tern_near(+1), b->step, &last);
    tern_expect(block_relax, b->step, 2);
}

/* Gives the largest change. */
static double sweep(struct block *b, double left, double beyond_right) {
    double change = 0;
    for (size_t i = 0; i < b->cells; i++) {
        const double right = i + 1 < b->cells ? b->heat[i + 1] : beyond_right;
        const double flow = (left - 2 * b->heat[i] + right) / 4;
        left = b->heat[i];
        b->heat[i] += flow;
        if (change < fabs(flow))
            change = fabs(flow);
    }
    return change;
}

static void block_relax(struct block *b, const struct edge *const edges[], size_t n) {
    double beyond[2] = {0, 0};
    for (size_t i = 0; i < n; i++)
        beyond[edges[i]->side] = edges[i]->heat;
    const double change = sweep(b, beyond[LEFT], beyond[RIGHT]);
    b->step++;
    tern_allreduce(block_decide, TERN_MAX, &change);
}

static void block_decide(struct block *b, const double *change) {
    if (*change > 1e-4)
        tern_step(block_exchange);
    else
        tern_reduce(block_report, tern_at(tern_own_collection(), 0), TERN_SUM, &b->heat[0]);
}

static void block_report(struct block *b, const double *sum) {
    printf("after %d steps the hot spots hold %.9f\n", b->step, *sum);
}

static void start(int argc, char **argv) {
    (void)argc, (void)argv;
    tern_create_signal(block_init, tern_grid(BLOCKS));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
