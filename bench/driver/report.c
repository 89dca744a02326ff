#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const state_names[] = {[NEAR] = "near", [FAR] = "far", [CHANGED] = "changed"};

static json_t *number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static void add_row(struct bench *bench, json_t *row, void (*print)(const json_t *)) {
    if (!bench->json) {
        print(row);
    }
    json_array_append_new(bench->rows, row);
}

static json_t *new_row(const char *group, const char *name, const char *verdict, const char *note) {
    return json_pack("{ss ss ss? ss?}", "group", group, "case", name, "verdict", verdict, "note",
                     note);
}

static void add_failure(struct bench *bench, const char *group, const char *name) {
    bench->failed = true;
    add_row(bench, new_row(group, name, "failed", nullptr), print_row);
}

/* Only a comparison with every rival that the goal names can say that it is met. */
static const char *verdict_of(const struct bench *bench, const struct goal *goal, double value,
                              bool complete) {
    if (bench->quick) {
        return "checked";
    }
    if (goal->target == 0 || isnan(value)) {
        return nullptr;
    }
    const bool met = goal->at_least ? value >= goal->target : value <= goal->target;
    return !met ? "missed" : complete ? "met" : nullptr;
}

static json_t *samples_of(const struct contest *contest, int goal, enum state state) {
    json_t *list = json_array();
    for (size_t i = 0; i < contest->samples.count; i++) {
        const struct sample *sample = &contest->samples.each[i];
        if (sample->state == state && !isnan(sample->figures[goal])) {
            json_array_append_new(list, json_pack("{ss so so}", "of",
                                                  contest->contenders[sample->contender].label,
                                                  "value", number(sample->figures[goal]), "line",
                                                  number(sample->line)));
        }
    }
    return list;
}

static json_t *peers_of(const struct contest *contest, int goal, enum state state) {
    json_t *peers = json_object();
    for (int i = 1; i < contest->count; i++) {
        const double figure = median_figure(&contest->samples, i, goal, state);
        if (!isnan(figure)) {
            json_object_set_new(peers, contest->contenders[i].label, number(figure));
        }
    }
    return peers;
}

static const char *unit_of(const char *figure) {
    static const char *const times[] = {"blocked", "stalled", "first", "second-kill", "whole"};
    for (size_t i = 0; figure && i < sizeof times / sizeof *times; i++) {
        if (strcmp(figure, times[i]) == 0) {
            return "s";
        }
    }
    return !figure ? "s" : strcmp(figure, "bytes") == 0 ? "B" : "";
}

/* Adds the row, if Tern has a sample in this state. */
static bool add_goal(struct bench *bench, const char *group, const struct contest *contest,
                     int index, enum state state) {
    const struct goal *goal = &contest->which->goals[index];
    const struct comparison result = compare(&contest->samples, goal->against, index, state);
    if (isnan(result.tern)) {
        return false;
    }
    const char *note = contest->absent[index];
    double judged = goal->against ? result.ratio : result.tern;
    if (state == CHANGED) {
        judged = NAN;
        note = "the cores' distance changed during every run";
    } else if (isnan(judged) && !note) {
        note = "a rival has no sample in this state";
    }
    json_t *row =
        new_row(group, contest->which->name, verdict_of(bench, goal, judged, !note), note);
    const bool compared = goal->against && !isnan(judged);
    json_object_update_new(
        row, json_pack("{ss ss ss so so ss? so so sb so}", "figure",
                       goal->figure ? goal->figure : "time", "unit", unit_of(goal->figure), "state",
                       bench->quick ? "" : state_names[state], "value", number(result.tern),
                       "peers", peers_of(contest, index, state), "against",
                       compared ? contest->contenders[result.best].label : nullptr, "ratio",
                       number(compared ? judged : NAN), "target",
                       number(goal->target > 0 ? goal->target : NAN), "at_least", goal->at_least,
                       "samples", samples_of(contest, index, state)));
    add_row(bench, row, print_row);
    return true;
}

void report_contest(struct bench *bench, const char *group, const struct contest *contest) {
    const struct bench_case *which = contest->which;
    if (contest->failed) {
        add_failure(bench, group, which->name);
        return;
    }
    if (contest->count == 0) {
        add_row(bench, new_row(group, which->name, "skipped", contest->absent[0]), print_row);
        return;
    }
    for (int goal = 0; goal < goal_count(which); goal++) {
        const bool near = add_goal(bench, group, contest, goal, NEAR);
        if (!add_goal(bench, group, contest, goal, FAR) && !near) {
            add_goal(bench, group, contest, goal, CHANGED);
        }
    }
}

static bool add_plan(struct bench *bench, const char *group, const char *line) {
    json_t *plan = json_loads(line, 0, nullptr);
    const char *name = json_string_value(json_object_get(plan, "case"));
    if (name) {
        const json_t *met = json_object_get(plan, "met");
        const char *verdict = !json_is_boolean(met) ? nullptr
                              : json_is_true(met)   ? "met"
                                                    : "missed";
        json_t *row = new_row(group, name, bench->quick ? nullptr : verdict, nullptr);
        json_object_del(plan, "met");
        json_object_update(row, plan);
        add_row(bench, row, print_plan_row);
    }
    json_decref(plan);
    return name != nullptr;
}

void report_figures(struct bench *bench, const char *group) {
    char program[64];
    snprintf(program, sizeof program, "tern-bench-%s", group);
    if (!have_program(bench, program)) {
        add_row(bench, new_row(group, group, "skipped", "its program is not built"),
                print_plan_row);
        return;
    }
    struct command command = {};
    add_word(&command, "%s/%s", bench->folder, program);
    add_words(&command, bench->quick ? "--quick" : nullptr);
    if (bench->data) {
        add_word(&command, "--data");
        add_word(&command, "%s", bench->data);
    }
    struct outcome outcome = run_command(&command, nullptr, 10 * bench->deadline);
    char *rest = outcome.output;
    for (const char *line = nullptr; !outcome.failure && (line = strsep(&rest, "\n"));) {
        if (*line && !add_plan(bench, group, line)) {
            outcome.failure = "printed a line that is no result";
        }
    }
    if (outcome.failure) {
        explain_failure(group, program, &outcome);
        add_failure(bench, group, group);
    }
    free_outcome(&outcome);
    free_command(&command);
}
