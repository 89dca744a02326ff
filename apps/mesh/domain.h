/* Diffusion on a graph or on a part of one. Nothing here calls Tern. */
#ifndef MESH_DOMAIN_H
#define MESH_DOMAIN_H

#include "graph.h"

#include <stddef.h>

static constexpr int MAX_SUBSTEPS = 1000;

struct vertex {
    int32_t id; /* in the whole graph */
    int32_t degree, substeps;
};

struct link {
    double conductance;
    int32_t to; /* a position in the domain's values */
};

/* Each vertex's links follow those of the one before. The values are the vertices', then those of
 * the ghosts: neighbours that belong to other parts. */
struct domain {
    size_t vertex_count, link_count, value_count;
    struct vertex *vertices;
    struct link *links;
    double *values;
};

/* The whole graph, without values. A vertex takes as many substeps as it weighs, and at least 1.
 * If the heaviest would exceed MAX_SUBSTEPS, all are scaled down. */
struct domain domain_of_graph(const struct graph *graph);

/* Allocates the values, and gives the vertices their first ones. */
void domain_begin(struct domain *domain);

/* Takes the vertices one step on, and leaves the ghosts to be filled in. A vertex adds up its links
 * in the same order in any domain, so the bits don't depend on how the graph was cut. */
void domain_step(struct domain *domain);

void domain_free(struct domain *domain);

#endif
