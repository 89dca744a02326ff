#include "ft/slot.h"

#include "ft/headroom.h"
#include "runtime/controller.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
    const char *store;
    char prefix[32];
} slots;

void slots_open(const char *store, uint64_t generation) {
    slots.store = store;
    (void)snprintf(slots.prefix, sizeof slots.prefix, "g%" PRIu64 "-", generation);
}

static int open_file(const char *role, uint64_t part, unsigned which) {
    if (!slots.store)
        return memfd_create("tern-checkpoint", MFD_CLOEXEC);
    char path[PATH_MAX + 96];
    (void)snprintf(path, sizeof path, "%s/%s%s-%" PRIu64 "-%u", slots.store, slots.prefix, role,
                   part, which);
    return open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

/* The host's other ranks are growing their slots at the same moment. */
static bool fits_limit(size_t growth) {
    return growth <= headroom_bytes("/proc/self/cgroup", "/sys/fs/cgroup") /
                         (uint64_t)controller_host_ranks();
}

/* Pages are claimed first: touching one that the store can't supply would be a SIGBUS. */
static int resize(struct slot *slot, size_t size) {
    const size_t had = slot->mapped;
    if (size > had && !fits_limit(size - had))
        return ENOMEM;
    int error = size < had && ftruncate(slot->file, (off_t)size) ? errno : 0;
    while (size > had &&
           (error = posix_fallocate(slot->file, (off_t)had, (off_t)(size - had))) == EINTR)
        ;
    if (error)
        return error;
    void *memory =
        had ? mremap(slot->header, had, size, MREMAP_MAYMOVE)
            : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, slot->file, 0);
    if (memory == MAP_FAILED)
        return errno;
    slot->header = memory;
    slot->mapped = size;
    return 0;
}

int slot_reserve(struct slot *slot, const char *role, uint64_t part, unsigned which, size_t size) {
    if (!slot->open && (slot->file = open_file(role, part, which)) < 0)
        return errno;
    slot->open = true;
    if (slot->header)
        memset(slot->header, 0, sizeof *slot->header);
    atomic_signal_fence(memory_order_seq_cst);
    size = round_up(sizeof *slot->header + size, (size_t)sysconf(_SC_PAGESIZE));
    const int error = size == slot->mapped ? 0 : resize(slot, size);
    if (error)
        slot_empty(slot);
    return error;
}

void slot_finish(struct slot *slot, const struct part_header *header) {
    atomic_signal_fence(memory_order_seq_cst);
    *slot->header = *header;
}

static void unmap(struct slot *slot) {
    if (slot->header)
        munmap(slot->header, slot->mapped);
    slot->header = NULL;
    slot->mapped = 0;
}

void slot_empty(struct slot *slot) {
    unmap(slot);
    if (slot->open && ftruncate(slot->file, 0))
        slot_close(slot);
}

void slot_close(struct slot *slot) {
    unmap(slot);
    if (slot->open)
        close(slot->file);
    slot->open = false;
}

static void remove_if_stale(const char *path, const struct part_header *header, const char *problem,
                            void *kept_id) {
    const char *name = strrchr(path, '/') + 1;
    const bool is_copy = name[0] == 'g' && (strstr(name, "-own-") || strstr(name, "-buddy-"));
    if (is_copy && strncmp(name, slots.prefix, strlen(slots.prefix)) != 0 &&
        (problem || header->checkpoint.id != *(const uint64_t *)kept_id))
        unlink(path);
}

void slots_remove_stale(uint64_t kept_id) {
    if (slots.store)
        (void)part_scan(slots.store, remove_if_stale, &kept_id);
}
