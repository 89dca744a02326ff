#include "runtime/telemetry/edges.h"

#include "runtime/report/meter.h"
#include "runtime/report/trace.h"
#include "runtime/telemetry/hooks.h"

enum { SAMPLES_A_TICK = 48, MOST_EDGES = 1 << 16, MOST_EDGES_IF_ALL = 1 << 24 };

enum { HALF_LIFE_MICROSECONDS = 100000 };

static struct {
    struct table positions; /* in `list`, plus one */
    VECTOR(struct load_edge) list;
    unsigned rarity; /* one send in 2^rarity is recorded */
    unsigned samples;
    uint64_t skipped;  /* sends between the last sample and the next */
    uint64_t deferred; /* the part of the countdown that a trace keeps out of until_edge */
    double steps;      /* that the list covers */
    uint64_t faded_at;
    bool all;
} edges;

void telemetry_record_all_edges(void) {
    edges.all = true;
}

static void append(struct load_edge edge) {
    vector_add(&edges.list, edge);
    table_set(&edges.positions, (struct key){{edge.from, edge.to}},
              (union value){edges.list.count});
}

static void add(uint64_t from, uint64_t to, size_t bytes) {
    const struct key key = {{from, to}};
    uint64_t position = table_get(&edges.positions, key).number;
    if (!position) {
        if (edges.list.count >= (edges.all ? MOST_EDGES_IF_ALL : MOST_EDGES))
            return;
        append((struct load_edge){.from = from, .to = to});
        position = edges.list.count;
    }
    const double stands_for = (double)((uint64_t)1 << edges.rarity);
    edges.list.at[position - 1].messages += stands_for;
    edges.list.at[position - 1].bytes += stands_for * (double)bytes;
}

static uint64_t sends_left(void) {
    return telemetry.until_edge + edges.deferred;
}

static void count_down(uint64_t sends) {
    telemetry.until_edge = telemetry.tracing ? 1 : sends;
    edges.deferred = sends - telemetry.until_edge;
}

void edges_recount(void) {
    count_down(sends_left());
}

static COLD void sample(tern_ref address, size_t bytes) {
    const struct collection *to = collection_find(address.collection_);
    const struct object *from = rt.object;
    if (to && from->collection)
        add(edges_id(from->collection->space, key_hash(from->key)),
            edges_id(to->space, key_hash(address_key(address))), bytes);
    if (telemetry.metering && bytes <= MSG_INLINE)
        meter_sent(address, bytes, edges.skipped + 1);
    if (!edges.all && ++edges.samples % SAMPLES_A_TICK == 0)
        edges.rarity++;
    /* A fixed stride would keep hitting the same sends of a regular pattern. */
    edges.skipped = random_next(&rt.random) % (((uint64_t)2 << edges.rarity) - 1);
    count_down(edges.skipped + 1);
}

void edges_record(uint64_t collection, uint64_t first, uint64_t second, uint64_t third,
                  size_t bytes, int64_t tag) {
    const tern_ref to = {collection, {first, second, third}};
    if (telemetry.tracing)
        trace_address(to, tag);
    if (edges.deferred)
        count_down(edges.deferred);
    else
        sample(to, bytes);
}

void edges_tick(void) {
    if (edges.rarity && edges.samples < SAMPLES_A_TICK / 4) {
        const uint64_t left = sends_left();
        edges.rarity--;
        edges.skipped -= left / 2;
        count_down(left - left / 2);
    }
    edges.samples = 0;
}

/* Keeps this share of what is known, less the edges that then stand for under a quarter of a
 * sample. */
static void fade(double kept) {
    const size_t count = edges.list.count;
    edges.list.count = 0;
    table_free(&edges.positions);
    for (size_t i = 0; i < count; i++) {
        struct load_edge edge = edges.list.at[i];
        edge.bytes *= kept;
        edge.messages *= kept;
        if (edge.messages >= (double)((uint64_t)1 << edges.rarity) / 4)
            append(edge);
    }
    edges.steps *= kept;
    edges.faded_at = rt.now;
}

/* The samples between two close balancing steps would be too few, so older ones count for a while.
 */
struct load_edge *edges_take(double steps, size_t *count) {
    struct load_edge *list = memory_get(edges.list.count * sizeof *list);
    edges.steps += steps;
    *count = edges.list.count;
    for (size_t i = 0; i < *count; i++) {
        list[i] = edges.list.at[i];
        list[i].bytes /= edges.steps;
        list[i].messages /= edges.steps;
    }
    if (edges.all || rt.now - edges.faded_at > clock_us(HALF_LIFE_MICROSECONDS))
        fade(edges.all ? 0 : 0.5);
    return list;
}

void edges_close(void) {
    vector_free(&edges.list);
    table_free(&edges.positions);
    memset(&edges, 0, sizeof edges);
}
