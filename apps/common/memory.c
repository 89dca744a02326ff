#include "memory.h"

#include "fail.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void *app_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        app_fail("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

static double positive_or(const char *text, double otherwise) {
    const double value = text ? strtod(text, nullptr) : 0;
    return value > 0 ? value : otherwise;
}

static double container_limit(void) {
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    if (!file)
        return INFINITY;
    char line[32];
    const double limit = positive_or(fgets(line, sizeof line, file), INFINITY);
    (void)fclose(file);
    return limit;
}

/* As Open MPI's and MPICH's launchers state it. */
static double ranks_on_this_host(void) {
    return positive_or(getenv("OMPI_COMM_WORLD_LOCAL_SIZE"),
                       positive_or(getenv("MPI_LOCALNRANKS"), 1));
}

void app_require_memory(double bytes, int ranks, const char *advice) {
    const double gibibyte = 1 << 30;
    const double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double present = fmin(physical, container_limit());
    const double needed = bytes * fmin(ranks_on_this_host() / ranks, 1);
    if (needed > present)
        app_fail("this needs about %.1f GiB of memory on a host that has %.1f GiB; %s",
                 needed / gibibyte, present / gibibyte, advice);
}
