/* What the strategies are judged by, and the sort and the search that they share. */
#include "cases.h"

#include "lb/random.h"
#include "lb/rooms.h"
#include "lb/sort.h"

#include <string.h>

static void measures_a_plan(void **) {
    lb_case c = CASE_OF(3, {4, 10, 0, false}, {2, 20, 0, false}, {1, 40, 1, false});
    c.ranks[1].fixed = 1;
    c.ranks[2] = (tern_lb_rank){.capacity = 2, .host = 2};
    lb_case_add_edge(&c, (tern_lb_edge){0, 1, 100, 1});
    lb_case_add_edge(&c, (tern_lb_edge){1, 2, 7, 1});
    lb_case_add_edge(&c, (tern_lb_edge){2, 2, 3, 1});
    assert_near(measure_present(&c).max, 6);
    lb_measures m;
    assert_true(lb_measure(&c.problem, (int32_t[]){2, 0, 1}, &m));
    assert_near(m.max, 2);
    assert_near(m.mean, 2);
    assert_near(m.bound, 2);
    assert_int_equal(m.moved, 1);
    assert_int_equal(m.moved_bytes, 10);
    assert_near(m.traffic, 110);
    assert_near(m.off_rank, 107);
    assert_near(m.off_host, 100);
    lb_case_free(&c);
}

static void the_bound_sees_giants_and_pins(void **) {
    lb_case c = CASE_OF(3, {9, 0, 0, false}, {1, 0, 1, true}, {1, 0, 2, true});
    c.ranks[0].fixed = 2;
    assert_near(measure_present(&c).bound, 10);
    c.objects[0].pinned = true;
    assert_near(measure_present(&c).bound, 11);
    c.ranks[0].capacity = 0;
    assert_near(measure_present(&c).bound, 10);
    assert_int_equal(measure_present(&c).stranded, 1);
    lb_case_free(&c);
}

static void expect_refusal(const lb_case *c, const int32_t *to, const char *cause) {
    lb_error error;
    assert_false(lb_check_plan(&c->problem, to, &error));
    assert_string_equal(error.text, cause);
}

static void a_bad_plan_is_refused_with_its_cause(void **) {
    lb_case c = CASE_OF(3, {1, 60, 0, false}, {1, 60, 1, true}, {1, 0, 2, true});
    c.ranks[1].memory = 100;
    c.ranks[2].capacity = 0;
    lb_error error;
    assert_true(lb_check_plan(&c.problem, (int32_t[]){0, 1, 1}, &error));
    expect_refusal(&c, (int32_t[]){3, 1, 1}, "object 0 is put on rank 3, but the ranks are 0 to 2");
    expect_refusal(&c, (int32_t[]){-1, 1, 1},
                   "object 0 is put on rank -1, but the ranks are 0 to 2");
    expect_refusal(&c, (int32_t[]){0, 0, 1}, "object 1 is pinned to rank 1, but is put on rank 0");
    expect_refusal(&c, (int32_t[]){2, 1, 1}, "object 0 is put on rank 2, which has capacity 0");
    expect_refusal(&c, (int32_t[]){0, 1, 2}, "object 2 is put on rank 2, which has capacity 0");
    expect_refusal(&c, (int32_t[]){1, 1, 0}, "rank 1 is given 120 bytes, past its limit of 100");
    lb_case_free(&c);
}

static void strategies_are_found_by_name(void **) {
    assert_true(lb_strategy_named("refine")->plan == lb_refine);
    assert_true(lb_strategy_named("graph")->uses_edges);
    assert_true(lb_strategy_named("diffuse")->distributed);
    assert_null(lb_strategy_named("refin"));
}

static void the_sort_is_stable(void **) {
    uint64_t random = 1;
    lb_keyed items[200];
    lb_keyed scratch[200];
    for (uint32_t count = 0; count <= COUNT(items); count++) {
        const uint32_t mask = lb_random(&random) & (count % 2 ? 0x81008103 : 0xff0f0f00);
        for (uint32_t i = 0; i < count; i++)
            items[i] = (lb_keyed){lb_random(&random) & mask, i};
        lb_sort(items, count, scratch);
        for (size_t i = 1; i < count; i++)
            assert_true(items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].id < items[i].id));
    }
    assert_true(lb_descending(1e30) < lb_descending(1.00001));
    assert_true(lb_descending(1.00001) < lb_descending(1));
    assert_true(lb_descending(1e-30) < lb_descending(0));
}

static void check_rooms(const lb_placement *placement, const lb_rooms *rooms, size_t id) {
    const tern_lb_object *object = &placement->problem->objects[id];
    const int32_t tightest = lb_rooms_tightest(rooms, object, object->rank, SIZE_MAX);
    const int32_t widest = lb_rooms_widest(rooms, object->load, object->bytes);
    for (int32_t r = 0; (size_t)r < placement->problem->rank_count; r++) {
        if (!lb_accepts(placement, r, id))
            continue;
        assert_true(widest != LB_NOWHERE && lb_accepts(placement, widest, id));
        const double room = lb_room(placement, r, rooms->limit);
        if (room >= object->load) {
            assert_true(tightest != LB_NOWHERE && lb_accepts(placement, tightest, id));
            assert_at_most(object->load, lb_room(placement, tightest, rooms->limit));
            assert_at_most(lb_room(placement, tightest, rooms->limit), room);
            assert_at_most(room, lb_room(placement, widest, rooms->limit));
        } else {
            const tern_lb_rank *ranks = placement->problem->ranks;
            assert_at_most((placement->ranks[widest].load + object->load) / ranks[widest].capacity,
                           (placement->ranks[r].load + object->load) / ranks[r].capacity + 1e-9);
        }
    }
}

static void the_tree_of_rooms_agrees_with_a_scan(void **) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        lb_case c = awkward_case(seed, 40, 100);
        int32_t to[100];
        lb_present_placement(&c.problem, to);
        lb_placement placement;
        lb_rooms rooms;
        assert_true(lb_placement_init(&placement, &c.problem, to));
        assert_true(lb_rooms_init(&rooms, &placement));
        lb_rooms_reset(&rooms, placement.mean);
        for (size_t i = 0; i < c.problem.object_count; i++) {
            check_rooms(&placement, &rooms, i);
            lb_move(&placement, i, (int32_t)(i % c.problem.rank_count));
            lb_rooms_update(&rooms, c.objects[i].rank);
            lb_rooms_update(&rooms, to[i]);
        }
        lb_rooms_free(&rooms);
        lb_placement_free(&placement);
        lb_case_free(&c);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measures_a_plan),
        cmocka_unit_test(the_bound_sees_giants_and_pins),
        cmocka_unit_test(a_bad_plan_is_refused_with_its_cause),
        cmocka_unit_test(strategies_are_found_by_name),
        cmocka_unit_test(the_sort_is_stable),
        cmocka_unit_test(the_tree_of_rooms_agrees_with_a_scan),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
