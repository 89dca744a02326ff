/* The cost of planning: refine on one rank, and diffuse simulated on many. */
#include "plan.h"

#include "lb/diffuse/simulate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static lb_case generate(const lb_shape *shape, size_t objects, size_t ranks) {
    lb_case c;
    if (!lb_case_generate(&c, (lb_recipe){shape, objects, ranks, 1, false}))
        app_fail("out of memory");
    return c;
}

static void time_refine(const char *name, const lb_shape *shape, size_t objects, size_t ranks,
                        int repeats, double target) {
    lb_case c = generate(shape, objects, ranks);
    const lb_trial trial = best_trial(&c.problem, lb_refine, repeats, nullptr);
    report(words("%s-%s", name, shape->name), 1e3 * trial.seconds, "ms", target,
           words("%zu objects on %zu ranks, best of %d; max/mean %.3f, %zu moved", objects, ranks,
                 repeats, imbalance(&trial), trial.after.moved));
    lb_case_free(&c);
}

void bench_refine(const settings *s) {
    const size_t shrink = s->quick ? 64 : 1;
    time_refine("refine-pair", lb_shape_named("ramp"), 10000, 2, s->quick ? 3 : 100, NAN);
    time_refine("refine-pair", lb_shape_named("grown"), 10000, 2, s->quick ? 3 : 100, NAN);
    for (size_t i = 0; i < lb_shape_count; i++)
        time_refine("refine-large", &lb_shapes[i], 1000000 / shrink, 16384 / shrink,
                    s->quick ? 1 : 3, s->quick ? NAN : 1000);
}

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The busiest rank's time. A rank counts with its best run, in either order, or the figure would
 * show only interrupts and the upkeep of the heap that all simulated ranks share.
 */
static double simulate(const tern_lb_problem *problem, int repeats, int32_t *to,
                       lb_simulation *simulation) {
    double *least = app_allocate(problem->rank_count, sizeof *least);
    double *seconds = app_allocate(problem->rank_count, sizeof *seconds);
    double busiest = 0;
    for (int run = 0; run < repeats; run++) {
        memset(seconds, 0, problem->rank_count * sizeof *seconds);
        *simulation =
            (lb_simulation){.clock = thread_seconds, .seconds = seconds, .reverse = run % 2};
        if (!lb_simulate_diffuse(problem, to, simulation))
            app_fail("out of memory");
        busiest = 0;
        for (size_t r = 0; r < problem->rank_count; r++) {
            least[r] = run == 0 ? seconds[r] : fmin(least[r], seconds[r]);
            busiest = fmax(busiest, least[r]);
        }
    }
    free(least);
    free(seconds);
    return busiest;
}

typedef struct rank_cost {
    double microseconds, kibibytes;
} rank_cost;

static rank_cost run_diffuse(const lb_shape *shape, size_t ranks, int repeats) {
    enum { OBJECTS_PER_RANK = 8 };
    lb_case c = generate(shape, OBJECTS_PER_RANK * ranks, ranks);
    int32_t *to = app_allocate(c.problem.object_count, sizeof *to);
    lb_simulation simulation = {};
    const double seconds = simulate(&c.problem, repeats, to, &simulation);
    lb_trial trial;
    lb_error error = {"out of memory"};
    if (!lb_check_plan(&c.problem, to, &error) || !lb_measure(&c.problem, to, &trial.after))
        app_fail("%s", error.text);
    const rank_cost cost = {1e6 * seconds, (double)simulation.most_memory / 1024};
    report(words("diffuse-%zu-%s", ranks, shape->name), imbalance(&trial), "max/mean", 1.05,
           words("simulated; %d objects a rank, %zu rounds, %zu moved; at most %.0f us, %.0f KiB "
                 "held and %zu KiB of messages a rank",
                 OBJECTS_PER_RANK, simulation.rounds, trial.after.moved, cost.microseconds,
                 cost.kibibytes, simulation.most_traffic / 1024));
    free(to);
    lb_case_free(&c);
    return cost;
}

void bench_diffuse(const settings *s) {
    const size_t smallest = 256;
    const size_t largest = s->quick ? 2048 : 131072;
    const lb_shape *ramp = lb_shape_named("ramp");
    const rank_cost first = run_diffuse(ramp, smallest, 3);
    rank_cost last = first;
    for (size_t ranks = 8 * smallest; ranks <= largest; ranks *= 8)
        last = run_diffuse(ramp, ranks, 3);
    run_diffuse(lb_shape_named("hotspot"), largest, 2);

    const double logarithmic = log((double)largest) / log((double)smallest);
    const char *note = words("simulated; the busiest rank of %zu over that of %zu, against the "
                             "ratio of their logarithms",
                             largest, smallest);
    report("diffuse-time-growth", last.microseconds / first.microseconds, "ratio",
           s->quick ? NAN : logarithmic, note);
    report("diffuse-memory-growth", last.kibibytes / first.kibibytes, "ratio", logarithmic, note);
}
