/* The search of the stencil's knob against a sweep of all its values, and what searching costs. */
#include "driver/figures.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr int VALUES = 64;
static constexpr int FINALISTS = 3;
static constexpr int MOST_PAIRS = 9;
static constexpr int DEADLINE_SECONDS = 300;

struct scale {
    int ranks, size, stride, pairs;
    int sweep_steps, search_steps, short_steps;
};

static const struct scale FULL = {2, 2000, 1, MOST_PAIRS, 100, 6000, 400};
static const struct scale QUICK = {0, 200, VALUES, 1, 10, 3000, 10};

static struct command stencil(const struct scale *scale, int steps, const char *flags) {
    struct command command = {};
    if (scale->ranks)
        command = mpiexec_command(scale->ranks);
    add_word(&command, "%s", beside("stencil"));
    add_words(&command, words("--size=%d --steps=%d %s", scale->size, steps, flags));
    return command;
}

/* The app's exit status says that its answer is right. */
static double seconds_of(const struct scale *scale, int steps, const char *flags) {
    struct command command = stencil(scale, steps, flags);
    char *output = output_of(&command);
    const double seconds = figure_in(output, "seconds");
    free(output);
    return seconds;
}

static double seconds_at(const struct scale *scale, int tiles) {
    return seconds_of(scale, scale->sweep_steps, words("--tern-knob=tiles=%d", tiles));
}

/* The median ratio of times, in runs that alternate. */
static double ratio_of(const struct scale *scale, int tiles, int against) {
    double ratios[MOST_PAIRS];
    if (tiles == against)
        return 1;
    for (int i = 0; i < scale->pairs; i++)
        ratios[i] = seconds_at(scale, tiles) / seconds_at(scale, against);
    return median_of(ratios, (size_t)scale->pairs);
}

/* One run of each value, and then a closer look at the quickest few. */
static int sweep(const struct scale *scale) {
    double seconds[VALUES + 1];
    for (int tiles = 1; tiles <= VALUES; tiles++)
        seconds[tiles] = (tiles - 1) % scale->stride ? INFINITY : seconds_at(scale, tiles);
    int best = 0;
    for (int place = 0; place < FINALISTS; place++) {
        int next = 1;
        for (int tiles = 1; tiles <= VALUES; tiles++)
            next = seconds[tiles] < seconds[next] ? tiles : next;
        if (isinf(seconds[next]))
            break;
        seconds[next] = INFINITY;
        best = !best || ratio_of(scale, next, best) < 1 ? next : best;
    }
    return best;
}

struct found {
    int tiles, trials;
    bool settled;
};

/* Follows --tern-tune-log to the end of the first search. */
static struct found read_log(char *log, int start) {
    struct found found = {.tiles = start};
    for (const char *line; !found.settled && (line = strsep(&log, "\n"));) {
        const char *better = strstr(line, "improved tiles=");
        if (better)
            found.tiles = (int)strtol(strchr(better, '=') + 1, nullptr, 10);
        found.trials += strstr(line, "tried tiles=") != nullptr;
        found.settled = strstr(line, "settled tiles=");
    }
    return found;
}

static void bench_search(const struct scale *scale, int start, int best) {
    struct command command = stencil(scale, scale->search_steps,
                                     words("--tern-tune-log --tern-knob-start=tiles=%d", start));
    struct outcome outcome = run_command(&command, nullptr, DEADLINE_SECONDS);
    if (outcome.failure)
        errx(EXIT_FAILURE, "the stencil %s:\n%s%s", outcome.failure, outcome.output,
             outcome.errors);
    const struct found found = read_log(outcome.errors, start);
    free_outcome(&outcome);
    free_command(&command);

    const double at_start = ratio_of(scale, start, best);
    const double at_end = ratio_of(scale, found.tiles, best);
    report(words("tuning-from-%d-time", start), at_end, "of the sweep's best", 1.05,
           words("found %d tiles, and the sweep %d; its start takes %.2f", found.tiles, best,
                 at_start));
    report(words("tuning-from-%d-trials", start), (double)found.trials / VALUES, "of the sweep's",
           0.25, words("%d trials%s", found.trials, found.settled ? "" : "; the run ended first"));
}

static void bench_cost(const struct scale *scale) {
    double ratios[MOST_PAIRS];
    for (int i = 0; i < scale->pairs; i++)
        ratios[i] = seconds_of(scale, scale->short_steps, "--tern-tune=time") /
                    seconds_of(scale, scale->short_steps, "--tern-tune=off");
    report("tuning-cost", median_of(ratios, (size_t)scale->pairs), "of the time with no search",
           1.01, words("%d steps, default flags", scale->short_steps));
}

int main(int argc, char **argv) {
    const settings s = read_settings(
        argc, argv, "Compares the search of the stencil's number of tiles with a sweep of all 64.");
    const struct scale *scale = s.quick ? &QUICK : &FULL;
    const int best = sweep(scale);
    bench_search(scale, 1, best);
    if (!s.quick) {
        bench_search(scale, VALUES / 4, best);
        bench_search(scale, VALUES, best);
    }
    bench_cost(scale);
    return EXIT_SUCCESS;
}
