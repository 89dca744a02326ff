#include "cut.h"

#include "common/fail.h"
#include "common/memory.h"

#include <metis.h>
#include <signal.h>
#include <stdlib.h>

static_assert(sizeof(idx_t) == sizeof(int32_t), "mesh needs a METIS with 32-bit indices");

/* With fewer vertices a part, METIS leaves parts empty and complains on standard output. */
enum { LEAST_FOR_METIS = 8 };

static void assign_by_metis(const struct graph *graph, int32_t parts, int32_t *owner) {
    idx_t vertices = graph->vertices;
    idx_t *neighbours = app_allocate((size_t)graph->first[vertices], sizeof *neighbours);
    for (int32_t a = 0; a < graph->first[vertices]; a++)
        neighbours[a] = graph->arcs[a].to;
    idx_t constraints = 1;
    idx_t edges_cut = 0;
    int status = METIS_ERROR;
    /* METIS catches SIGTERM, and reports it as this error. The signal is the launcher's. */
    for (int tries = 0; tries < 2 && status == METIS_ERROR; tries++) {
        if (tries)
            raise(SIGTERM);
        status = METIS_PartGraphRecursive(&vertices, &constraints, graph->first, neighbours,
                                          nullptr, nullptr, nullptr, &parts, nullptr, nullptr,
                                          nullptr, &edges_cut, owner);
    }
    free(neighbours);
    if (status != METIS_OK)
        app_fail("METIS could not cut the graph into %d parts%s", parts,
                 status == METIS_ERROR_MEMORY ? ": out of memory" : "");
}

static int32_t *assign(const struct graph *graph, int32_t parts) {
    int32_t *owner = app_allocate((size_t)graph->vertices, sizeof *owner);
    if (parts > 1 && graph->vertices / parts >= LEAST_FOR_METIS)
        assign_by_metis(graph, parts, owner);
    else
        for (int32_t v = 0; v < graph->vertices; v++)
            owner[v] = (int32_t)((int64_t)v * parts / graph->vertices);
    return owner;
}

static int by_place(const void *left, const void *right) {
    const struct place *a = left;
    const struct place *b = right;
    return a->part != b->part ? a->part - b->part : a->vertex - b->vertex;
}

/* Sorts, drops repeats, and returns how many are left. */
static size_t sort_places(struct place *places, size_t count) {
    qsort(places, count, sizeof *places, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || by_place(&places[kept - 1], &places[i]) != 0)
            places[kept++] = places[i];
    return kept;
}

struct cut cut_graph(const struct graph *graph, const struct domain *whole, int32_t parts) {
    const size_t vertices = whole->vertex_count;
    const struct cut cut = {.graph = graph,
                            .whole = whole,
                            .owner = assign(graph, parts),
                            .members = app_allocate(vertices, sizeof *cut.members),
                            .position = app_allocate(vertices, sizeof *cut.position),
                            .first = app_allocate((size_t)parts + 1, sizeof *cut.first)};
    for (int32_t v = 0; v < graph->vertices; v++) {
        cut.members[v] = (struct place){cut.owner[v], v};
        cut.position[v] = (int32_t)cut.first[cut.owner[v] + 1]++;
    }
    sort_places(cut.members, vertices);
    for (int32_t part = 0; part < parts; part++)
        cut.first[part + 1] += cut.first[part];
    return cut;
}

void cut_free(struct cut *cut) {
    free(cut->owner);
    free(cut->members);
    free(cut->position);
    free(cut->first);
}

/* The part's vertices, with links that still name vertices of the whole graph. */
static struct domain copy_members(const struct cut *cut, int32_t part) {
    const struct place *members = cut->members + cut->first[part];
    struct domain domain = {.vertex_count = cut->first[part + 1] - cut->first[part]};
    domain.vertices = app_allocate(domain.vertex_count, sizeof *domain.vertices);
    for (size_t v = 0; v < domain.vertex_count; v++) {
        domain.vertices[v] = cut->whole->vertices[members[v].vertex];
        domain.link_count += (size_t)domain.vertices[v].degree;
    }
    domain.links = app_allocate(domain.link_count, sizeof *domain.links);
    struct link *link = domain.links;
    for (size_t v = 0; v < domain.vertex_count; v++)
        for (int32_t i = 0; i < domain.vertices[v].degree; i++)
            *link++ = cut->whole->links[cut->graph->first[members[v].vertex] + i];
    return domain;
}

/* A link to another part makes a ghost of its far end and an export of its near end. Returns how
 * many ghosts there are. */
static size_t find_boundary(const struct cut *cut, int32_t part, struct piece *piece,
                            struct place *ghosts) {
    size_t crossings = 0;
    const struct link *link = piece->domain.links;
    for (size_t v = 0; v < piece->domain.vertex_count; v++)
        for (int32_t i = 0; i < piece->domain.vertices[v].degree; i++, link++) {
            const int32_t owner = cut->owner[link->to];
            if (owner != part) {
                ghosts[crossings] = (struct place){owner, link->to};
                piece->exports[crossings++] = (struct place){owner, (int32_t)v};
            }
        }
    piece->export_count = sort_places(piece->exports, crossings);
    return sort_places(ghosts, crossings);
}

struct piece cut_piece(const struct cut *cut, int32_t part) {
    struct piece piece = {.domain = copy_members(cut, part)};
    struct domain *domain = &piece.domain;
    piece.exports = app_allocate(domain->link_count, sizeof *piece.exports);
    struct place *ghosts = app_allocate(domain->link_count, sizeof *ghosts);
    const size_t ghost_count = find_boundary(cut, part, &piece, ghosts);
    domain->value_count = domain->vertex_count + ghost_count;

    for (size_t i = 0; i < domain->link_count; i++) {
        const struct place end = {cut->owner[domain->links[i].to], domain->links[i].to};
        const struct place *ghost = bsearch(&end, ghosts, ghost_count, sizeof end, by_place);
        domain->links[i].to = ghost ? (int32_t)domain->vertex_count + (int32_t)(ghost - ghosts)
                                    : cut->position[end.vertex];
    }
    free(ghosts);
    return piece;
}

void piece_free(struct piece *piece) {
    domain_free(&piece->domain);
    free(piece->exports);
}
