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

static struct group group_of(const cpu_set_t *sets, int seat) {
    struct group group = {0};
    for (int other = 0; other < world.seats; other++) {
        const bool same = CPU_EQUAL(&sets[other], &sets[seat]);
        group.size += same;
        group.place += same && other < seat;
    }
    return group;
}

static bool is_crowded(const cpu_set_t *sets) {
    cpu_set_t all;
    CPU_ZERO(&all);
    bool crowded = false;
    for (int seat = 0; seat < world.seats; seat++) {
        CPU_OR(&all, &all, &sets[seat]);
        crowded |= group_of(sets, seat).size > CPU_COUNT(&sets[seat]);
    }
    return crowded || world.seats > CPU_COUNT(&all);
}

/* A rank gets its whole share, not one core of it: that leaves room for OpenMP in handlers, and two
 * small jobs on one workstation don't end up on the same cores. */
static void take_share(hwloc_topology_t topology, struct group group) {
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    hwloc_cpuset_t *shares = memory_zeroed((size_t)group.size, sizeof *shares);
    hwloc_cpuset_from_glibc_sched_affinity(topology, allowed, &given, sizeof given);
    if (!hwloc_topology_restrict(topology, allowed, 0)) {
        hwloc_obj_t root = hwloc_get_root_obj(topology);
        hwloc_distrib(topology, &root, 1, shares, (unsigned)group.size, INT_MAX, 0);
        bound = !hwloc_set_cpubind(topology, shares[group.place], HWLOC_CPUBIND_THREAD);
    }
    for (int i = 0; i < group.size; i++)
        hwloc_bitmap_free(shares[i]);
    free(shares);
    hwloc_bitmap_free(allowed);
}

/* Binding is only for speed, so a machine that refuses it runs unbound. */
static void bind_within(struct group group) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology))
        return;
    if (!hwloc_topology_load(topology))
        take_share(topology, group);
    hwloc_topology_destroy(topology);
}

bool binding_open(bool bind) {
    cpu_set_t *sets = memory_zeroed((size_t)world.seats, sizeof *sets);
    CPU_ZERO(&given);
    (void)sched_getaffinity(0, sizeof given, &given);
    world_collect_on_host(&given, sets, sizeof given);
    const bool crowded = is_crowded(sets);
    const struct group group = group_of(sets, world.seat);
    free(sets);
    if (bind && !crowded && group.size > 1)
        bind_within(group);
    return crowded;
}

void binding_close(void) {
    if (bound)
        (void)sched_setaffinity(0, sizeof given, &given);
    bound = false;
}
