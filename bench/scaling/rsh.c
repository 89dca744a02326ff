/* Stands in for ssh to any host of the cluster: tells tern-bench-rsh which one is meant. */
#include "cluster.h"

#include "driver/figures.h"
#include "driver/machine.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const char *holder = nullptr;
    for (int i = 1; i < argc && !holder; i++)
        if (!strncmp(argv[i], CLUSTER_SUBNET, strlen(CLUSTER_SUBNET)))
            holder = getenv(words(HOLDER_VARIABLE "%s", argv[i] + strlen(CLUSTER_SUBNET)));
    if (!holder)
        errx(EXIT_FAILURE, "this program is for the launches of tern-bench-scaling only");
    setenv(HOST_VARIABLE, holder, 1);
    execv(beside("tern-bench-rsh"), argv);
    err(EXIT_FAILURE, "cannot run tern-bench-rsh");
}
