/* One run of one contender. */
#ifndef BENCH_LAUNCH_H
#define BENCH_LAUNCH_H

#include "bench.h"
#include "cases.h"
#include "command.h"

struct contender {
    const struct bench_case *which;
    enum role role;
    const char *strategy; /* with the period, for SWEEP */
    int period;
    char label[32];
};

/* Why the contender can't run here, or nullptr. */
const char *why_absent(const struct bench *bench, const struct contender *contender);

int ranks_of(const struct contender *contender);

struct outcome launch(const struct bench *bench, const struct contender *contender);

/* Whether a program was built beside this one. */
bool have_program(const struct bench *bench, const char *name);

/* Says on standard error how a run went wrong. */
void explain_failure(const char *name, const char *label, const struct outcome *outcome);

#endif
