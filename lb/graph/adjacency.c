#include "lb/graph/graph.h"

/* Even an empty message has a header. */
static double weight_of(const tern_lb_edge *edge) {
    return edge->from == edge->to ? 0 : edge->bytes + 16 * edge->messages;
}

static void fill(lb_adjacency *graph, const tern_lb_problem *problem) {
    double total = 0;
    for (size_t i = 0; i < problem->edge_count; i++) {
        const tern_lb_edge *edge = &problem->edges[i];
        if (weight_of(edge) > 0) {
            total += weight_of(edge);
            graph->first[edge->from]++;
            graph->first[edge->to]++;
        }
    }
    for (size_t i = 0; i < problem->object_count; i++)
        graph->first[i + 1] += graph->first[i];
    for (size_t i = 0; i < problem->edge_count; i++) {
        const tern_lb_edge *edge = &problem->edges[i];
        if (weight_of(edge) > 0) {
            const float weight = (float)(weight_of(edge) / total * (double)problem->object_count);
            graph->links[--graph->first[edge->from]] = (lb_link){(uint32_t)edge->to, weight};
            graph->links[--graph->first[edge->to]] = (lb_link){(uint32_t)edge->from, weight};
        }
    }
}

/* `seen[other]` is one past the position of the latest link to it. */
static void merge_repeats(lb_adjacency *graph, size_t object_count, size_t *seen) {
    size_t kept = 0;
    for (size_t i = 0; i < object_count; i++) {
        const size_t begin = graph->first[i];
        graph->first[i] = kept;
        for (size_t at = begin; at < graph->first[i + 1]; at++) {
            const lb_link link = graph->links[at];
            if (seen[link.other] > graph->first[i]) {
                graph->links[seen[link.other] - 1].weight += link.weight;
            } else {
                graph->links[kept++] = link;
                seen[link.other] = kept;
            }
        }
    }
    graph->first[object_count] = graph->link_count = kept;
}

bool lb_adjacency_init(lb_adjacency *graph, const tern_lb_problem *problem) {
    *graph = (lb_adjacency){lb_zeroed_array(problem->object_count + 1, sizeof *graph->first),
                            lb_zeroed_array(2 * problem->edge_count, sizeof *graph->links), 0};
    size_t *seen = lb_zeroed_array(problem->object_count, sizeof *seen);
    const bool ok = graph->first && graph->links && seen;
    if (ok) {
        fill(graph, problem);
        merge_repeats(graph, problem->object_count, seen);
    }
    free(seen);
    return ok;
}

void lb_adjacency_free(lb_adjacency *graph) {
    free(graph->first);
    free(graph->links);
}

double lb_traffic(const lb_placement *placement, const lb_adjacency *graph) {
    const int32_t *to = placement->to;
    double sum = 0;
    for (size_t i = 0; i < placement->problem->object_count; i++)
        for (size_t at = graph->first[i]; at < graph->first[i + 1]; at++)
            sum += graph->links[at].weight *
                   lb_distance(placement->problem, to[i], to[graph->links[at].other]);
    return sum / 2;
}
