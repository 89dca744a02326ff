/* Figures taken at one size and at ten times that. */
#ifndef BENCH_COMMANDS_GROWTH_H
#define BENCH_COMMANDS_GROWTH_H

#include "driver/figures.h"

enum { GROWTH = 10, MOST_FIGURES = 24 };

/* Starts zeroed. Both sizes record the same figures in the same order. */
struct growth {
    struct {
        const char *name, *unit;
        double value;
    } figures[MOST_FIGURES];
    size_t count;
};

void growth_add(struct growth *growth, const char *name, double value, const char *unit);

/* Runs `tern ARGUMENTS`, which has to succeed, and adds its time. */
void growth_time(struct growth *growth, const char *name, const char *arguments);

/* Prints a line for each figure of `large`. Without `small`, it has no ratio. */
void growth_report(const char *suffix, const struct growth *small, const struct growth *large,
                   const char *size);

#endif
