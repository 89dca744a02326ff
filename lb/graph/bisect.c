/* The one call to METIS. It is asked only for two parts, because with more it prints to standard
 * output whenever one of its own inner splits leaves a side empty. */
#include "lb/graph/graph.h"

#include <metis.h>
#include <signal.h>
#include <sys/mman.h>

/* What weights are scaled to add up to, and the most vertices or links. */
static constexpr int WEIGHT_SUM = 1 << 27;
static constexpr int LARGEST = 1 << 28;

typedef struct subgraph {
    idx_t count;
    idx_t *first, *weight, *side, *other, *link_weight;
} subgraph;

bool lb_can_bisect(const tern_lb_problem *problem, const lb_adjacency *graph) {
    return problem->object_count <= LARGEST && graph->link_count <= LARGEST;
}

static idx_t scaled(double value, double sum) {
    return 1 + (sum > 0 ? (idx_t)(value / sum * WEIGHT_SUM) : 0);
}

static void extract(subgraph *sub, const tern_lb_problem *problem, const lb_adjacency *graph,
                    const uint32_t *objects, const int32_t *local) {
    double load = 0;
    double traffic = 0;
    for (idx_t i = 0; i < sub->count; i++) {
        load += problem->objects[objects[i]].load;
        for (size_t at = graph->first[objects[i]]; at < graph->first[objects[i] + 1]; at++)
            traffic += local[graph->links[at].other] >= 0 ? graph->links[at].weight : 0;
    }
    idx_t links = 0;
    for (idx_t i = 0; i < sub->count; i++) {
        sub->first[i] = links;
        sub->weight[i] = scaled(problem->objects[objects[i]].load, load);
        for (size_t at = graph->first[objects[i]]; at < graph->first[objects[i] + 1]; at++) {
            if (local[graph->links[at].other] >= 0) {
                sub->other[links] = local[graph->links[at].other];
                sub->link_weight[links++] = scaled(graph->links[at].weight, traffic);
            }
        }
    }
    sub->first[sub->count] = links;
}

/* METIS prints when an allocation fails, so first see that far more than it needs is there. */
static bool memory_suffices(const subgraph *sub) {
    const size_t size = (1U << 20U) + 128 * ((size_t)sub->count + (size_t)sub->first[sub->count]);
    void *probe = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return probe != MAP_FAILED && munmap(probe, size) == 0;
}

/* METIS reseeds rand(), and takes over two signals, whose flags it does not put back. */
typedef struct process_state {
    struct sigaction on_abort, on_terminate;
    sigset_t mask;
    char *generator;
    int32_t metis_generator[32];
} process_state;

static void protect(process_state *saved) {
    sigset_t terminate;
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &terminate, &saved->mask);
    sigaction(SIGABRT, nullptr, &saved->on_abort);
    sigaction(SIGTERM, nullptr, &saved->on_terminate);
    saved->generator = initstate(1, (char *)saved->metis_generator, sizeof saved->metis_generator);
}

static void restore(const process_state *saved) {
    setstate(saved->generator);
    sigaction(SIGABRT, &saved->on_abort, nullptr);
    sigaction(SIGTERM, &saved->on_terminate, nullptr);
    pthread_sigmask(SIG_SETMASK, &saved->mask, nullptr);
}

static bool call_metis(subgraph *sub, double fraction) {
    idx_t options[METIS_NOPTIONS];
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = 1;
    options[METIS_OPTION_UFACTOR] = 10;
    options[METIS_OPTION_NCUTS] = sub->count < 10000 ? 3 : 1;
    const real_t share = (real_t)lb_max(0.001, lb_min(fraction, 0.999));
    real_t shares[2] = {share, 1 - share};
    idx_t constraints = 1;
    idx_t parts = 2;
    idx_t cut = 0;
    process_state saved;
    protect(&saved);
    const int status = METIS_PartGraphRecursive(&sub->count, &constraints, sub->first, sub->other,
                                                sub->weight, nullptr, sub->link_weight, &parts,
                                                shares, nullptr, options, &cut, sub->side);
    restore(&saved);
    return status == METIS_OK;
}

bool lb_bisect(const tern_lb_problem *problem, const lb_adjacency *graph, const uint32_t *objects,
               size_t count, double fraction, int32_t *local, uint8_t *side) {
    if (count == 1) {
        side[objects[0]] = fraction < 0.5;
        return true;
    }
    size_t links = 0;
    for (size_t i = 0; i < count; i++)
        links += graph->first[objects[i] + 1] - graph->first[objects[i]];
    idx_t *space = lb_zeroed_array(3 * count + 1 + 2 * links, sizeof *space);
    if (!space)
        return false;
    subgraph sub = {.count = (idx_t)count, .first = space, .weight = space + count + 1};
    sub.side = sub.weight + count;
    sub.other = sub.side + count;
    sub.link_weight = sub.other + links;

    for (size_t i = 0; i < count; i++)
        local[objects[i]] = (int32_t)i;
    extract(&sub, problem, graph, objects, local);
    const bool ok = memory_suffices(&sub) && call_metis(&sub, fraction);
    for (size_t i = 0; i < count; i++) {
        local[objects[i]] = -1;
        side[objects[i]] = (uint8_t)sub.side[i];
    }
    free(space);
    return ok;
}
