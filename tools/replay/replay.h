/* What the files of `tern replay` share. */
#ifndef TOOLS_REPLAY_H
#define TOOLS_REPLAY_H

#include "lb/case.h"
#include "lb/trial.h"

typedef struct replay_options {
    const char *directory;       /* nullptr for a synthetic case */
    const lb_strategy *strategy; /* nullptr for all */
    int64_t phase;               /* negative for the last */
    lb_recipe recipe;
    const char *save_in;
    bool json, help;
} replay_options;

bool replay_parse(replay_options *options, int argc, char **argv, lb_error *error);
void replay_print_help(void);

typedef struct replay_row {
    const lb_strategy *strategy;
    lb_trial trial;
} replay_row;

typedef struct replay_report {
    const tern_lb_problem *problem;
    int64_t phase;
    const int64_t *phases; /* that were recorded */
    size_t phase_count, loose_edges;
    lb_measures before;
    replay_row *rows;
    size_t row_count;
} replay_report;

void replay_print_table(const replay_report *report);

/* Of the one row, or of all with more detail. False if memory ran out. */
bool replay_print_result(const replay_report *report);
bool replay_print_comparison(const replay_report *report);

/* As phase 0 of a new recording. Objects, and edges by their sender, are in order of rank. */
bool replay_save(const tern_lb_problem *problem, const char *directory, lb_error *error);

#endif
