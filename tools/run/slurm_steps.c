/* Agents and generations are steps that share all that the job has on their nodes. Launchers call
 * srun themselves, so it is told that through its environment. */
#include "tools/job/process.h"
#include "tools/run/slurm.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These describe the job as it began, or are meant for the user's own steps. */
static const char UNFITTING[] =
    "@(SLURM_@(NTASKS*|NPROCS|NNODES|JOB_NUM_NODES|*PUS_PER_TASK|TRES_PER_TASK|MEM_PER_*|CPU_BIND*|"
    "DISTRIBUTION|HOSTFILE|EXACT|EXCLUSIVE|LABELIO|STD*MODE|UNBUFFEREDIO)|"
    "SRUN_@(CPUS_PER_TASK|EXPORT_ENV|INPUT|OUTPUT|ERROR))=*";

static void add_step_settings(struct words *settings) {
    static const char *const sharing[] = {"SLURM_OVERLAP=1", "SLURM_MEM_PER_NODE=0",
                                          "SLURM_MPI_TYPE=none", "SLURM_EXPORT_ENV=ALL"};
    for (char **setting = environ; *setting; setting++)
        if (!fnmatch(UNFITTING, *setting, FNM_EXTMATCH))
            words_add(settings, "%.*s", (int)strcspn(*setting, "="), *setting);
    for (size_t i = 0; i < sizeof sharing / sizeof *sharing; i++)
        words_add(settings, "%s", sharing[i]);
}

void slurm_exec(const char *node, const char *command) {
    struct words settings = {};
    add_step_settings(&settings);
    process_exec((char *[]){"srun", "--quiet", "--job-name=tern", "--nodes=1", "--ntasks=1",
                            "--nodelist", (char *)node, "/bin/sh", "-c", (char *)command, nullptr},
                 settings.at);
}

static void add_srun_nodes(struct words *settings, const char *name, const char *nodes) {
    const char *own = getenv(name);
    words_add(settings, "%s=%s%s--nodelist=%s", name, own ? own : "", own ? " " : "", nodes);
}

/* Open MPI takes these for the whole allocation, and so may name no nodes to srun by itself. */
static void add_host_settings(struct words *settings, const struct share *shares, size_t hosts) {
    char *names = nullptr, *counts = nullptr;
    size_t sizes[2];
    FILE *name_stream = must(open_memstream(&names, &sizes[0]));
    FILE *count_stream = must(open_memstream(&counts, &sizes[1]));
    for (size_t i = 0; i < hosts; i++) {
        fprintf(name_stream, "%s%s", i ? "," : "", shares[i].host);
        fprintf(count_stream, "%s%d", i ? "," : "", shares[i].ranks);
    }
    fclose(name_stream);
    fclose(count_stream);
    words_add(settings, "SLURM_NODELIST=%s", names);
    words_add(settings, "SLURM_TASKS_PER_NODE=%s", counts);
    add_srun_nodes(settings, "OMPI_MCA_plm_slurm_args", names);
    add_srun_nodes(settings, "PRTE_MCA_plm_slurm_args", names);
    free(names);
    free(counts);
}

/* A launcher's daemon takes its place in the step for its host's place in the launcher's list. */
struct share *slurm_prepare_launch(const struct allocation *allocation, const struct share *shares,
                                   size_t *hosts, struct words *settings) {
    const size_t nodes = allocation->nodes.count;
    struct share *ordered = must(calloc(nodes + 1, sizeof *ordered));
    for (size_t i = 0; i < *hosts; i++)
        if (shares[i].ranks)
            ordered[slurm_find_node(allocation, shares[i].host)] = shares[i];
    *hosts = 0;
    for (size_t i = 0; i < nodes; i++)
        if (ordered[i].ranks)
            ordered[(*hosts)++] = ordered[i];
    add_step_settings(settings);
    add_host_settings(settings, ordered, *hosts);
    words_add(settings, "SLURM_CPU_BIND=none");
    words_add(settings, "SLURM_JOBID=%lld", allocation->number);
    return ordered;
}

/* Open MPI goes by this older name for SLURM_JOB_ID. */
void slurm_hide(struct words *settings) {
    words_add(settings, "SLURM_JOBID");
}
