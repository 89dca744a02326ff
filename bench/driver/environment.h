/* What each MPI is told. */
#ifndef BENCH_ENVIRONMENT_H
#define BENCH_ENVIRONMENT_H

#include "command.h"
#include "machine.h"

/* `hosts` is nullptr for a job on one host. `folder` has tern-bench-rsh, for one on two. */
struct command mpi_environment(const char *folder, const struct machine *hosts, int ranks);

#endif
