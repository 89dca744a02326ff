/* Cutting a graph into parts. Nothing here calls Tern. */
#ifndef MESH_CUT_H
#define MESH_CUT_H

#include "domain.h"

/* A vertex, and a part that holds it or needs it. */
struct place {
    int32_t part, vertex;
};

struct cut {
    const struct graph *graph;
    const struct domain *whole;
    int32_t *owner;        /* each vertex's part */
    struct place *members; /* every vertex, ordered by part and then by vertex */
    int32_t *position;     /* of each vertex in its part */
    size_t *first;         /* each part's first member, and the end of the last */
};

/* A part's ghosts are ordered by their owner and then by vertex. Its exports, which name vertices
 * by their position in it, are ordered likewise by the part that needs them. So the halos that a
 * part gets, laid end to end in the order of their senders, are its ghosts. */
struct piece {
    struct domain domain; /* without values */
    struct place *exports;
    size_t export_count;
};

/* Parts get about as many vertices each, whatever those weigh. Some may get none. */
struct cut cut_graph(const struct graph *graph, const struct domain *whole, int32_t parts);
void cut_free(struct cut *cut);

struct piece cut_piece(const struct cut *cut, int32_t part);
void piece_free(struct piece *piece);

#endif
