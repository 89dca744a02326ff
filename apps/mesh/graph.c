#include "graph.h"

#include <stdlib.h>

enum { NEIGHBOURS = 6, CORNER_WEIGHT = 8 };

bool graph_generate(struct graph *graph, int32_t side) {
    static const int32_t offsets[NEIGHBOURS][2] = {{-1, -1}, {-1, 0}, {0, -1},
                                                   {0, 1},   {1, 0},  {1, 1}};
    const size_t vertices = (size_t)side * (size_t)side;
    *graph = (struct graph){.vertices = side * side,
                            .first = calloc(vertices + 1, sizeof *graph->first),
                            .weight = calloc(vertices, sizeof *graph->weight),
                            .arcs = calloc(vertices * NEIGHBOURS, sizeof *graph->arcs)};
    if (!graph->first || !graph->weight || !graph->arcs) {
        graph_free(graph);
        return false;
    }
    int32_t arcs = 0;
    for (int32_t v = 0; v < graph->vertices; v++) {
        for (int i = 0; i < NEIGHBOURS; i++) {
            const int32_t row = v / side + offsets[i][0];
            const int32_t column = v % side + offsets[i][1];
            if (row >= 0 && row < side && column >= 0 && column < side)
                graph->arcs[arcs++] = (struct arc){.to = row * side + column, .weight = 1};
        }
        graph->first[v + 1] = arcs;
        graph->weight[v] = v / side + v % side < side / 2 ? CORNER_WEIGHT : 1;
    }
    return true;
}

void graph_free(struct graph *graph) {
    free(graph->first);
    free(graph->weight);
    free(graph->arcs);
    *graph = (struct graph){};
}
