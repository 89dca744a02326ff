/* Diffusion on an unstructured mesh. This file reads and cuts the graph, runs it serially for the
 * answer, and judges the result; part.c is the parallel part. */
#include "mesh.h"

#include <inttypes.h>
#include <stdio.h>

static constexpr int GENERATED_SIDE = 200;
static constexpr int BYTES_PER_PART = 2048;

TERN_CONFIG(settings, struct settings);

struct monitor {
    double began;
    uint64_t vertices;
    bool finished;
};
TERN_DEFINE(monitor, MONITOR_ENTRIES);

static void monitor_serialise(struct monitor *m, tern_archive *archive) {
    tern_value(archive, m);
}

static void monitor_begin(struct monitor *m, const uint64_t *vertices) {
    m->began = tern_time();
    m->vertices = *vertices;
}

static void monitor_progress(struct monitor *m, const int64_t *step) {
    if (!m->finished)
        app_progress("step", *step, settings->steps);
}

static void monitor_finish(struct monitor *m, const uint64_t *totals, size_t) {
    m->finished = true;
    app_progress("step", settings->steps, settings->steps);
    printf("vertices: %" PRIu64 "\nsame as serial: %" PRIu64 "\n", m->vertices, totals[MATCHES]);
    app_finish(totals[MATCHES] == m->vertices, totals[CHECKSUM], tern_time() - m->began);
}

static struct graph load_graph(const char *path) {
    struct graph graph;
    char error[GRAPH_ERROR_SIZE];
    if (path && !graph_read(&graph, path, error))
        tern_fail("%s", error);
    if (!path && !graph_generate(&graph, GENERATED_SIDE))
        tern_fail("out of memory for the generated mesh");
    return graph;
}

static void run_serially(struct domain *whole, int64_t steps) {
    domain_begin(whole);
    for (int64_t step = 1; step <= steps; step++) {
        domain_step(whole);
        app_progress("serial step", step, steps);
    }
}

static void start(int argc, char **argv) {
    const char *path = nullptr;
    int64_t parts = 0;
    int64_t steps = 0;
    const app_option options[] = {
        {nullptr, "FILE.graph",
         "a METIS graph of up to 10^9 vertices and 10^9 edges; by default a generated mesh",
         .text = &path},
        {"parts", "N", "objects to cut it into", "64", .integer = &parts, .min = 1,
         .max = 10000000},
        {"steps", "T", "time steps", "1000", .integer = &steps, .min = 0, .max = 1000000000},
    };
    if (!app_parse(argc, argv,
                   "Diffuses values over a graph, and compares them with a serial run's.", options))
        return;
    app_require_memory((double)parts * BYTES_PER_PART, 1, "lower --parts");

    struct graph graph = load_graph(path);
    struct domain whole = domain_of_graph(&graph);
    struct cut cut = cut_graph(&graph, &whole, (int32_t)parts);
    run_serially(&whole, steps);

    const uint64_t vertices = whole.vertex_count;
    const tern_collection monitors = tern_create(monitor_begin, tern_grid(1), &vertices);
    tern_configure(settings, &(struct settings){.steps = steps, .monitor = tern_at(monitors, 0)});
    parts_create(&cut, (int32_t)parts, whole.values);

    cut_free(&cut);
    domain_free(&whole);
    graph_free(&graph);
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
