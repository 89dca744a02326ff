#include "tools/report/path.h"

#include "runtime/link/channel.h"
#include "runtime/link/text.h"

#include <math.h>
#include <stdlib.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* A slice can start once another has run for so long. */
struct link {
    const struct node *from;
    int64_t after;
    const struct link *next;
};

struct node {
    const struct slice *slice;
    const struct link *links, *binding;
    double earliest; /* in a damaged trace, the sum may outgrow 64 bits */
    bool placed;
};

struct graph {
    struct node *nodes; /* by track and time */
    struct node **order;
    struct link *links;
    size_t count, link_count;
};

static int by_track(const void *first, const void *second) {
    const struct slice *a = first;
    const struct slice *b = second;
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->start, b->start);
}

static int by_id(const void *first, const void *second) {
    const struct flow_end *a = first;
    const struct flow_end *b = second;
    return a->id != b->id ? ORDER(a->id, b->id) : ORDER(a->arrives, b->arrives);
}

/* A reduction starts with the first handler that gets its result, and goes ahead of it. */
static int by_start(const void *first, const void *second) {
    const struct slice *a = (*(struct node *const *)first)->slice;
    const struct slice *b = (*(struct node *const *)second)->slice;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->handler, b->handler);
}

static int by_object(const void *first, const void *second) {
    const int64_t a = (*(struct node *const *)first)->slice->object;
    const int64_t b = (*(struct node *const *)second)->slice->object;
    return a != b ? ORDER(a, b) : by_start(first, second);
}

/* The time for which it had run by then. */
static int64_t run_by(const struct slice *slice, int64_t time) {
    return slice->handler ? llround((1 - slice->waited) * (double)(time - slice->start)) : 0;
}

static int64_t length_of(const struct node *node) {
    return run_by(node->slice, node->slice->end);
}

static double earliest_end(const struct node *node) {
    return node->earliest + (double)length_of(node);
}

static struct node *enclosing(const struct graph *graph, const struct flow_end *end) {
    const struct slice moment = {.start = end->time, .track = end->track};
    size_t low = 0;
    for (size_t high = graph->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (by_track(graph->nodes[middle].slice, &moment) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    struct node *node = low ? &graph->nodes[low - 1] : nullptr;
    return node && node->slice->track == end->track && end->time <= node->slice->end ? node
                                                                                     : nullptr;
}

static void add_link(struct graph *graph, const struct node *from, int64_t after, struct node *to) {
    struct link *link = &graph->links[graph->link_count++];
    *link = (struct link){from, after, to->links};
    to->links = link;
}

static void link_flows(struct graph *graph, const struct flow_end *ends, size_t count) {
    for (size_t i = 0; i + 1 < count; i++) {
        if (ends[i].arrives || !ends[i + 1].arrives || ends[i].id != ends[i + 1].id)
            continue;
        const struct node *from = enclosing(graph, &ends[i]);
        struct node *to = enclosing(graph, &ends[i + 1]);
        if (from && to)
            add_link(graph, from, run_by(from->slice, ends[i].time), to);
    }
}

static void link_objects(struct graph *graph) {
    qsort(graph->order, graph->count, sizeof *graph->order, by_object);
    for (size_t i = 1; i < graph->count; i++) {
        const struct node *before = graph->order[i - 1];
        if (before->slice->object && before->slice->object == graph->order[i]->slice->object)
            add_link(graph, before, length_of(before), graph->order[i]);
    }
}

/* Returns the node that ends last. A link that runs back in time, as clocks differ, is left out. */
static const struct node *place_all(struct graph *graph) {
    qsort(graph->order, graph->count, sizeof *graph->order, by_start);
    const struct node *last = nullptr;
    for (size_t i = 0; i < graph->count; i++) {
        struct node *node = graph->order[i];
        for (const struct link *link = node->links; link; link = link->next) {
            const double ready = link->from->earliest + (double)link->after;
            if (link->from->placed && ready > node->earliest) {
                node->earliest = ready;
                node->binding = link;
            }
        }
        node->placed = true;
        if (!last || earliest_end(node) > earliest_end(last))
            last = node;
    }
    return last;
}

static void add_to(json_t *entries, const char *name, const char *field, double more) {
    if (!json_object_get(entries, name))
        json_object_set_new(entries, name,
                            json_pack("{sf sf sf}", "seconds", 0.0, "calls", 0.0, "work", 0.0));
    json_t *sum = json_object_get(json_object_get(entries, name), field);
    json_real_set(sum, json_real_value(sum) + more);
}

static void walk_back(struct path *path, const struct node *node) {
    for (int64_t part = length_of(node);; node = node->binding->from) {
        if (node->slice->handler) {
            path->seconds += 1e-9 * (double)part;
            add_to(path->entries, node->slice->name, "seconds", 1e-9 * (double)part);
            add_to(path->entries, node->slice->name, "calls", 1);
        }
        if (!node->binding)
            return;
        part = node->binding->after;
    }
}

static void add_up(struct path *path, const struct trace *trace) {
    const struct slice *previous = nullptr;
    int64_t first = INT64_MAX;
    int64_t last = 0;
    for (const struct slice *s = trace->slices; s < trace->slices + trace->slice_count; s++) {
        if (!s->handler)
            continue;
        path->work += 1e-9 * (double)run_by(s, s->end);
        add_to(path->entries, s->name, "work", 1e-9 * (double)run_by(s, s->end));
        path->handlers++;
        path->ranks += !previous || previous->track != s->track;
        first = s->start < first ? s->start : first;
        last = s->end > last ? s->end : last;
        previous = s;
    }
    path->elapsed = previous ? 1e-9 * (double)(last - first) : 0;
}

struct path path_find(struct trace *trace) {
    struct path path = {.entries = json_object(), .cut = trace->full};
    const size_t count = trace->slice_count;
    if (!count)
        return path;
    qsort(trace->slices, count, sizeof *trace->slices, by_track);
    if (trace->end_count)
        qsort(trace->ends, trace->end_count, sizeof *trace->ends, by_id);
    struct graph graph = {
        must(calloc(count, sizeof *graph.nodes)), must(calloc(count, sizeof *graph.order)),
        must(calloc(count + trace->end_count / 2, sizeof *graph.links)), count, 0};
    for (size_t i = 0; i < count; i++) {
        graph.nodes[i].slice = &trace->slices[i];
        graph.order[i] = &graph.nodes[i];
    }
    link_flows(&graph, trace->ends, trace->end_count);
    link_objects(&graph);
    add_up(&path, trace);
    walk_back(&path, place_all(&graph));
    free(graph.nodes);
    free(graph.order);
    free(graph.links);
    return path;
}
