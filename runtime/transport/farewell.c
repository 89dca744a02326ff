#include "runtime/transport/farewell.h"

#include <errno.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef MPICH_NUMVERSION
#define MPICH_NUMVERSION 40200000
#endif

/* A command of version 1 of PMI's wire protocol, whose answer is one line. */
static bool tell(int launcher, const char *command) {
    if (write(launcher, command, strlen(command)) < 0)
        return false;
    for (char answer = 0; answer != '\n';) {
        const ssize_t got = read(launcher, &answer, 1);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
    }
    return true;
}

bool farewell_without_mpi(bool spans_hosts) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    const char *descriptor = getenv("PMI_FD");
    /* On one host UCX takes shared memory, unless it has been told otherwise. */
    const bool networked = spans_hosts || getenv("UCX_TLS");
    if (!networked || !descriptor || MPICH_NUMVERSION >= 40200000 || !strstr(version, "ch4:ucx") ||
        strstr(version, "--with-pmi"))
        return false;
    const int launcher = (int)strtol(descriptor, nullptr, 10);
    /* No rank may close its connections while another still reads. */
    return tell(launcher, "cmd=barrier_in\n") && tell(launcher, "cmd=finalize\n");
}
