#include "plan.h"

#include <err.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

void app_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

lb_trial best_trial(const tern_lb_problem *problem, lb_planner *plan, int repeats, int32_t *to) {
    int32_t *own = to ? nullptr : app_allocate(problem->object_count, sizeof *own);
    lb_trial best = {.seconds = INFINITY};
    for (int i = 0; i < repeats; i++) {
        lb_trial trial;
        lb_error error;
        if (!lb_try(problem, plan, to ? to : own, &trial, &error))
            app_fail("%s", error.text);
        if (trial.seconds < best.seconds)
            best = trial;
    }
    free(own);
    return best;
}

int main(int argc, char **argv) {
    const settings s = read_settings(
        argc, argv,
        "Measures the load-balancing strategies. DIR holds lb/nolb-data/ and graphs/4elt.graph;\n"
        "without it, the recorded loads are skipped and the mesh is generated.");
    bench_recorded(&s);
    bench_mesh(&s);
    bench_refine(&s);
    bench_diffuse(&s);
    return EXIT_SUCCESS;
}
