#include "power/cpus.h"

#include "runtime/controller.h"

#include <hwloc/glibc-sched.h>

int cpus_in_common(const cpu_set_t *a, const cpu_set_t *b) {
    cpu_set_t both;
    CPU_AND(&both, a, b);
    return CPU_COUNT(&both);
}

bool cpus_within(const cpu_set_t *part, const cpu_set_t *whole) {
    return cpus_in_common(part, whole) == CPU_COUNT(part);
}

char *cpus_text(const cpu_set_t *cpus) {
    hwloc_bitmap_t bitmap = must(hwloc_bitmap_alloc());
    hwloc_cpuset_from_glibc_sched_affinity(nullptr, bitmap, cpus, sizeof *cpus);
    char *text = nullptr;
    hwloc_bitmap_list_asprintf(&text, bitmap);
    hwloc_bitmap_free(bitmap);
    return must(text);
}

cpu_set_t cpus_of(hwloc_topology_t topology, const struct hwloc_obj *object) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    if (object)
        hwloc_cpuset_to_glibc_sched_affinity(topology, object->cpuset, &cpus, sizeof cpus);
    return cpus;
}

static cpu_set_t find_inside(hwloc_topology_t topology, const cpu_set_t *outer,
                             hwloc_obj_type_t type, unsigned number) {
    for (hwloc_obj_t each = nullptr; (each = hwloc_get_next_obj_by_type(topology, type, each));) {
        if (each->os_index != number)
            continue;
        const cpu_set_t cpus = cpus_of(topology, each);
        if (cpus_within(&cpus, outer))
            return cpus;
    }
    return cpus_of(topology, nullptr);
}

cpu_set_t cpus_of_package(hwloc_topology_t topology, unsigned package) {
    const cpu_set_t all = cpus_of(topology, hwloc_get_root_obj(topology));
    return find_inside(topology, &all, HWLOC_OBJ_PACKAGE, package);
}

cpu_set_t cpus_of_part(hwloc_topology_t topology, unsigned package, hwloc_obj_type_t type,
                       unsigned number) {
    const cpu_set_t outer = cpus_of_package(topology, package);
    return find_inside(topology, &outer, type, number);
}
