#include "cases.h"

#include "lb/diffuse.h"
#include "lb/diffuse/simulate.h"

#include <string.h>

static lb_simulation last;

static bool forwards(const tern_lb_problem *problem, int32_t *to) {
    last = (lb_simulation){};
    return lb_simulate_diffuse(problem, to, &last);
}

static bool backwards(const tern_lb_problem *problem, int32_t *to) {
    return lb_simulate_diffuse(problem, to, &(lb_simulation){.reverse = true});
}

static void any_rank_count_balances_in_few_rounds(void **) {
    const struct {
        size_t ranks, rounds;
    } sizes[] = {{1, 0},   {2, 8},   {3, 8},   {16, 8},   {17, 9},
                 {33, 10}, {64, 10}, {65, 12}, {257, 12}, {4097, 14}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        lb_case c = shaped_case("ramp", 12 * sizes[i].ranks, sizes[i].ranks, i);
        assert_at_most(plan_with(forwards, &c).imbalance, 1.03);
        assert_int_equal(last.rounds, sizes[i].rounds);
        lb_case_free(&c);
    }
}

static void a_balanced_job_stops_after_the_sums(void **) {
    lb_case c = shaped_case("hotspot", 6000, 100, 1);
    carry_out(&c, plan_with(lb_refine, &c));
    assert_int_equal(plan_with(forwards, &c).measures.moved, 0);
    assert_int_equal(last.rounds, 4);
    lb_case_free(&c);
}

static void the_order_of_arrival_does_not_matter(void **) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        lb_case c = awkward_case(seed, 200, 1000);
        int32_t first[1000];
        const size_t size = c.problem.object_count * sizeof *first;
        memcpy(first, plan_with(forwards, &c).to, size);
        assert_memory_equal(plan_with(backwards, &c).to, first, size);
        lb_case_free(&c);
    }
}

static void make_one_rank_busy(lb_case *c) {
    for (size_t i = 0; i < c->problem.object_count; i++)
        c->objects[i].load = c->objects[i].rank == 77 ? 2 : 1;
}

static void make_one_rank_idle(lb_case *c) {
    for (size_t i = 0; i < c->problem.object_count; i++)
        c->objects[i].load = c->objects[i].rank == 77 ? 0 : c->objects[i].load;
}

static void vacate_half(lb_case *c) {
    for (size_t r = 0; r < c->problem.rank_count / 2; r++)
        c->ranks[r].capacity = 0;
}

static void a_rank_holds_little_more_in_a_much_larger_job(void **) {
    void (*const changes[])(lb_case *) = {make_one_rank_busy, make_one_rank_idle, vacate_half};
    for (size_t i = 0; i < COUNT(changes); i++) {
        size_t memory[2];
        for (size_t large = 0; large < 2; large++) {
            const size_t ranks = large ? 3000 : 150;
            lb_case c = shaped_case("noise", 25 * ranks, ranks, 1);
            changes[i](&c);
            assert_at_most(plan_with(forwards, &c).imbalance, 1.05);
            memory[large] = last.most_memory;
            lb_case_free(&c);
        }
        assert_in_range(memory[1], 1, memory[0] * 3 / 2);
    }
}

static void load_spreads_from_a_single_rank(void **) {
    lb_case c = shaped_case("noise", 6000, 300, 1);
    for (size_t i = 0; i < 6000; i++)
        c.objects[i].rank = 123;
    assert_at_most(plan_with(forwards, &c).imbalance, 1.03);
    lb_case_free(&c);
}

static void load_finds_its_way_round_full_ranks(void **) {
    lb_case c = shaped_case("noise", 4000, 100, 1);
    vacate_half(&c);
    for (size_t r = 50; r < 60; r++)
        c.ranks[r].memory = 40 * 1024;
    assert_at_most(plan_with(forwards, &c).imbalance, 1.03 * 45 / 40);
    lb_case_free(&c);
}

static void two_ranks_by_hand(void **) {
    const tern_lb_object objects[] = {{3, 8, 0, true}, {2, 8, 0, false}, {1, 8, 0, false}};
    const tern_lb_rank self = {.capacity = 1};
    lb_diffuse *ranks[2] = {lb_diffuse_start(objects, 3, &self, 0, 2),
                            lb_diffuse_start(nullptr, 0, &self, 1, 2)};
    char bytes[2][2][4096];
    lb_message mail[2][2] = {}; /* by the round's parity, and by receiver */
    lb_diffuse_status status[2] = {LB_DIFFUSE_AGAIN, LB_DIFFUSE_AGAIN};
    for (int round = 0; status[0] == LB_DIFFUSE_AGAIN; round++) {
        for (int32_t r = 0; r < 2; r++) {
            const lb_message *in = &mail[round % 2][r];
            lb_messages sent;
            status[r] = lb_diffuse_round(ranks[r], (lb_messages){in, in->size > 0}, &sent);
            assert_in_range(sent.count, 0, 1);
            lb_message *out = &mail[1 - round % 2][1 - r];
            *out = (lb_message){r, 0, bytes[round % 2][r]};
            if (sent.count > 0) {
                assert_int_equal(sent.items[0].rank, 1 - r);
                out->size = sent.items[0].size;
                memcpy(bytes[round % 2][r], sent.items[0].data, out->size);
            }
        }
        assert_int_equal(status[0], status[1]);
    }
    assert_int_equal(status[0], LB_DIFFUSE_DONE);
    assert_memory_equal(lb_diffuse_destinations(ranks[0]), ((int32_t[]){0, 1, 1}), 12);
    for (int r = 0; r < 2; r++) {
        assert_near(lb_diffuse_time(ranks[r]), 3);
        lb_diffuse_free(ranks[r]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rank_count_balances_in_few_rounds),
        cmocka_unit_test(a_balanced_job_stops_after_the_sums),
        cmocka_unit_test(the_order_of_arrival_does_not_matter),
        cmocka_unit_test(a_rank_holds_little_more_in_a_much_larger_job),
        cmocka_unit_test(load_spreads_from_a_single_rank),
        cmocka_unit_test(load_finds_its_way_round_full_ranks),
        cmocka_unit_test(two_ranks_by_hand),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
