/* The commands that work on files. */
#ifndef BENCH_COMMANDS_FILES_H
#define BENCH_COMMANDS_FILES_H

#include "growth.h"

/* Makes their inputs in the current folder, each of `count` objects, handlers or jobs. */
struct growth time_file_commands(long count);

#endif
