#include "contest.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const strategies[] = {"greedy", "refine", "graph", "diffuse"};
static const int periods[] = {3, 10, 30, 100};
enum {
    STRATEGIES = sizeof strategies / sizeof *strategies,
    PERIODS = sizeof periods / sizeof *periods,
    FINALISTS = 3,
    CLOSE_SAMPLES = 15
};

int goal_count(const struct bench_case *which) {
    int count = 1;
    while (count < MAX_GOALS && (which->goals[count].against || which->goals[count].figure)) {
        count++;
    }
    return count;
}

static const char *label_of(enum role role) {
    static const char *const labels[] = {"Tern",           "floor",
                                         "raw MPI",        "Charm++ threads",
                                         "Charm++ MPI",    "Charm++ TRAM",
                                         "defaults",       "unbalanced",
                                         "perfect",        "sweep",
                                         "Charm++ syncft", "mpiexec",
                                         "cold launch",    "cold launch + floor"};
    return labels[__builtin_ctz(role)];
}

static unsigned roles_of(const struct bench_case *which) {
    unsigned roles = TERN;
    roles |= which->floor ? FLOOR : 0;
    roles |= which->raw ? RAW_MPI : 0;
    if (which->twin && !which->supervised) {
        roles |= which->two_hosts ? CHARM_MPI : CHARM;
    }
    for (int goal = 0; goal < MAX_GOALS; goal++) {
        roles |= which->goals[goal].against;
    }
    return roles;
}

/* Every run of one app on one input must end in the same state. */
static const char *check_result(struct contest *contest, const char *output) {
    const char *verified = find_line(output, "verified");
    if (!verified || strncmp(verified, "yes", 3) != 0 || !find_line(output, "seconds")) {
        return "did not verify its result";
    }
    const char *line = find_line(output, "checksum");
    if (!line) {
        return nullptr;
    }
    char checksum[sizeof contest->checksum];
    snprintf(checksum, sizeof checksum, "%.*s", (int)strcspn(line, "\n"), line);
    if (!contest->checksum[0]) {
        memcpy(contest->checksum, checksum, sizeof checksum);
    }
    return strcmp(checksum, contest->checksum) == 0 ? nullptr : "gave another checksum";
}

static double read_figure(const struct contender *contender, const struct outcome *outcome,
                          const char *name) {
    const struct bench_case *which = contender->which;
    if (name ? strcmp(name, "whole") == 0 : which->whole_launch) {
        return outcome->seconds;
    }
    const char *line = find_line(outcome->output, name ? name : "seconds");
    const double figure = line ? strtod(line, nullptr) : NAN;
    const double capacity = which->ranks - (which->disturbed ? 0.5 : 0);
    return contender->role == PERFECT ? figure / capacity : figure;
}

static double floor_of(const struct bench *bench, const struct bench_case *which) {
    const struct work work = work_of(which, bench->quick, 0);
    return which->floor(&work, bench->machine.cpus);
}

static void run_once(const struct bench *bench, struct contest *contest,
                     const struct contender *contender, double figures[MAX_GOALS]) {
    const struct bench_case *which = contest->which;
    if (contender->role == FLOOR) {
        const double seconds = floor_of(bench, which);
        for (int goal = 0; goal < MAX_GOALS; goal++) {
            figures[goal] = which->goals[goal].figure ? NAN : seconds;
        }
        return;
    }
    struct outcome outcome = launch(bench, contender);
    if (!outcome.failure) {
        outcome.failure = check_result(contest, outcome.output);
    }
    for (int goal = 0; goal < MAX_GOALS; goal++) {
        figures[goal] = read_figure(contender, &outcome, which->goals[goal].figure);
        if (!outcome.failure && contender->role == TERN && isnan(figures[goal])) {
            outcome.failure = "left out a figure";
        }
    }
    if (contender->role == ALLOWANCE) {
        figures[0] += floor_of(bench, which);
    }
    if (outcome.failure) {
        explain_failure(which->name, contender->label, &outcome);
        contest->failed = true;
    }
    free_outcome(&outcome);
}

struct trial {
    struct contender contender;
    double seconds;
};

static int faster_first(const void *left, const void *right) {
    const struct trial *a = left;
    const struct trial *b = right;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

/* One run of each setting picks the finalists, which are then timed afresh. The least of many
 * noisy times would flatter the sweep. */
static void enter_finalists(const struct bench *bench, struct contest *contest) {
    const struct bench_case *which = contest->which;
    struct trial trials[STRATEGIES * PERIODS];
    const size_t count = bench->quick ? 1 : STRATEGIES * PERIODS;
    for (size_t i = 0; i < count && !contest->failed; i++) {
        struct contender *contender = &trials[i].contender;
        *contender = (struct contender){which->sweep_of ? find_case(which->sweep_of) : which, SWEEP,
                                        strategies[i / PERIODS], periods[i % PERIODS], ""};
        snprintf(contender->label, sizeof contender->label, "%s every %d", contender->strategy,
                 contender->period);
        double figures[MAX_GOALS] = {};
        if (count > FINALISTS) {
            run_once(bench, contest, contender, figures);
        }
        trials[i].seconds = figures[0];
    }
    if (contest->failed) {
        return;
    }
    qsort(trials, count, sizeof *trials, faster_first);
    for (size_t i = 0; i < count && i < FINALISTS; i++) {
        contest->contenders[contest->count++] = trials[i].contender;
    }
}

static void enter(const struct bench *bench, struct contest *contest, enum role role) {
    struct contender contender = {
        .which = role == ALLOWANCE ? find_case("recover-small") : contest->which, .role = role};
    snprintf(contender.label, sizeof contender.label, "%s", label_of(role));
    const char *absent =
        bench->tern_only && role > FLOOR ? "--tern-only" : why_absent(bench, &contender);
    if (!absent && role == SWEEP) {
        enter_finalists(bench, contest);
    } else if (!absent) {
        contest->contenders[contest->count++] = contender;
    }
    for (int goal = 0; absent && goal < MAX_GOALS; goal++) {
        if (role == TERN || role & contest->which->goals[goal].against) {
            contest->absent[goal] = absent;
        }
    }
}

/* Every other round runs backwards, so that a drift of the machine favours nobody. */
static void run_round(const struct bench *bench, struct contest *contest, int round) {
    double before = floor_line(nullptr, bench->machine.cpus);
    for (int i = 0; i < contest->count && !contest->failed; i++) {
        const int next = round % 2 ? contest->count - 1 - i : i;
        struct sample *sample = &contest->samples.each[contest->samples.count++];
        run_once(bench, contest, &contest->contenders[next], sample->figures);
        const double after = floor_line(nullptr, bench->machine.cpus);
        sample->role = contest->contenders[next].role;
        sample->contender = next;
        sample->state = bench->quick ? NEAR : state_between(before, after, 1e-9 * bench->far_ns);
        sample->line = (before + after) / 2;
        before = after;
    }
}

static bool all_ran_in(const struct contest *contest, enum state state) {
    for (int i = 0; i < contest->count; i++) {
        if (contest->contenders[i].role != FLOOR &&
            isnan(median_figure(&contest->samples, i, 0, state))) {
            return false;
        }
    }
    return true;
}

struct contest hold_contest(const struct bench *bench, const struct bench_case *which) {
    struct contest contest = {.which = which};
    enter(bench, &contest, TERN);
    for (unsigned role = FLOOR; role <= LAST_ROLE && contest.count > 0; role <<= 1) {
        if (role & roles_of(which)) {
            enter(bench, &contest, (enum role)role);
        }
    }
    const int rounds = which->close && !bench->quick && bench->samples < CLOSE_SAMPLES
                           ? CLOSE_SAMPLES
                           : bench->samples;
    /* Extra rounds give contenders that have shared no state another chance. */
    const int most_rounds = rounds + 4;
    contest.samples.each = calloc((size_t)most_rounds * MAX_CONTENDERS, sizeof(struct sample));
    if (!contest.samples.each) {
        err(EXIT_FAILURE, "cannot hold the samples");
    }
    for (int round = 0; round < most_rounds && !contest.failed; round++) {
        if (round >= rounds && (all_ran_in(&contest, NEAR) || all_ran_in(&contest, FAR))) {
            break;
        }
        run_round(bench, &contest, round);
    }
    return contest;
}
