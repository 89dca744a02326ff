/* `tern sched replay`: a workload trace under each policy, side by side. */
#include "tools/command.h"
#include "tools/option.h"
#include "tools/sched/core/options.h"
#include "tools/sched/core/plan.h"
#include "tools/sched/core/simulate.h"
#include "tools/sched/verbs.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { CORES = 256, SHARE, SHRINK, GROW, GAIN, STRICT, COST, SEED, JSON };
enum { BASELINES = 2, MOST_SCENARIOS = 16, LARGEST_FACTOR = 1000 };

static constexpr double LEAST_GAIN = 1.01;

static const struct option known[] = {
    {"cores", required_argument, nullptr, CORES},
    {"malleable", required_argument, nullptr, SHARE},
    {"shrink", required_argument, nullptr, SHRINK},
    {"grow", required_argument, nullptr, GROW},
    {"gain", required_argument, nullptr, GAIN},
    {"strict", no_argument, nullptr, STRICT},
    {"resize-cost", required_argument, nullptr, COST},
    {"seed", required_argument, nullptr, SEED},
    {"json", no_argument, nullptr, JSON},
    {"help", no_argument, nullptr, 'h'},
    {0},
};

struct study {
    struct model model;
    struct scenario scenarios[MOST_SCENARIOS];
    size_t count;
    int cores;
    bool json;
};

static bool read_shares(struct study *study, char *list, struct problem *problem) {
    study->count = BASELINES;
    for (char *item; (item = strsep(&list, ","));) {
        double percent;
        if (study->count == MOST_SCENARIOS)
            return problem_set(problem, "--malleable takes at most %d percentages",
                               MOST_SCENARIOS - BASELINES);
        if (!read_between("--malleable", item, 0, 100, &percent, problem))
            return false;
        study->scenarios[study->count++] = (struct scenario){true, percent / 100};
    }
    return true;
}

static bool read_gains(struct model *model, char *range, struct problem *problem) {
    char *least = strsep(&range, "-");
    return read_between("--gain", least, LEAST_GAIN, 2, &model->least_gain, problem) &&
           read_between("--gain", range ? range : least, model->least_gain, 2,
                        &model->greatest_gain, problem);
}

static bool read_seed(struct model *model, char *text, struct problem *problem) {
    long long seed;
    const bool good = read_whole("--seed", text, 0, INT64_MAX, &seed, problem);
    model->seed = (uint64_t)seed;
    return good;
}

static bool take(struct study *study, int option, struct problem *problem) {
    struct model *model = &study->model;
    switch (option) {
    case CORES:
        return read_count("--cores", optarg, MOST_CORES, &study->cores, problem);
    case SHARE:
        return read_shares(study, optarg, problem);
    case SHRINK:
        return read_between("--shrink", optarg, 1, LARGEST_FACTOR, &model->shrink, problem);
    case GROW:
        return read_between("--grow", optarg, 1, LARGEST_FACTOR, &model->grow, problem);
    case GAIN:
        return read_gains(model, optarg, problem);
    case STRICT:
        return model->strict = true;
    case COST:
        return read_duration("--resize-cost", optarg, &model->resize_seconds, problem);
    case SEED:
        return read_seed(model, optarg, problem);
    case JSON:
        return study->json = true;
    default:
        return false;
    }
}

static const char *name_of(const struct study *study, size_t index) {
    return index >= BASELINES ? "adaptive" : study->scenarios[index].backfill ? "easy" : "fcfs";
}

static void print_table(const struct study *study, const struct swf *trace) {
    const struct model *model = &study->model;
    printf("Simulated: %zu jobs on %d cores; %zu have no estimate, and %zu outrun theirs.\n"
           "Left out: %zu without a run time or a size, and %zu wider than the machine.\n"
           "A malleable job runs on 1/%g to %g times its size. By Amdahl's law, twice the size\n"
           "is %g to %g times as fast%s. A resize takes %g s.\n\n",
           trace->count, trace->cores, trace->unestimated, trace->overran, trace->unusable,
           trace->too_wide, model->shrink, model->grow, model->least_gain, model->greatest_gain,
           model->strict ? "; a smaller size is no more efficient" : "", model->resize_seconds);
    puts("policy    malleable   mean wait  longest wait  turnaround  slowdown  in use   resizes");
    for (size_t i = 0; i < study->count; i++) {
        const struct service s = simulate(trace, model, study->scenarios[i]);
        printf("%-9s %8g%% %9.0f s %11.0f s %9.0f s %9.1f %6.1f%% %9zu\n", name_of(study, i),
               100 * study->scenarios[i].malleable, s.mean_wait, s.longest_wait, s.mean_turnaround,
               s.mean_slowdown, 100 * s.utilisation, s.resizes);
    }
}

static void print_json(const struct study *study, const struct swf *trace) {
    const struct model *model = &study->model;
    json_t *results = json_array();
    for (size_t i = 0; i < study->count; i++) {
        const struct service s = simulate(trace, model, study->scenarios[i]);
        json_array_append_new(
            results, json_pack("{ss sf sf sf sf sf sf sf sI}", "policy", name_of(study, i),
                               "malleable", study->scenarios[i].malleable, "mean_wait", s.mean_wait,
                               "longest_wait", s.longest_wait, "mean_turnaround", s.mean_turnaround,
                               "mean_slowdown", s.mean_slowdown, "makespan", s.makespan,
                               "utilisation", s.utilisation, "resizes", (json_int_t)s.resizes));
    }
    json_t *all =
        json_pack("{sb sI si sI sI sI sI s{sf sf s[ff] sb sf sI} so}", "simulated", true, "jobs",
                  (json_int_t)trace->count, "cores", trace->cores, "unestimated",
                  (json_int_t)trace->unestimated, "overran", (json_int_t)trace->overran, "unusable",
                  (json_int_t)trace->unusable, "too_wide", (json_int_t)trace->too_wide, "model",
                  "shrink", model->shrink, "grow", model->grow, "gain", model->least_gain,
                  model->greatest_gain, "strict", model->strict, "resize_cost",
                  model->resize_seconds, "seed", (json_int_t)model->seed, "results", results);
    json_dumpf(all, stdout, JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(all);
}

int sched_replay(int argc, char **argv) {
    struct study study = {
        .model = DEFAULT_MODEL,
        .scenarios = {{false, 0}, {true, 0}, {true, 0.25}, {true, 0.5}, {true, 1}},
        .count = BASELINES + 3};
    struct problem problem;
    for (int option;
         (option = option_next("sched", argc, argv, ":h", known, &problem)) != NO_MORE_OPTIONS;) {
        if (option == 'h')
            return sched_help();
        if (!take(&study, option, &problem))
            return command_fail(EXIT_USAGE, "%s", problem.text);
    }
    if (optind + 1 != argc)
        return command_fail(EXIT_USAGE, "sched replay takes one trace; see tern sched --help");
    struct swf trace;
    if (!swf_read(&trace, argv[optind], study.cores, &problem))
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    (study.json ? print_json : print_table)(&study, &trace);
    free(trace.jobs);
    return EXIT_SUCCESS;
}
