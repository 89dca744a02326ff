/* Hosts made of namespaces, on a bridge. Each has its own name, network and shared memory. */
#ifndef BENCH_SCALING_CLUSTER_H
#define BENCH_SCALING_CLUSTER_H

#include "driver/command.h"

/* A host's name is its address: this, then its number from 1. It exists only in the namespaces. */
#define CLUSTER_SUBNET "192.0.2."

/* Followed by a host's number: tells the stand-in for ssh which process holds that host. */
#define HOLDER_VARIABLE "BENCH_HOLDER_"

enum { CLUSTER_MOST_HOSTS = 8 };

struct cluster {
    int hosts; /* 0 where namespaces are not permitted: all then runs on this host */
    pid_t holders[CLUSTER_MOST_HOSTS];
};

/* Moves this process to a further host, which has the bridge. */
struct cluster cluster_open(int hosts);
void cluster_close(const struct cluster *cluster);

#endif
