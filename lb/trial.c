#include "lb/trial.h"

#include <time.h>

bool lb_try(const tern_lb_problem *problem, lb_planner *plan, int32_t *to, lb_trial *trial,
            lb_error *error) {
    struct timespec start;
    struct timespec end;
    lb_present_placement(problem, to);
    clock_gettime(CLOCK_MONOTONIC, &start);
    const bool planned = plan(problem, to);
    clock_gettime(CLOCK_MONOTONIC, &end);
    trial->seconds =
        (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
    if (planned && !lb_check_plan(problem, to, error))
        return false;
    return (planned && lb_measure(problem, to, &trial->after)) || lb_fail(error, "out of memory");
}
