/* The adaptive policy against EASY, in simulation: nothing here is a timing. */
#include "driver/figures.h"
#include "tools/sched/core/simulate.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

enum { GENERATED_JOBS = 20000, QUICK_JOBS = 500, GENERATED_CORES = 64, SLOW_RESIZE_SECONDS = 60 };

/* Sizes are powers of two, times span three decades, and the load is about 75%. */
static struct swf generate(size_t count) {
    struct swf trace = {
        .jobs = must(calloc(count, sizeof *trace.jobs)), .count = count, .cores = GENERATED_CORES};
    unsigned short seed[3] = {1, 2, 3};
    double now = 0;
    for (struct swf_job *job = trace.jobs; job < trace.jobs + count; job++) {
        job->submitted = now -= 550 * log(1 - erand48(seed));
        job->seconds = 10 * pow(1000, erand48(seed));
        job->estimate = job->seconds * (1 + 4 * erand48(seed));
        job->size = 1 << (int)(7 * erand48(seed));
    }
    return trace;
}

/* Returns the mean wait as a share of EASY's. */
static double compare(const char *name, const struct service *ours, const struct service *easy,
                      bool targeted) {
    const double wait = ours->mean_wait / easy->mean_wait;
    report(words("%s-wait", name), wait, "of EASY", targeted ? 0.5 : NAN,
           words("simulated; %.0f s against %.0f s", ours->mean_wait, easy->mean_wait));
    report(words("%s-turnaround", name), ours->mean_turnaround / easy->mean_turnaround, "of EASY",
           targeted ? 1 : NAN,
           words("simulated; %.0f s against %.0f s", ours->mean_turnaround, easy->mean_turnaround));
    return wait;
}

int main(int argc, char **argv) {
    const settings s = read_settings(
        argc, argv,
        "Simulates tern sched on a workload trace. DIR holds swf/KTH-SP2-1996-2.1-cln.swf;\n"
        "without it the trace is generated, and has no targets.");
    const bool recorded = s.data && !s.quick;
    struct swf trace;
    struct problem problem;
    if (!recorded)
        trace = generate(s.quick ? QUICK_JOBS : GENERATED_JOBS);
    else if (!swf_read(&trace, words("%s/swf/KTH-SP2-1996-2.1-cln.swf", s.data), 0, &problem))
        errx(EXIT_FAILURE, "%s", problem.text);
    report("jobs", (double)trace.count, "jobs", NAN, recorded ? "KTH SP2" : "generated");

    struct model strict = DEFAULT_MODEL, slow = DEFAULT_MODEL, ungrown = DEFAULT_MODEL;
    strict.strict = ungrown.strict = true;
    slow.resize_seconds = SLOW_RESIZE_SECONDS;
    ungrown.grow = 1;
    const struct {
        const char *name;
        const struct model *model;
        struct scenario scenario;
    } rows[] = {{"malleable-100", &DEFAULT_MODEL, {true, 1}},
                {"malleable-50", &DEFAULT_MODEL, {true, 0.5}},
                {"malleable-25", &DEFAULT_MODEL, {true, 0.25}},
                {"strict", &strict, {true, 1}},
                {"strict-no-growth", &ungrown, {true, 1}},
                {"resize-60s", &slow, {true, 1}},
                {"fcfs", &DEFAULT_MODEL, {false, 0}}};
    const struct service easy = simulate(&trace, &DEFAULT_MODEL, (struct scenario){true, 0});
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const struct service ours = simulate(&trace, rows[i].model, rows[i].scenario);
        const double wait = compare(rows[i].name, &ours, &easy, recorded && !i);
        if (!(wait > 0 && ours.utilisation <= 1 && ours.mean_turnaround > ours.mean_wait))
            errx(EXIT_FAILURE, "the result of %s is impossible", rows[i].name);
    }
    free(trace.jobs);
    return EXIT_SUCCESS;
}
