/* An undirected graph, from a METIS file or generated. Nothing here calls Tern. */
#ifndef MESH_GRAPH_H
#define MESH_GRAPH_H

#include <stdint.h>

enum {
    GRAPH_MAX_COUNT = 1000000000, /* of vertices, and of edges: METIS counts in 32 bits */
    GRAPH_MAX_WEIGHTS = 1000,     /* for one vertex; each weight is at most INT32_MAX */
    GRAPH_ERROR_SIZE = 4400       /* a path and a sentence */
};

/* One direction of an edge. Vertices count from 0. */
struct arc {
    int32_t to, weight;
};

/* Vertex v has the arcs first[v] to first[v + 1] - 1, ordered by neighbour. Its weight is the sum
 * of those in the file. Weights that the file leaves out are 1. */
struct graph {
    int32_t vertices;
    int32_t *first;
    int64_t *weight;
    struct arc *arcs;
};

/* On failure, leaves the graph empty and writes "PATH:LINE: cause" or "PATH: cause". */
bool graph_read(struct graph *graph, const char *path, char error[GRAPH_ERROR_SIZE]);

/* A triangulated square of side x side vertices, heavier in one corner. False without memory. */
bool graph_generate(struct graph *graph, int32_t side);

void graph_free(struct graph *graph);

#endif
