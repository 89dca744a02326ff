#include "tools/replay/replay.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

enum { MOST_PHASES_LISTED = 12 };

static void print_source(const replay_report *report) {
    if (report->phase_count == 0) {
        fputs("synthetic case", stdout);
        return;
    }
    fputs("recorded phases:", stdout);
    for (size_t i = 0; i < report->phase_count; i++) {
        if (i + 1 < MOST_PHASES_LISTED || i + 1 == report->phase_count)
            printf(" %" PRId64, report->phases[i]);
        else if (i + 1 == MOST_PHASES_LISTED)
            fputs(" ...", stdout);
    }
    printf("\nphase %" PRId64, report->phase);
}

static void print_heading(const replay_report *report) {
    const tern_lb_problem *problem = report->problem;
    size_t pinned = 0;
    for (size_t i = 0; i < problem->object_count; i++)
        pinned += problem->objects[i].pinned;
    print_source(report);
    printf(": %zu ranks, %zu objects (%zu pinned), %zu edges\n", problem->rank_count,
           problem->object_count, pinned, problem->edge_count);
    if (report->loose_edges > 0)
        printf("edges left out, as an end is not a task: %zu\n", report->loose_edges);
    if (report->before.stranded > 0)
        printf("objects that start on ranks with no capacity: %zu\n", report->before.stranded);
    printf("no placement has max/mean below %.3f\n\n",
           lb_over_mean(&report->before, report->before.bound));
}

static void print_measures(const char *name, const lb_measures *m) {
    printf("%-9s %9.3f %10zu %14" PRIu64 " %15.0f %15.0f", name, lb_over_mean(m, m->max), m->moved,
           m->moved_bytes, m->off_rank, m->off_host);
}

void replay_print_table(const replay_report *report) {
    print_heading(report);
    printf("%-9s %9s %10s %14s %15s %15s %10s\n", "strategy", "max/mean", "moved", "bytes moved",
           "off-rank bytes", "off-host bytes", "seconds");
    print_measures("(before)", &report->before);
    putchar('\n');
    for (size_t i = 0; i < report->row_count; i++) {
        const replay_row *row = &report->rows[i];
        print_measures(row->strategy->name, &row->trial.after);
        printf(" %10.6f%s\n", row->trial.seconds,
               row->strategy->distributed ? " (all ranks, simulated)" : "");
    }
}

/* Failures to write are found when standard output is flushed. */
static bool print_json(json_t *value) {
    if (!value)
        return false;
    json_dumpf(value, stdout, JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(value);
    return true;
}

static json_t *result_of(const replay_report *report, const lb_trial *trial) {
    const lb_measures *before = &report->before;
    return json_pack("{sf sf sf sI sf}", "before", lb_over_mean(before, before->max), "after",
                     lb_over_mean(&trial->after, trial->after.max), "bound",
                     lb_over_mean(before, before->bound), "moved", (json_int_t)trial->after.moved,
                     "seconds", trial->seconds);
}

bool replay_print_result(const replay_report *report) {
    return print_json(result_of(report, &report->rows[0].trial));
}

static json_t *details_of(const replay_report *report, const replay_row *row) {
    const lb_measures *after = &row->trial.after;
    json_t *result = result_of(report, &row->trial);
    json_t *more = json_pack("{sI sf sf sb}", "moved_bytes", (json_int_t)after->moved_bytes,
                             "off_rank_bytes", after->off_rank, "off_host_bytes", after->off_host,
                             "simulated", row->strategy->distributed);
    if (json_object_update_new(result, more) == 0)
        return result;
    json_decref(result);
    return nullptr;
}

bool replay_print_comparison(const replay_report *report) {
    json_t *strategies = json_object();
    for (size_t i = 0; i < report->row_count; i++) {
        const replay_row *row = &report->rows[i];
        if (json_object_set_new(strategies, row->strategy->name, details_of(report, row)) != 0) {
            json_decref(strategies);
            return false;
        }
    }
    return print_json(json_pack("{sI sI sI sf sf so}", "phase", (json_int_t)report->phase, "ranks",
                                (json_int_t)report->problem->rank_count, "objects",
                                (json_int_t)report->problem->object_count, "off_rank_bytes",
                                report->before.off_rank, "off_host_bytes", report->before.off_host,
                                "strategies", strategies));
}
