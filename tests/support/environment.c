/* The environment of a launch. Each MPI ignores the other's variables. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const always[] = {
    "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
    "OMPI_MCA_rmaps_base_oversubscribe=1",
    "PRTE_MCA_rmaps_default_mapping_policy=slot:oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy=none", "OMPI_MCA_mpi_yield_when_idle=1",
    /* These save time at the start of a job, and at the end of one that fails. */
    "OMPI_MCA_pml=ob1", "OMPI_MCA_odls_base_sigkill_timeout=0", "HWLOC_PLUGINS_PATH=/nonexistent",
    /* UCX would put its own crash report in place of Tern's. */
    "UCX_ERROR_SIGNALS=", "UBSAN_OPTIONS=print_stacktrace=1", ("LSAN_OPTIONS=" LEAK_OPTIONS),
    nullptr};

static const char *const loopback[] = {"OMPI_MCA_btl_tcp_if_include=lo",
                                       "OMPI_MCA_oob_tcp_if_include=lo",
                                       "PRTE_MCA_if_include=lo",
                                       "HYDRA_IFACE=lo",
                                       "UCX_NET_DEVICES=lo",
                                       "FI_TCP_IFACE=lo",
                                       "FI_SOCKETS_IFACE=lo",
                                       nullptr};

static const char *const shared_memory[] = {"OMPI_MCA_btl=self,vader", "UCX_TLS=self,sm,tcp",
                                            nullptr};
/* Over TCP, MPICH 4 can hang in MPI_Finalize, so it gets System V memory instead. MPICH 5 keeps
 * its queues in /dev/shm whatever it is told, but they can be small. */
static const char *const no_dev_shm[] = {"OMPI_MCA_btl=self,tcp", "UCX_TLS=self,sysv",
                                         "MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS=4",
                                         "MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_CELL_SIZE=1024", nullptr};
static const char *const tcp[] = {"OMPI_MCA_btl=self,tcp", "UCX_TLS=self,tcp", nullptr};

static void set_all(const char *const *settings) {
    for (; settings && *settings; settings++)
        putenv(keep(strdup(*settings)));
}

static void unset(const char *setting) {
    unsetenv(text_of("%.*s", (int)strcspn(setting, "="), setting));
}

static void forget_tern_variables(void) {
    for (size_t i = 0; environ[i];) {
        if (strncmp(environ[i], "TERN_", strlen("TERN_")) == 0)
            unset(environ[i]);
        else
            i++;
    }
}

void set_environment(const struct launch *launch, const char *folder) {
    forget_tern_variables();
    /* Open MPI jobs that share a temporary folder race to create and remove it. */
    setenv("TMPDIR", folder, 1);
    set_all(always);
    set_all(loopback);
    for (size_t i = 0; launch->three_hosts && loopback[i]; i++)
        unset(loopback[i]);
    set_all(launch->three_hosts ? tcp : launch->shm_size ? no_dev_shm : shared_memory);
    set_all(launch->env);
}
