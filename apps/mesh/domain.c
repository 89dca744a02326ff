#include "domain.h"

#include "common/memory.h"
#include "common/result.h"

#include <math.h>
#include <stdlib.h>

/* The sum of the weights of each vertex's edges. */
static double *strengths(const struct graph *graph) {
    double *strength = app_allocate((size_t)graph->vertices, sizeof *strength);
    for (int32_t v = 0; v < graph->vertices; v++)
        for (int32_t a = graph->first[v]; a < graph->first[v + 1]; a++)
            strength[v] += graph->arcs[a].weight;
    return strength;
}

static double substeps_per_weight(const struct graph *graph) {
    double heaviest = MAX_SUBSTEPS;
    for (int32_t v = 0; v < graph->vertices; v++)
        heaviest = fmax(heaviest, (double)graph->weight[v]);
    return MAX_SUBSTEPS / heaviest;
}

struct domain domain_of_graph(const struct graph *graph) {
    struct domain domain = {.vertex_count = (size_t)graph->vertices,
                            .link_count = (size_t)graph->first[graph->vertices],
                            .value_count = (size_t)graph->vertices};
    domain.vertices = app_allocate(domain.vertex_count, sizeof *domain.vertices);
    domain.links = app_allocate(domain.link_count, sizeof *domain.links);
    double *strength = strengths(graph);
    const double scale = substeps_per_weight(graph);
    for (int32_t v = 0; v < graph->vertices; v++) {
        domain.vertices[v] =
            (struct vertex){.id = v,
                            .degree = graph->first[v + 1] - graph->first[v],
                            .substeps = (int32_t)fmax(1, round((double)graph->weight[v] * scale))};
        /* The same both ways, and less than 1 in all for any vertex, which makes a step stable. */
        for (int32_t a = graph->first[v]; a < graph->first[v + 1]; a++) {
            const struct arc arc = graph->arcs[a];
            domain.links[a].conductance = arc.weight / (1 + fmax(strength[v], strength[arc.to]));
            domain.links[a].to = arc.to;
        }
    }
    free(strength);
    return domain;
}

/* Noise from 1 to 2: every edge carries something from the first step on. */
void domain_begin(struct domain *domain) {
    domain->values = app_allocate(domain->value_count, sizeof *domain->values);
    for (size_t v = 0; v < domain->vertex_count; v++)
        domain->values[v] = 1 + 0x1p-64 * (double)app_hash((uint64_t)domain->vertices[v].id, "", 0);
}

/* The neighbours keep their values while the vertex takes its substeps. */
static double relax(double value, const struct vertex *vertex, const struct link *links,
                    const double *values) {
    const double substep = 1.0 / vertex->substeps;
    for (int32_t s = 0; s < vertex->substeps; s++) {
        double inflow = 0;
        for (int32_t i = 0; i < vertex->degree; i++)
            inflow += links[i].conductance * (values[links[i].to] - value);
        value += substep * inflow;
    }
    return value;
}

void domain_step(struct domain *domain) {
    double *next = app_allocate(domain->value_count, sizeof *next);
    const struct link *links = domain->links;
    for (size_t v = 0; v < domain->vertex_count; v++) {
        next[v] = relax(domain->values[v], &domain->vertices[v], links, domain->values);
        links += domain->vertices[v].degree;
    }
    free(domain->values);
    domain->values = next;
}

void domain_free(struct domain *domain) {
    free(domain->vertices);
    free(domain->links);
    free(domain->values);
    *domain = (struct domain){};
}
