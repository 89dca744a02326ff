/* Reads the METIS graph format:
 *
 *     VERTICES EDGES [FMT [NCON]]
 *     [SIZE] [WEIGHT x NCON] NEIGHBOUR [EDGE-WEIGHT] ...      a line for each vertex, from 1 up
 *
 * FMT's three digits say whether there are sizes, vertex weights and edge weights. A comment runs
 * from % to the end of its line. Memory grows with what the file holds, not with what it claims. */
#include "graph.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 32 };

struct header {
    int64_t line, vertices, edges;
    int64_t weights; /* for each vertex */
    bool sizes, edge_weights;
};

struct reader {
    const char *path;
    char *error;
    FILE *file;
    int next; /* the byte ahead; '\n' for any kind of line end */
    int64_t line;
    struct header header;
    struct graph *graph;
    int64_t *line_of; /* each vertex's line */
    size_t vertex_room, arc_room;
    int32_t arcs;
};

/* Records the first cause only, with its line unless that is 0. Returns false. */
__attribute__((format(printf, 3, 4))) static bool refuse(struct reader *r, int64_t line,
                                                         const char *format, ...) {
    if (r->error[0])
        return false;
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (line)
        (void)snprintf(r->error, GRAPH_ERROR_SIZE, "%s:%" PRId64 ": %s", r->path, line, cause);
    else
        (void)snprintf(r->error, GRAPH_ERROR_SIZE, "%s: %s", r->path, cause);
    return false;
}

/* Words and lines */

static void advance(struct reader *r) {
    r->line += r->next == '\n';
    r->next = getc_unlocked(r->file);
    if (r->next == '\r') {
        const int after = getc_unlocked(r->file);
        if (after != '\n')
            (void)ungetc(after, r->file);
        r->next = '\n';
    }
    if (r->next == EOF && ferror(r->file))
        refuse(r, 0, "%s", strerror(errno));
}

static void skip_byte_order_mark(struct reader *r) {
    for (const char *mark = "\xEF\xBB\xBF"; *mark && r->next == (unsigned char)*mark; mark++)
        advance(r);
}

/* Skips spaces, and says whether a word follows on this line. */
static bool at_word(struct reader *r) {
    while (r->next != '\n' && isspace(r->next))
        advance(r);
    return r->next != '\n' && r->next != '%' && r->next != EOF;
}

static void skip_line(struct reader *r) {
    while (r->next != '\n' && r->next != EOF)
        advance(r);
    if (r->next == '\n')
        advance(r);
}

/* Skips comments and blank lines, and says whether a word follows in the file. */
static bool find_word(struct reader *r) {
    while (!at_word(r) && r->next != EOF)
        skip_line(r);
    return r->next != EOF;
}

/* Skips comments, and says whether another line follows. A blank one counts. */
static bool find_line(struct reader *r) {
    while (r->next != EOF) {
        if (at_word(r) || r->next != '%')
            return true;
        skip_line(r);
    }
    return false;
}

static bool read_number(struct reader *r, const char *what, int64_t least, int64_t most,
                        int64_t *number) {
    if (!at_word(r))
        return refuse(r, r->line, "%s is missing", what);
    char word[LONGEST_WORD + 1] = "";
    for (size_t i = 0; r->next != EOF && r->next != '%' && !isspace(r->next); i++) {
        if (!isgraph(r->next))
            return refuse(r, r->line, "byte 0x%02X is not plain text; expected %s in ASCII digits",
                          (unsigned)r->next, what);
        if (i == LONGEST_WORD)
            return refuse(r, r->line, "%s is too long: '%s...'", what, word);
        word[i] = (char)r->next;
        advance(r);
    }
    char *end = nullptr;
    *number = strtoll(word, &end, 10); /* saturates, far beyond any `most` */
    if (*end)
        return refuse(r, r->line, "%s must be a whole number, not '%s'", what, word);
    if (*number < least || *number > most)
        return refuse(r, r->line, "%s must be from %" PRId64 " to %" PRId64 ", not %s", what, least,
                      most, word);
    return true;
}

/* The header and the vertices */

static bool read_header(struct reader *r) {
    struct header *h = &r->header;
    if (!find_word(r))
        return refuse(r, 0, "the file is empty; expected a header line 'VERTICES EDGES'");
    h->line = r->line;
    int64_t fmt = 0;
    int64_t ncon = 0;
    if (!read_number(r, "the number of vertices", 1, GRAPH_MAX_COUNT, &h->vertices) ||
        !read_number(r, "the number of edges", 0, GRAPH_MAX_COUNT, &h->edges) ||
        (at_word(r) && !read_number(r, "fmt", 0, 111, &fmt)) ||
        (at_word(r) && !read_number(r, "ncon", 0, GRAPH_MAX_WEIGHTS, &ncon)))
        return false;
    if (at_word(r))
        return refuse(r, r->line, "the header has more than 'VERTICES EDGES FMT NCON'");
    if (fmt % 10 > 1 || fmt / 10 % 10 > 1)
        return refuse(r, r->line, "each digit of fmt must be 0 or 1, not %" PRId64, fmt);
    const bool vertex_weights = fmt / 10 % 10 == 1;
    if (ncon > 0 && !vertex_weights)
        return refuse(r, r->line,
                      "ncon is %" PRId64 ", but fmt %03" PRId64 " has no vertex weights", ncon,
                      fmt);
    h->sizes = fmt >= 100;
    h->weights = vertex_weights && ncon == 0 ? 1 : ncon;
    h->edge_weights = fmt % 10 == 1;
    skip_line(r);
    return true;
}

/* Returns the array, resized if there was the memory for it. */
static void *resized(struct reader *r, void *items, size_t count, size_t size) {
    void *moved = reallocarray(items, count, size);
    if (!moved)
        refuse(r, r->line, "out of memory");
    return moved ? moved : items;
}

/* Makes room for one more vertex and one more arc. */
static bool make_room(struct reader *r) {
    struct graph *g = r->graph;
    if ((size_t)g->vertices == r->vertex_room) {
        r->vertex_room = 2 * r->vertex_room + 1;
        g->first = resized(r, g->first, r->vertex_room + 1, sizeof *g->first);
        g->weight = resized(r, g->weight, r->vertex_room, sizeof *g->weight);
        r->line_of = resized(r, r->line_of, r->vertex_room, sizeof *r->line_of);
    }
    if ((size_t)r->arcs == r->arc_room) {
        r->arc_room = 2 * r->arc_room + 1;
        g->arcs = resized(r, g->arcs, r->arc_room, sizeof *g->arcs);
    }
    return !r->error[0];
}

static bool read_arc(struct reader *r) {
    int64_t to = 0;
    int64_t weight = 1;
    if (!read_number(r, "a neighbour", 1, r->header.vertices, &to) ||
        (r->header.edge_weights && !read_number(r, "an edge weight", 1, INT32_MAX, &weight)))
        return false;
    if (to == r->graph->vertices + 1)
        return refuse(r, r->line, "vertex %" PRId64 " lists itself", to);
    if (r->arcs == 2 * GRAPH_MAX_COUNT)
        return refuse(r, r->line, "there are more than %d edges", GRAPH_MAX_COUNT);
    if (!make_room(r))
        return false;
    r->graph->arcs[r->arcs++] = (struct arc){.to = (int32_t)(to - 1), .weight = (int32_t)weight};
    return true;
}

static int by_neighbour(const void *a, const void *b) {
    return ((const struct arc *)a)->to - ((const struct arc *)b)->to;
}

static bool read_vertex(struct reader *r) {
    struct graph *g = r->graph;
    const int32_t v = g->vertices;
    int64_t number = 0;
    if (!make_room(r) ||
        (r->header.sizes && !read_number(r, "the vertex size", 0, INT32_MAX, &number)))
        return false;
    g->weight[v] = r->header.weights ? 0 : 1;
    for (int64_t i = 0; i < r->header.weights; i++) {
        if (!read_number(r, "a vertex weight", 0, INT32_MAX, &number))
            return false;
        g->weight[v] += number;
    }
    g->first[v] = r->arcs;
    while (at_word(r))
        if (!read_arc(r))
            return false;
    g->first[v + 1] = r->arcs;
    qsort(g->arcs + g->first[v], (size_t)(r->arcs - g->first[v]), sizeof *g->arcs, by_neighbour);
    r->line_of[v] = r->line;
    g->vertices++;
    skip_line(r);
    return true;
}

static bool read_vertices(struct reader *r) {
    while (r->graph->vertices < r->header.vertices) {
        if (!find_line(r))
            return refuse(r, r->header.line,
                          "the header says %" PRId64 " vertices, but the file ends after %d"
                          " (a vertex without edges needs its blank line, even at the end)",
                          r->header.vertices, r->graph->vertices);
        if (!read_vertex(r))
            return false;
    }
    if (find_word(r))
        return refuse(r, r->line,
                      "more lines than the header's %" PRId64
                      " vertices (a blank line is a vertex without edges)",
                      r->header.vertices);
    return true;
}

/* The graph as a whole */

static bool check_arc(struct reader *r, int32_t v, int32_t position) {
    const struct graph *g = r->graph;
    const struct arc *arc = &g->arcs[position];
    const int32_t u = arc->to;
    if (position > g->first[v] && arc[-1].to == u)
        return refuse(r, r->line_of[v], "vertex %d lists %d twice", v + 1, u + 1);
    const struct arc *back =
        bsearch(&(struct arc){.to = v}, g->arcs + g->first[u],
                (size_t)(g->first[u + 1] - g->first[u]), sizeof *g->arcs, by_neighbour);
    if (!back)
        return refuse(r, r->line_of[v],
                      "vertex %d lists %d, which doesn't list it (line %" PRId64 ")", v + 1, u + 1,
                      r->line_of[u]);
    if (back->weight != arc->weight)
        return refuse(r, r->line_of[v], "the edge %d-%d weighs %d here, but %d on line %" PRId64,
                      v + 1, u + 1, arc->weight, back->weight, r->line_of[u]);
    return true;
}

static bool check_edges(struct reader *r) {
    const struct graph *g = r->graph;
    for (int32_t v = 0; v < g->vertices; v++)
        for (int32_t position = g->first[v]; position < g->first[v + 1]; position++)
            if (!check_arc(r, v, position))
                return false;
    if (r->arcs / 2 != r->header.edges)
        return refuse(r, r->header.line,
                      "the header says %" PRId64 " edges, but there are %d (each counts once)",
                      r->header.edges, r->arcs / 2);
    return true;
}

bool graph_read(struct graph *graph, const char *path, char error[GRAPH_ERROR_SIZE]) {
    *graph = (struct graph){};
    error[0] = '\0';
    struct reader r = {
        .path = path, .error = error, .file = fopen(path, "rb"), .line = 1, .graph = graph};
    if (!r.file)
        return refuse(&r, 0, "%s", strerror(errno));
    advance(&r);
    skip_byte_order_mark(&r);
    const bool read = read_header(&r) && read_vertices(&r) && check_edges(&r) && !error[0];
    (void)fclose(r.file);
    free(r.line_of);
    if (!read)
        graph_free(graph);
    return read;
}
