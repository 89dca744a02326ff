/* Sets of processors, by the kernel's numbers, and where they lie in this host. */
#ifndef POWER_CPUS_H
#define POWER_CPUS_H

#include <hwloc.h>
#include <sched.h>

int cpus_in_common(const cpu_set_t *a, const cpu_set_t *b);
bool cpus_within(const cpu_set_t *part, const cpu_set_t *whole);

/* As in "0-3,8", from malloc. */
char *cpus_text(const cpu_set_t *cpus);

/* Empty where there is no such object. A core's number counts only within its package. */
cpu_set_t cpus_of(hwloc_topology_t topology, const struct hwloc_obj *object);
cpu_set_t cpus_of_package(hwloc_topology_t topology, unsigned package);
cpu_set_t cpus_of_part(hwloc_topology_t topology, unsigned package, hwloc_obj_type_t type,
                       unsigned number);

#endif
