#include "runtime/binding.h"

#include "runtime/base/memory.h"
#include "runtime/transport/world.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <sched.h>

static cpu_set_t given;
static bool bound;

/* Ranks that were given the same processors. */
struct group {
    int size, place;
};

static struct group own_group(const cpu_set_t *sets) {
    struct group group = {};
    for (int seat = 0; seat < world.seats; seat++) {
        const bool same = CPU_EQUAL(&sets[seat], &given);
        group.size += same;
        group.place += same && seat < world.seat;
    }
    return group;
}

static bool are_too_few(const cpu_set_t *sets) {
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int seat = 0; seat < world.seats; seat++)
        CPU_OR(&all, &all, &sets[seat]);
    return world.seats > CPU_COUNT(&all);
}

/* A rank gets its whole share, not one core of it: that leaves room for OpenMP in handlers, and two
 * small jobs on one workstation don't end up on the same cores. */
static void deal(hwloc_topology_t topology, int size, const cpu_set_t *sets, cpu_set_t *dealt) {
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    hwloc_cpuset_t *shares = memory_zeroed((size_t)size, sizeof *shares);
    hwloc_cpuset_from_glibc_sched_affinity(topology, allowed, &given, sizeof given);
    if (!hwloc_topology_restrict(topology, allowed, 0)) {
        hwloc_obj_t root = hwloc_get_root_obj(topology);
        hwloc_distrib(topology, &root, 1, shares, (unsigned)size, INT_MAX, 0);
        for (int seat = 0, place = 0; seat < world.seats; seat++)
            if (CPU_EQUAL(&sets[seat], &given))
                hwloc_cpuset_to_glibc_sched_affinity(topology, shares[place++], &dealt[seat],
                                                     sizeof *dealt);
    }
    for (int i = 0; i < size; i++)
        hwloc_bitmap_free(shares[i]);
    free(shares);
    hwloc_bitmap_free(allowed);
}

/* Reading the topology takes time for each processor, so only the first rank of a group does it.
 * Binding is only for speed, so a machine that refuses it runs unbound. */
static void bind_within(struct group group, const cpu_set_t *sets) {
    cpu_set_t *dealt = memory_zeroed((size_t)world.seats, sizeof *dealt);
    hwloc_topology_t topology;
    if (group.size > 1 && !group.place && !hwloc_topology_init(&topology)) {
        if (!hwloc_topology_load(topology) && hwloc_topology_is_thissystem(topology))
            deal(topology, group.size, sets, dealt);
        hwloc_topology_destroy(topology);
    }
    world_merge_on_host(dealt, (size_t)world.seats * sizeof *dealt);
    const cpu_set_t *own = &dealt[world.seat];
    bound = CPU_COUNT(own) && !sched_setaffinity(0, sizeof *own, own);
    free(dealt);
}

bool binding_open(bool bind) {
    cpu_set_t *sets = memory_zeroed((size_t)world.seats, sizeof *sets);
    CPU_ZERO(&given);
    (void)sched_getaffinity(0, sizeof given, &given);
    world_collect_on_host(&given, sets, sizeof given);
    const struct group group = own_group(sets);
    bool crowded = group.size > CPU_COUNT(&given) || are_too_few(sets);
    world_merge_on_host(&crowded, sizeof crowded);
    if (bind && !crowded)
        bind_within(group, sets);
    free(sets);
    return crowded;
}

void binding_close(void) {
    if (bound)
        (void)sched_setaffinity(0, sizeof given, &given);
    bound = false;
}
