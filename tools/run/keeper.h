/* A launcher's processes scatter into groups and sessions of their own. Its keeper is a parent that
 * inherits them all, and kills them when the launcher ends, on SIGTERM, or when the supervisor
 * dies. It exits with the launcher's status once none is left. */
#ifndef TOOLS_RUN_KEEPER_H
#define TOOLS_RUN_KEEPER_H

#include "tools/run/launcher.h"

#include <sys/types.h>

/* The caller has SIGTERM and SIGCHLD blocked. `lock` is that of the folder with MPI's files. */
pid_t keeper_start(const struct launch *launch, const int logs[2], int lock);

#endif
