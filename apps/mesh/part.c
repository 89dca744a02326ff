/* A part is an object that holds a piece of the graph. In each step it sends a halo to every part
 * that it borders, and gathers theirs; the step's number is the tag. */
#include "mesh.h"

#include <stdlib.h>
#include <string.h>

enum { PROGRESS_REPORTS = 200 };

/* A payload holds no pointers, so a piece travels as these arrays. */
enum { VALUE_COUNT, VERTICES, LINKS, EXPORTS, EXPECTED, ARRAYS };

struct part {
    int64_t step;
    struct piece piece;
    double *expected;
};

#define PART_ENTRIES(X)                     \
    X(SIGNAL, part_await_piece)             \
    X(GATHER_ARRAYS, part_take_piece, char) \
    X(SIGNAL, part_exchange)                \
    X(GATHER_ARRAYS, part_relax, double)
TERN_OBJECT(part, PART_ENTRIES);

static void part_serialise(struct part *p, tern_archive *archive) {
    struct domain *domain = &p->piece.domain;
    tern_value(archive, &p->step);
    tern_value(archive, &domain->vertex_count);
    tern_value(archive, &domain->link_count);
    tern_value(archive, &domain->value_count);
    tern_value(archive, &p->piece.export_count);
    tern_array(archive, &domain->vertices, domain->vertex_count);
    tern_array(archive, &domain->links, domain->link_count);
    tern_array(archive, &domain->values, domain->value_count);
    tern_array(archive, &p->piece.exports, p->piece.export_count);
    tern_array(archive, &p->expected, domain->vertex_count);
}

/* Handing out the pieces. One sender's messages are gathered in the order sent. */

static void send_bytes(tern_ref to, const void *items, size_t count, size_t item_size) {
    tern_send_tagged_array(part_take_piece, to, 0, (const char *)items, count * item_size);
}

static void send_piece(tern_ref to, const struct piece *piece, const double *all_expected) {
    const struct domain *domain = &piece->domain;
    double *expected = app_allocate(domain->vertex_count, sizeof *expected);
    for (size_t v = 0; v < domain->vertex_count; v++)
        expected[v] = all_expected[domain->vertices[v].id];
    send_bytes(to, &domain->value_count, 1, sizeof domain->value_count);
    send_bytes(to, domain->vertices, domain->vertex_count, sizeof *domain->vertices);
    send_bytes(to, domain->links, domain->link_count, sizeof *domain->links);
    send_bytes(to, piece->exports, piece->export_count, sizeof *piece->exports);
    send_bytes(to, expected, domain->vertex_count, sizeof *expected);
    free(expected);
}

void parts_create(const struct cut *cut, int32_t count, const double *expected) {
    const tern_collection parts = tern_create_signal(part_await_piece, tern_grid(count));
    for (int32_t i = 0; i < count; i++) {
        struct piece piece = cut_piece(cut, i);
        send_piece(tern_at(parts, i), &piece, expected);
        piece_free(&piece);
    }
}

static void part_await_piece(struct part *) {
    tern_expect(part_take_piece, 0, ARRAYS);
}

static void *copy(const char *bytes, size_t size) {
    return memcpy(app_allocate(size, 1), bytes, size);
}

static void part_take_piece(struct part *p, const char *const arrays[], const size_t sizes[],
                            size_t) {
    struct domain *domain = &p->piece.domain;
    memcpy(&domain->value_count, arrays[VALUE_COUNT], sizeof domain->value_count);
    domain->vertex_count = sizes[VERTICES] / sizeof *domain->vertices;
    domain->link_count = sizes[LINKS] / sizeof *domain->links;
    p->piece.export_count = sizes[EXPORTS] / sizeof *p->piece.exports;
    domain->vertices = copy(arrays[VERTICES], sizes[VERTICES]);
    domain->links = copy(arrays[LINKS], sizes[LINKS]);
    p->piece.exports = copy(arrays[EXPORTS], sizes[EXPORTS]);
    p->expected = copy(arrays[EXPECTED], sizes[EXPECTED]);
    domain_begin(domain);
    part_exchange(p);
}

/* The steps */

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void report(const struct part *p) {
    const struct domain *domain = &p->piece.domain;
    uint64_t totals[TOTALS] = {};
    for (size_t v = 0; v < domain->vertex_count; v++) {
        const uint64_t bits = bits_of(domain->values[v]);
        totals[MATCHES] += bits == bits_of(p->expected[v]);
        totals[CHECKSUM] += app_hash((uint64_t)domain->vertices[v].id, &bits, sizeof bits);
    }
    tern_reduce_array(monitor_finish, settings->monitor, TERN_SUM, totals, TOTALS);
}

/* Sends the run of exports that begins at `first`, and returns where the next begins. */
static size_t send_halo(const struct part *p, size_t first) {
    const struct place *exports = p->piece.exports + first;
    size_t count = 1;
    while (first + count < p->piece.export_count && exports[count].part == exports->part)
        count++;
    double *halo = tern_draft(double, count);
    for (size_t i = 0; i < count; i++)
        halo[i] = p->piece.domain.values[exports[i].vertex];
    tern_send_tagged_array(part_relax, tern_at(tern_own_collection(), exports->part), p->step, halo,
                           count);
    return first + count;
}

static void part_exchange(struct part *p) {
    if (p->step == settings->steps) {
        report(p);
        return;
    }
    /* Edges go both ways, so as many halos come as go. That can be none. */
    size_t neighbours = 0;
    for (size_t next = 0; next < p->piece.export_count; neighbours++)
        next = send_halo(p, next);
    tern_expect(part_relax, p->step, neighbours);
}

/* Halos come ordered by their sender's index, which is the order of the ghosts. */
static void part_relax(struct part *p, const double *const halos[], const size_t counts[],
                       size_t n) {
    struct domain *domain = &p->piece.domain;
    double *ghosts = domain->values + domain->vertex_count;
    for (size_t i = 0; i < n; i++) {
        memcpy(ghosts, halos[i], counts[i] * sizeof *ghosts);
        ghosts += counts[i];
    }
    domain_step(domain);
    if (++p->step % (settings->steps / PROGRESS_REPORTS + 1) == 0)
        tern_reduce(monitor_progress, settings->monitor, TERN_MIN, &p->step);
    tern_step(part_exchange);
}
