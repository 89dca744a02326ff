/* The mpiexec of the program's MPI, and what to tell it. */
#ifndef TOOLS_RUN_LAUNCHER_H
#define TOOLS_RUN_LAUNCHER_H

#include "tools/run/slurm.h"

enum mpi { MPI_UNKNOWN, MPI_OPEN, MPI_HYDRA };

struct launcher {
    enum mpi mpi;
    char *path;
    char *rsh;                           /* nullptr where the job has only this host */
    const struct allocation *allocation; /* nullptr unless srun takes the place of rsh */
};

/* `version` and `library` are the program's. `wanted` is the user's choice, or nullptr. */
bool launcher_find(struct launcher *launcher, const char *version, const char *library,
                   const char *wanted, struct problem *problem);
bool launcher_find_rsh(struct launcher *launcher, const char *wanted, struct problem *problem);

struct launch {
    struct words command, settings;
    bool has_step; /* of Slurm */
};

/* `folder` is the agents'. */
struct launch launcher_plan(const struct launcher *launcher, const struct share *shares,
                            size_t hosts, const char *folder, int generation);

#endif
