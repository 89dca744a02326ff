/* graph on the objects that apps/mesh makes, beside a plain k-way partition by METIS. */
#include "plan.h"

#include "lb/random.h"
#include "mesh/cut.h"

#include <math.h>
#include <metis.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static constexpr double BALANCED = 1.03;
static constexpr double TRAFFIC = 1.1;
static constexpr double MOVED = 0.5;
enum { SEEDS = 100, CHANGES = 4 };

/* A part's load is its work on links, and a halo has a double for each ghost. */
static void add_part(lb_case *c, const struct cut *cut, int32_t part) {
    struct piece piece = cut_piece(cut, part);
    tern_lb_object *object = &c->objects[part];
    for (size_t v = 0; v < piece.domain.vertex_count; v++)
        object->load += 1e-9 * piece.domain.vertices[v].degree * piece.domain.vertices[v].substeps;
    object->bytes = piece.domain.vertex_count * sizeof(struct vertex) +
                    piece.domain.link_count * sizeof(struct link) +
                    piece.domain.value_count * sizeof(double);
    object->rank = (int32_t)((size_t)part * c->problem.rank_count / c->problem.object_count);
    for (size_t i = 0; i < piece.export_count; i++) {
        if (i == 0 || piece.exports[i].part != piece.exports[i - 1].part)
            lb_case_add_edge(c, (tern_lb_edge){(size_t)part, (size_t)piece.exports[i].part, 0, 1});
        c->edges[c->problem.edge_count - 1].bytes += sizeof(double);
    }
    piece_free(&piece);
}

static lb_case cut_into_objects(const struct graph *graph, int32_t parts, size_t rank_count) {
    struct domain whole = domain_of_graph(graph);
    struct cut cut = cut_graph(graph, &whole, parts);
    lb_case c;
    if (!lb_case_init(&c, (size_t)parts, rank_count, whole.link_count))
        app_fail("out of memory");
    for (int32_t part = 0; part < parts; part++)
        add_part(&c, &cut, part);
    cut_free(&cut);
    domain_free(&whole);
    return c;
}

/* Minimises bytes; part p goes to rank p. */
static bool run_metis(const tern_lb_problem *problem, idx_t *options, int32_t *to) {
    idx_t count = (idx_t)problem->object_count;
    idx_t *first = app_allocate(problem->object_count + 1, sizeof *first);
    idx_t *load = app_allocate(problem->object_count, sizeof *load);
    idx_t *other = app_allocate(problem->edge_count, sizeof *other);
    idx_t *bytes = app_allocate(problem->edge_count, sizeof *bytes);
    for (size_t i = 0; i < problem->edge_count; i++) {
        const tern_lb_edge *edge = &problem->edges[i];
        first[edge->from + 1]++;
        other[i] = (idx_t)edge->to;
        for (size_t j = 0; j < problem->edge_count; j++)
            if (j == i ||
                (problem->edges[j].from == edge->to && problem->edges[j].to == edge->from))
                bytes[i] += (idx_t)problem->edges[j].bytes;
    }
    for (idx_t i = 0; i < count; i++) {
        first[i + 1] += first[i];
        load[i] = (idx_t)(problem->objects[i].load * 1e10);
    }
    idx_t constraints = 1;
    idx_t parts = (idx_t)problem->rank_count;
    idx_t cut = 0;
    const int status = METIS_PartGraphKway(&count, &constraints, first, other, load, nullptr, bytes,
                                           &parts, nullptr, nullptr, options, &cut, to);
    free(first);
    free(load);
    free(other);
    free(bytes);
    return status == METIS_OK;
}

static bool plain_metis(const tern_lb_problem *problem, int32_t *to) {
    return run_metis(problem, nullptr, to);
}

static double best_metis_balance(const tern_lb_problem *problem) {
    int32_t *to = app_allocate(problem->object_count, sizeof *to);
    idx_t options[METIS_NOPTIONS];
    METIS_SetDefaultOptions(options);
    double best = INFINITY;
    for (idx_t seed = 1; seed <= SEEDS; seed++) {
        lb_measures measures;
        options[METIS_OPTION_SEED] = seed;
        if (run_metis(problem, options, to) && lb_measure(problem, to, &measures))
            best = fmin(best, lb_over_mean(&measures, measures.max));
    }
    free(to);
    return best;
}

/* Returns the ratio of bytes moved. `to` gets the plain partition. */
static double compare(const lb_case *c, const char *name, const char *source, int32_t *to) {
    const lb_trial ours = best_trial(&c->problem, lb_graph, 1, nullptr);
    const lb_trial plain = best_trial(&c->problem, plain_metis, 1, to);
    report(words("%s-balance", name), imbalance(&ours), "max/mean", BALANCED,
           words("%s; plain METIS reaches %.3f", source, imbalance(&plain)));
    report(words("%s-traffic", name), ours.after.off_rank / plain.after.off_rank, "ratio", TRAFFIC,
           words("off-rank bytes over plain METIS's; planned in %.1f ms", 1e3 * ours.seconds));
    if (imbalance(&plain) > BALANCED)
        report(words("%s-metis-best-balance", name), best_metis_balance(&c->problem), "max/mean",
               NAN,
               words("the best of %d seeds, since the partition compared with is out of balance",
                     SEEDS));
    return ours.after.moved == 0 ? 0
                                 : (double)ours.after.moved_bytes / (double)plain.after.moved_bytes;
}

/* The change starts from plain METIS's own partition, which is what suits it best. */
static void change(lb_case *c, const int32_t *partition, uint64_t random) {
    const size_t parts = c->problem.object_count;
    for (size_t i = 0; i < parts; i++) {
        c->objects[i].rank = partition[i];
        c->objects[i].load *= lb_random_between(&random, 0.95, 1.05) * (i < parts / 8 ? 1.15 : 1);
    }
}

static void run_size(const struct graph *graph, const char *source, int32_t parts, size_t ranks) {
    lb_case c = cut_into_objects(graph, parts, ranks);
    int32_t *to = app_allocate((size_t)parts, sizeof *to);
    char name[64];
    snprintf(name, sizeof name, "graph-%d-on-%zu", parts, ranks);
    compare(&c, name, source, to);

    change(&c, to, 1);
    snprintf(name, sizeof name, "graph-%d-on-%zu-changed", parts, ranks);
    const double moved = compare(&c, name, source, to);
    report(
        words("%s-moved", name), moved, "ratio", MOVED,
        "bytes moved over unmapped METIS's, after 5% noise and 15% more on an eighth of the mesh");
    free(to);
    lb_case_free(&c);
}

struct sweep {
    int cases, fair; /* fair: plain METIS is balanced itself */
    int traffic_missed, moved_missed;
    double balance, traffic, fair_traffic; /* the worst, the sum, and the worst of the fair */
};

static void add_case(struct sweep *sweep, const lb_case *c, bool changed, int32_t *to) {
    const lb_trial ours = best_trial(&c->problem, lb_graph, 1, nullptr);
    const lb_trial plain = best_trial(&c->problem, plain_metis, 1, to);
    const double traffic = ours.after.off_rank / plain.after.off_rank;
    const bool fair = imbalance(&plain) <= BALANCED;
    sweep->cases++;
    sweep->fair += fair;
    sweep->traffic_missed += traffic > TRAFFIC;
    sweep->moved_missed +=
        changed && (double)ours.after.moved_bytes > MOVED * (double)plain.after.moved_bytes;
    sweep->balance = fmax(sweep->balance, imbalance(&ours));
    sweep->traffic += traffic;
    sweep->fair_traffic = fmax(sweep->fair_traffic, fair ? traffic : 0);
}

static void sweep_size(struct sweep *sweep, const struct graph *graph, int32_t parts,
                       size_t ranks) {
    lb_case c = cut_into_objects(graph, parts, ranks);
    int32_t *to = app_allocate((size_t)parts, sizeof *to);
    tern_lb_object *unchanged = app_allocate((size_t)parts, sizeof *unchanged);
    memcpy(unchanged, c.objects, (size_t)parts * sizeof *unchanged);
    add_case(sweep, &c, false, to);
    for (uint64_t seed = 1; seed <= CHANGES; seed++) {
        memcpy(c.objects, unchanged, (size_t)parts * sizeof *unchanged);
        change(&c, to, seed);
        add_case(sweep, &c, true, nullptr);
    }
    free(unchanged);
    free(to);
    lb_case_free(&c);
}

/* Many of these have only 16 objects a rank, where 3% is half an object. */
static void run_sweep(const struct graph *graph) {
    static const struct {
        int32_t parts;
        size_t ranks;
    } sizes[] = {{32, 2},  {64, 2},  {48, 3},   {64, 4},   {128, 4},  {100, 5},  {96, 6},
                 {128, 8}, {256, 8}, {200, 12}, {256, 16}, {512, 16}, {1024, 32}};
    const size_t count = sizeof sizes / sizeof *sizes;
    struct sweep sweep = {};
    for (size_t i = 0; i < count; i++)
        sweep_size(&sweep, graph, sizes[i].parts, sizes[i].ranks);
    report("graph-sweep-balance", sweep.balance, "max/mean", BALANCED,
           words("the worst of %d cases, on 2 to 32 ranks", sweep.cases));
    report("graph-sweep-traffic", sweep.fair_traffic, "ratio", TRAFFIC,
           words("the worst of the %d where plain METIS is within 3%% too", sweep.fair));
    report(
        "graph-sweep-mean-traffic", sweep.traffic / sweep.cases, "ratio", NAN,
        words("of all %d, of which %d are above %g", sweep.cases, sweep.traffic_missed, TRAFFIC));
    report("graph-sweep-moved-too-much", sweep.moved_missed, "cases", NAN,
           words("of %zu changes, those that move over half of what unmapped METIS does",
                 count * CHANGES));
}

void bench_mesh(const settings *s) {
    struct graph graph;
    char error[GRAPH_ERROR_SIZE] = "out of memory";
    if (s->data ? !graph_read(&graph, words("%s/graphs/4elt.graph", s->data), error)
                : !graph_generate(&graph, 128))
        app_fail("%s", error);
    const char *source = s->data ? "4elt" : "generated mesh";
    run_size(&graph, source, 256, 8);
    if (!s->quick) {
        run_size(&graph, source, 64, 4);
        run_size(&graph, source, 1024, 32);
        run_sweep(&graph);
    }
    graph_free(&graph);
}
