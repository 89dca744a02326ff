/* Results as rows, which are JSON objects; the table is drawn from those. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "contest.h"

/* A row for each goal and state. */
void report_contest(struct bench *bench, const char *group, const struct contest *contest);

/* Runs tern-bench-planning, and reports its lines. */
void report_figures(struct bench *bench, const char *group);

/* table.c */
void print_heading(const struct group *group);
void print_row(const json_t *row);
void print_plan_row(const json_t *row);

#endif
