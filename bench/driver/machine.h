/* Where the cases run: two cores and, where that is permitted, two hosts made of namespaces. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "work.h"

#include <sys/types.h>

/* The hosts' names and addresses, which exist only in their namespaces. */
#define FIRST_HOST "192.0.2.1"
#define SECOND_HOST "192.0.2.2"
#define HOST_LINK "tern0"

/* Tells the stand-in for ssh which process holds the second host. */
#define HOST_VARIABLE "BENCH_SECOND_HOST"

struct machine {
    int cpus[CORES];
    pid_t second_host;  /* 0 if there are no hosts */
    char no_hosts[160]; /* why not */
};

/* Confines this process to two cores, and moves it to the first host. */
void open_machine(struct machine *machine);
void close_machine(const struct machine *machine);

/* Binds the calling thread. */
void run_on(const int *cpus, int count);

/* Takes the network, the host name, the mounts and the CPUs of a process. */
void enter_host(pid_t holder);

/* A process that computes on the second core until end_child. */
pid_t start_busy_process(const struct machine *machine);

#endif
