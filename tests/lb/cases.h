/* Problems and load data for the tests. Any failure fails the test. */
#ifndef TESTS_LB_CASES_H
#define TESTS_LB_CASES_H

#include "support.h"

#include "lb/case.h"
#include "lb/trial.h"

#include <math.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Objects as {load, bytes, rank, pinned}, with room for 64 edges. */
#define CASE_OF(ranks, ...)                                 \
    case_of((ranks), (const tern_lb_object[]){__VA_ARGS__}, \
            sizeof((const tern_lb_object[]){__VA_ARGS__}) / sizeof(tern_lb_object))
lb_case case_of(size_t rank_count, const tern_lb_object *objects, size_t object_count);

/* With edges. */
lb_case shaped_case(const char *shape, size_t object_count, size_t rank_count, uint64_t seed);

/* Mixes all that is awkward: capacities, fixed loads, pins, memory limits, zeros and giants. */
lb_case awkward_case(uint64_t seed, size_t most_ranks, size_t most_objects);

/* A plan that has passed lb_check_plan. `to` lasts until the next one is made. */
typedef struct plan {
    const int32_t *to;
    lb_measures measures;
    double imbalance; /* max over mean */
} plan;

plan plan_with(lb_planner *planner, const lb_case *c);
lb_measures measure_present(const lb_case *c);

/* Makes the plan the present placement. */
void carry_out(lb_case *c, plan p);

#define assert_at_most(value, limit) check_at_most((value), (limit), #value, __LINE__)
#define assert_near(value, expected) \
    check_at_most(fabs((value) - (expected)), 1e-9, "the error of " #value, __LINE__)
void check_at_most(double value, double limit, const char *what, int line);

/* Writes a file in the folder, with each ' as ", and returns the folder. */
const char *put_json(const char *folder, const char *name, const char *text);
void put_bytes(const char *folder, const char *name, const void *bytes, size_t size);

#endif
