/* Before 4.2, MPICH on UCX can hang in MPI_Finalize over a network: a rank waits for a peer to
 * answer, while that peer waits in the launcher's barrier. No order of calls rules that out. */
#ifndef RUNTIME_TRANSPORT_FAREWELL_H
#define RUNTIME_TRANSPORT_FAREWELL_H

/* Collective. On such an MPI, takes leave of the launcher in place of MPI_Finalize, and says so. */
bool farewell_without_mpi(bool spans_hosts);

#endif
