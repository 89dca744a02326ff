/* For a group that is a program of its own, tern-bench-GROUP, which prints one JSON object a line.
 * Any failure ends it. */
#ifndef BENCH_FIGURES_H
#define BENCH_FIGURES_H

#include "command.h"

typedef struct settings {
    const char *data; /* nullptr if there is none */
    bool quick;
} settings;

settings read_settings(int argc, char **argv, const char *description);

/* Formats into storage that lasts for the next few calls. */
__attribute__((format(printf, 1, 2))) const char *words(const char *format, ...);

/* Prints a line. A target is an upper limit; NAN for none, and as a value for a skipped case. */
void report(const char *name, double value, const char *unit, double target, const char *note);

/* The path of a program that was built beside this one, as `words` gives it. */
const char *beside(const char *name);

/* The start of a command that runs this many ranks on this host, unbound: add a program. */
struct command mpiexec_command(int ranks);

/* Runs the command and frees it. Returns its output, from malloc. */
char *output_of(struct command *command);

/* The number on the output's last line that starts "NAME: ". */
double figure_in(const char *output, const char *name);

/* Sorts the values. */
double median_of(double *values, size_t count);

#endif
