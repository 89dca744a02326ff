/* The commands that act on a running job. */
#ifndef BENCH_COMMANDS_LIVE_H
#define BENCH_COMMANDS_LIVE_H

#include "growth.h"
#include "work.h"

/* Takes a job of such objects through every command. It is saved in the current folder. */
struct growth time_live_commands(const struct work *work);

/* A line of /proc/meminfo, in bytes. */
double host_memory(const char *name);

#endif
