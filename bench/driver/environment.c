#include "environment.h"

#include <stdlib.h>

/* Each MPI ignores the other's variables. The driver binds ranks itself, the same way for all. */
static const char EVERYWHERE[] =
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 "
    "OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=slot:oversubscribe "
    "OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none "
    "OMPI_MCA_odls_base_sigkill_timeout=0 HWLOC_PLUGINS_PATH=/nonexistent";
static const char ONE_HOST[] = "OMPI_MCA_btl=self,vader UCX_TLS=self,sm,tcp";
static const char TWO_HOSTS[] =
    "OMPI_MCA_btl=self,tcp UCX_TLS=self,tcp OMPI_MCA_plm_rsh_agent=tern-bench-rsh "
    "PRTE_MCA_plm_ssh_agent=tern-bench-rsh HYDRA_LAUNCHER=ssh OMPI_MCA_rtc=^hwloc";

static const char *const INTERFACE_VARIABLES[] = {"OMPI_MCA_oob_tcp_if_include",
                                                  "OMPI_MCA_btl_tcp_if_include",
                                                  "PRTE_MCA_if_include",
                                                  "HYDRA_IFACE",
                                                  "UCX_NET_DEVICES",
                                                  "FI_TCP_IFACE",
                                                  "FI_SOCKETS_IFACE",
                                                  nullptr};

struct command mpi_environment(const char *folder, const struct machine *hosts, int ranks) {
    struct command environment = {};
    add_words(&environment, EVERYWHERE);
    add_words(&environment, hosts ? TWO_HOSTS : ONE_HOST);
    for (const char *const *name = INTERFACE_VARIABLES; *name; name++) {
        add_word(&environment, "%s=%s", *name, hosts ? HOST_LINK : "lo");
    }
    add_word(&environment, "OMPI_MCA_mpi_yield_when_idle=%d", ranks > CORES);
    if (hosts) {
        /* Open MPI would split a whole path at its spaces. */
        const char *path = getenv("PATH");
        add_word(&environment, "PATH=%s:%s", folder, path ? path : "/usr/bin:/bin");
        add_word(&environment, "HYDRA_LAUNCHER_EXEC=%s/tern-bench-rsh", folder);
        add_word(&environment, HOST_VARIABLE "=%d", hosts->second_host);
    }
    return environment;
}
