#include "ft/headroom.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The files of each version of control groups. Cached file pages count as used, but can go. */
static const struct version {
    const char *marker, *folder, *limit, *usage, *cached[2];
} versions[] = {
    {"0::", "", "memory.max", "memory.current", {"inactive_file ", "active_file "}},
    {":memory:",
     "/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_inactive_file ", "total_active_file "}},
};

/* The number after `label` at the start of a line, or `otherwise`. */
static uint64_t read_number(const char *folder, const char *name, const char *label,
                            uint64_t otherwise) {
    char text[2 * PATH_MAX + 64];
    (void)snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    const size_t skip = strlen(label);
    uint64_t number = otherwise;
    while (file && fgets(text, sizeof text, file))
        if (!strncmp(text, label, skip) &&
            isdigit((unsigned char)text[skip + strspn(text + skip, " ")]))
            number = strtoull(text + skip, nullptr, 10);
    if (file)
        (void)fclose(file);
    return number;
}

static uint64_t room_in(const char *folder, const struct version *version) {
    const uint64_t limit = read_number(folder, version->limit, "", UINT64_MAX);
    if (limit > INT64_MAX / 2)
        return UINT64_MAX;
    const uint64_t used = read_number(folder, version->usage, "", 0);
    const uint64_t allowed = limit + read_number(folder, "memory.stat", version->cached[0], 0) +
                             read_number(folder, "memory.stat", version->cached[1], 0);
    return allowed > used ? allowed - used : 0;
}

/* A limit may be set on any ancestor, as Slurm sets it on the job. */
static uint64_t least_room(const char *root, const struct version *version, char *group) {
    uint64_t least = UINT64_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char folder[2 * PATH_MAX];
        *end = 0;
        (void)snprintf(folder, sizeof folder, "%s%s%s", root, version->folder, group);
        const uint64_t room = room_in(folder, version);
        least = room < least ? room : least;
    }
    return least;
}

uint64_t headroom_bytes(const char *membership, const char *root) {
    FILE *file = fopen(membership, "re");
    uint64_t least = UINT64_MAX;
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
            char *found = strstr(line, versions[i].marker);
            const uint64_t room =
                found ? least_room(root, &versions[i], found + strlen(versions[i].marker))
                      : UINT64_MAX;
            least = room < least ? room : least;
        }
    }
    if (file)
        (void)fclose(file);
    return least;
}

uint64_t headroom_here(void) {
    const uint64_t allowed = headroom_bytes("/proc/self/cgroup", "/sys/fs/cgroup");
    const uint64_t kibibytes = read_number("/proc", "meminfo", "MemAvailable:", UINT64_MAX >> 10);
    return allowed < kibibytes << 10 ? allowed : kibibytes << 10;
}
