/* The METIS graph reader, and diffusion on what it reads. */
#include "mesh/domain.h"
#include "support.h"

#include <inttypes.h>
#include <string.h>

/* Each vertex as "WEIGHT(NEIGHBOUR:WEIGHT ...)", counting from 1 as files do. */
static const char *describe(const struct graph *graph) {
    const char *text = "";
    for (int32_t v = 0; v < graph->vertices; v++) {
        text = text_of("%s%" PRId64 "(", text, graph->weight[v]);
        for (int32_t a = graph->first[v]; a < graph->first[v + 1]; a++)
            text = text_of("%s%s%d:%d", text, a > graph->first[v] ? " " : "", graph->arcs[a].to + 1,
                           graph->arcs[a].weight);
        text = text_of("%s)", text);
    }
    return text;
}

static struct graph graph_of(const char *text) {
    struct graph graph;
    char error[GRAPH_ERROR_SIZE];
    if (!graph_read(&graph, scratch_file("good.graph", text), error))
        fail_msg("%s, in:\n%s", error, text);
    return graph;
}

static void assert_reads_as(const char *text, const char *expected) {
    struct graph graph = graph_of(text);
    assert_string_equal(describe(&graph), expected);
    graph_free(&graph);
}

static void assert_path_refused(const char *path, const char *message) {
    struct graph graph;
    char error[GRAPH_ERROR_SIZE];
    assert_false(graph_read(&graph, path, error));
    assert_string_equal(error, text_of("%s%s", path, message));
    assert_null(graph.first);
}

static void assert_text_refused(const char *text, const char *message) {
    assert_path_refused(scratch_file("bad.graph", text), message);
}

static void ways_of_saving_a_file_make_no_difference(void **) {
    static const char *const files[] = {
        "4 2\n3 4\n\n1\n1\n",
        "4 2\n3 4\n\n1\n1",
        "4 2\r\n3 4\r\n\r\n1\r\n1\r\n",
        "4 2\r3 4\r\r1\r1\r",
        "\357\273\2774 2\n3 4\n\n1\n1\n",
        "  4\t2 \n\t3   4\t\n \t \n 1\n1 \n",
        "4 2\n3 4\n\n1\n1\n\n\n  \n",
        "\n\n4 2\n3 4\n\n1\n1\n",
        "% caf\303\251\n4 2\n%\n3 4 % two\n  % 2 is alone\n\n1%\n1\n% end",
        "4 2\n4 3\n\n1\n1\n",
        "4 2 000\n03 +4\n\n1\n1\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        assert_reads_as(files[i], "1(3:1 4:1)1()1(1:1)1(1:1)");
}

static void blank_lines_are_isolated_vertices(void **) {
    assert_reads_as("1 0\n\n", "1()");
    assert_reads_as("5 1\n\n3\n2\n\n\n", "1()1(3:1)1(2:1)1()1()");
    assert_reads_as("3 1 1\n2 9\n1 9\n\n", "1(2:9)1(1:9)1()");
}

static void every_weighted_variant_is_read(void **) {
    assert_reads_as("3 2 1\n3 8 2 7\n1 7\n1 8\n", "1(2:7 3:8)1(1:7)1(1:8)");
    assert_reads_as("2 1 10\n5 2\n0 1\n", "5(2:1)0(1:1)");
    assert_reads_as("2 1 011\n5 2 7\n6 1 7\n", "5(2:7)6(1:7)");
    assert_reads_as("2 1 100\n9 2\n8 1\n", "1(2:1)1(1:1)");
    assert_reads_as("2 1 101\n9 2 7\n8 1 7\n", "1(2:7)1(1:7)");
    assert_reads_as("2 1 110\n9 5 2\n8 6 1\n", "5(2:1)6(1:1)");
    assert_reads_as("2 1 111 1\n9 5 2 7\n8 6 1 7\n", "5(2:7)6(1:7)");
    assert_reads_as("2 1 11 3\n1 2 3 2 7\n4 5 6 1 7\n", "6(2:7)15(1:7)");
    assert_reads_as("1 0 10 2\n2147483647 2147483647\n", "4294967294()");
}

static void bad_headers_are_refused(void **) {
    const char *empty = ": the file is empty; expected a header line 'VERTICES EDGES'";
    assert_text_refused("", empty);
    assert_text_refused("% nothing\n\n", empty);
    assert_text_refused("%\n3\n", ":2: the number of edges is missing");
    assert_text_refused("0 0\n", ":1: the number of vertices must be from 1 to 1000000000, not 0");
    assert_text_refused("2 99999999999999999999\n", ":1: the number of edges must be from 0 to "
                                                    "1000000000, not 99999999999999999999");
    assert_text_refused("2,1\n", ":1: the number of vertices must be a whole number, not '2,1'");
    assert_text_refused("2 1 2\n", ":1: each digit of fmt must be 0 or 1, not 2");
    assert_text_refused("2 1 1 2\n", ":1: ncon is 2, but fmt 001 has no vertex weights");
    assert_text_refused("2 1 10 1001\n", ":1: ncon must be from 0 to 1000, not 1001");
    assert_text_refused("2 1 10 1 0\n", ":1: the header has more than 'VERTICES EDGES FMT NCON'");
    assert_text_refused("\377\3762", ":1: byte 0xFF is not plain text; expected the number of "
                                     "vertices in ASCII digits");
}

static void wrong_counts_are_refused(void **) {
    assert_text_refused("1000000000 1000000000\n2\n1\n",
                        ":1: the header says 1000000000 vertices, but the file ends after 2 (a "
                        "vertex without edges needs its blank line, even at the end)");
    assert_text_refused("2 1\n2\n1\n\n1\n", ":5: more lines than the header's 2 vertices (a blank "
                                            "line is a vertex without edges)");
    assert_text_refused("%\n2 2\n2\n1\n",
                        ":2: the header says 2 edges, but there are 1 (each counts once)");
}

static void bad_vertices_are_refused(void **) {
    assert_text_refused("2 1\n2\n0\n", ":3: a neighbour must be from 1 to 2, not 0");
    assert_text_refused("2 1\r\n%\r\n3\r\n1\r\n", ":3: a neighbour must be from 1 to 2, not 3");
    assert_text_refused("2 1\n2.0\n1\n", ":2: a neighbour must be a whole number, not '2.0'");
    assert_text_refused(text_of("2 1\n%040d\n1\n", 2),
                        text_of(":2: a neighbour is too long: '%032d...'", 0));
    assert_text_refused("2 1\n2\n1 2\n", ":3: vertex 2 lists itself");
    assert_text_refused("2 2\n2 2\n1 1\n", ":2: vertex 1 lists 2 twice");
    assert_text_refused("3 1\n2\n1 3\n%\n\n",
                        ":3: vertex 2 lists 3, which doesn't list it (line 5)");
    assert_text_refused("2 1 1\n2 7\n1 8\n", ":2: the edge 1-2 weighs 7 here, but 8 on line 3");
    assert_text_refused("2 1 1\n2\n1 8\n", ":2: an edge weight is missing");
    assert_text_refused("2 1 1\n2 0\n1 0\n",
                        ":2: an edge weight must be from 1 to 2147483647, not 0");
    assert_text_refused("2 0 10 2\n1 1\n1\n", ":3: a vertex weight is missing");
    assert_text_refused("1 0 10\n-1\n", ":2: a vertex weight must be from 0 to 2147483647, not -1");
    assert_text_refused("1 0 100\n\n", ":2: the vertex size is missing");
}

static void what_is_not_a_file_is_refused(void **) {
    assert_path_refused(scratch_folder(), ": Is a directory");
    assert_path_refused(text_of("%s/100%%s.graph", scratch_folder()),
                        ": No such file or directory");
}

static void the_generated_mesh_is_a_triangulated_square(void **) {
    struct graph graph;
    assert_true(graph_generate(&graph, 2));
    assert_string_equal(describe(&graph), "8(2:1 3:1 4:1)1(1:1 4:1)1(1:1 4:1)1(1:1 2:1 3:1)");
    graph_free(&graph);
}

static struct domain domain_of(const char *text) {
    struct graph graph = graph_of(text);
    struct domain domain = domain_of_graph(&graph);
    graph_free(&graph);
    domain_begin(&domain);
    return domain;
}

/* The serial run that mesh checks itself against shares this step, so it is checked here. Both
 * conductances are over 1 + 3, and the last vertex closes a quarter of its gap twice. */
static void a_step_gives_the_values_worked_out_on_paper(void **) {
    struct domain domain = domain_of("3 2 11\n1 2 1\n1 1 1 3 2\n2 2 2\n");
    memcpy(domain.values, (const double[]){4, 0, 16}, 3 * sizeof(double));
    domain_step(&domain);
    assert_memory_equal(domain.values, ((const double[]){3, 9, 9}), 3 * sizeof(double));
    domain_free(&domain);
}

static void huge_weights_keep_their_proportions(void **) {
    struct domain domain = domain_of("3 0 10\n2000000000\n500000000\n0\n");
    assert_int_equal(domain.vertices[0].substeps, 1000);
    assert_int_equal(domain.vertices[1].substeps, 250);
    assert_int_equal(domain.vertices[2].substeps, 1);
    domain_free(&domain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ways_of_saving_a_file_make_no_difference),
        cmocka_unit_test(blank_lines_are_isolated_vertices),
        cmocka_unit_test(every_weighted_variant_is_read),
        cmocka_unit_test(bad_headers_are_refused),
        cmocka_unit_test(wrong_counts_are_refused),
        cmocka_unit_test(bad_vertices_are_refused),
        cmocka_unit_test(what_is_not_a_file_is_refused),
        cmocka_unit_test(the_generated_mesh_is_a_triangulated_square),
        cmocka_unit_test(a_step_gives_the_values_worked_out_on_paper),
        cmocka_unit_test(huge_weights_keep_their_proportions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
