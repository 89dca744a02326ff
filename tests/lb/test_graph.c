#include "cases.h"

#include "lb/random.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static constexpr int SIDE = 32;
static constexpr int EDGE_BYTES = 256;

/* On 16 ranks, the best is square tiles, which cut 6 lines of the grid. */
static lb_case scattered_grid(void) {
    lb_case c = shaped_case("noise", SIDE * SIDE, 16, 1);
    uint64_t random = 1;
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        c.objects[i].load = lb_random_between(&random, 0.9, 1.1);
        c.objects[i].rank = (int32_t)lb_random_below(&random, 16);
    }
    return c;
}

static void finds_a_short_cut_and_shorter_between_hosts(void **) {
    lb_case c = scattered_grid();
    for (int32_t r = 0; r < 16; r++)
        c.ranks[r].host = r % 4;
    const plan p = plan_with(lb_graph, &c);
    assert_at_most(p.imbalance, 1.03);
    assert_at_most(p.measures.off_rank, 1.2 * 6 * SIDE * EDGE_BYTES);
    assert_at_most(p.measures.off_host, 1.2 * 2 * SIDE * EDGE_BYTES);
    lb_case_free(&c);
}

static void rests_and_then_follows_a_small_change(void **) {
    lb_case c = scattered_grid();
    const plan first = plan_with(lb_graph, &c);
    carry_out(&c, first);
    assert_int_equal(plan_with(lb_graph, &c).measures.moved, 0);
    for (size_t i = 0; i < SIDE * SIDE; i++)
        c.objects[i].load *= c.objects[i].rank == 5 ? 1.15 : 1;
    const plan second = plan_with(lb_graph, &c);
    assert_at_most(second.imbalance, 1.03);
    assert_at_most(second.measures.off_rank, 1.15 * first.measures.off_rank);
    assert_in_range(second.measures.moved, 5, SIDE * SIDE / 5);
    lb_case_free(&c);
}

/* With 16 objects a rank, no single move keeps the balance. Square tiles cut 16 edges, but the tile
 * with the heavy objects is then too slow. */
static void coarse_objects_trade_places_along_the_borders(void **) {
    constexpr int SMALL = 8;
    constexpr int SEEDS = 20;
    double edges = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        lb_case c = shaped_case("noise", SMALL * SMALL, 4, 1);
        uint64_t random = seed;
        for (size_t i = 0; i < SMALL * SMALL; i++) {
            const size_t row = i / SMALL, column = i % SMALL;
            c.objects[i].rank = (int32_t)(row / 4 * 2 + column / 4);
            c.objects[i].load =
                lb_random_between(&random, 0.95, 1.05) * (row < 2 && column < 4 ? 1.15 : 1);
        }
        const plan p = plan_with(lb_graph, &c);
        assert_at_most(p.imbalance, 1.03);
        edges += p.measures.off_rank / EDGE_BYTES / SEEDS;
        lb_case_free(&c);
    }
    assert_at_most(edges, 23);
}

/* Rings of 8, each mostly on a rank that is not the one that its number suggests. */
static void parts_go_where_most_of_them_is(void **) {
    lb_case c;
    assert_true(lb_case_init(&c, 64, 8, 64));
    for (size_t i = 0; i < 64; i++) {
        const size_t home = (i / 8 * 3 + (i % 8 < 3 ? 1 : 5)) % 8;
        c.objects[i] = (tern_lb_object){1, 100, (int32_t)home, false};
        lb_case_add_edge(&c, (tern_lb_edge){i, i / 8 * 8 + (i + 1) % 8, 100, 1});
    }
    const plan p = plan_with(lb_graph, &c);
    assert_near(p.imbalance, 1);
    assert_near(p.measures.off_rank, 0);
    assert_int_equal(p.measures.moved, 3 * 8);
    lb_case_free(&c);
}

static void objects_join_their_pinned_partners(void **) {
    lb_case c = CASE_OF(2, {1, 8, 0, true}, {1, 8, 1, true}, {1, 8, 0, false}, {1, 8, 1, false});
    lb_case_add_edge(&c, (tern_lb_edge){0, 3, 100, 1});
    lb_case_add_edge(&c, (tern_lb_edge){2, 1, 100, 1});
    assert_memory_equal(plan_with(lb_graph, &c).to, ((int32_t[]){0, 1, 1, 0}), 4 * sizeof(int32_t));
    lb_case_free(&c);
}

static void balances_without_edges(void **) {
    lb_case c = shaped_case("ramp", 1000, 10, 1);
    for (size_t edges = 0; edges < 2; edges++) {
        c.problem.edge_count = edges;
        const plan p = plan_with(lb_graph, &c);
        assert_at_most(p.imbalance, 1.03);
        assert_in_range(p.measures.moved, 1, 400);
    }
    lb_case_free(&c);
}

static void metis_prints_nothing(void **) {
    const char *path = scratch_file("output", "");
    const int file = open(path, O_WRONLY);
    const int out = dup(STDOUT_FILENO);
    const int err = dup(STDERR_FILENO);
    fflush(nullptr);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    size_t planned = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        lb_case c = awkward_case(seed, 40, 20);
        int32_t to[20];
        lb_present_placement(&c.problem, to);
        planned += lb_graph(&c.problem, to);
        lb_case_free(&c);
    }
    fflush(nullptr);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    close(file);
    close(out);
    close(err);
    assert_int_equal(planned, 100);
    assert_string_equal(read_text(path), "");
}

static void on_signal(int number, siginfo_t *, void *) {
    _exit(number);
}

static void metis_leaves_signals_and_random_numbers_alone(void **) {
    struct sigaction before;
    struct sigaction after;
    sigaction(SIGABRT, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              &before);
    const unsigned seed = (unsigned)getpid();
    srandom(seed);
    const long expected = random();
    srandom(seed);
    lb_case c = shaped_case("ramp", 100, 4, 1);
    plan_with(lb_graph, &c);
    sigaction(SIGABRT, &before, &after);
    assert_int_equal(random(), expected);
    assert_true(after.sa_sigaction == on_signal && (after.sa_flags & SA_SIGINFO));
    lb_case_free(&c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_short_cut_and_shorter_between_hosts),
        cmocka_unit_test(rests_and_then_follows_a_small_change),
        cmocka_unit_test(coarse_objects_trade_places_along_the_borders),
        cmocka_unit_test(parts_go_where_most_of_them_is),
        cmocka_unit_test(objects_join_their_pinned_partners),
        cmocka_unit_test(balances_without_edges),
        cmocka_unit_test(metis_prints_nothing),
        cmocka_unit_test(metis_leaves_signals_and_random_numbers_alone),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
