#include "ft/slot.h"

#include "ft/headroom.h"
#include "runtime/controller.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

static struct {
    const char *store;
    char prefix[48];
    bool stale; /* the store may have files of earlier generations and masks */
} slots;

void slots_open(const char *store, uint64_t generation, uint64_t masks) {
    slots.store = store;
    slots.stale = store;
    (void)snprintf(slots.prefix, sizeof slots.prefix, "g%" PRIu64 ".%" PRIu64 "-", generation,
                   masks);
}

static int open_file(enum slot_role role, uint64_t part, unsigned which) {
    if (!slots.store)
        return memfd_create("tern-checkpoint", MFD_CLOEXEC);
    char path[PATH_MAX + 128];
    (void)snprintf(path, sizeof path, "%s/%s%s%" PRIu64 "-%u", slots.store, slots.prefix,
                   role == SLOT_OWN ? PART_OWN : PART_BUDDY, part, which);
    return open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

/* Shared memory may be given more than the host has, and the kernel then kills to find it. The
 * host's other ranks are growing their slots at the same moment. */
static bool fits_memory(const struct slot *slot, size_t growth) {
    struct statfs store;
    return (!fstatfs(slot->file, &store) && store.f_type != TMPFS_MAGIC) ||
           growth <= headroom_here() / (uint64_t)controller_host_ranks();
}

/* Pages are claimed first: touching one that the store can't supply would be a SIGBUS. */
static int map(struct slot *slot, size_t size) {
    const size_t had = slot->size;
    int error = 0;
    while (size > had &&
           (error = posix_fallocate(slot->file, (off_t)had, (off_t)(size - had))) == EINTR)
        ;
    if (error)
        return error;
    void *memory =
        had ? mremap(slot->header, had, size, MREMAP_MAYMOVE)
            : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, slot->file, 0);
    if (memory == MAP_FAILED)
        return errno;
    slot->header = memory;
    return 0;
}

static int resize(struct slot *slot, enum slot_role role, size_t size) {
    if (size > slot->size && !fits_memory(slot, size - slot->size))
        return ENOMEM;
    if (size < slot->size && ftruncate(slot->file, (off_t)size))
        return errno;
    const int error = role == SLOT_OWN ? map(slot, size) : 0;
    if (!error)
        slot->size = size;
    return error;
}

int slot_reserve(struct slot *slot, enum slot_role role, uint64_t part, unsigned which,
                 size_t size) {
    if (!slot->open && (slot->file = open_file(role, part, which)) < 0)
        return errno;
    slot->open = true;
    size = round_up(sizeof *slot->header + size, (size_t)sysconf(_SC_PAGESIZE));
    const int error = slot_finish(slot, &(struct part_header){});
    return error || size == slot->size ? error : resize(slot, role, size);
}

int slot_write(const struct slot *slot, size_t offset, const void *records, size_t size) {
    return part_put(slot->file, sizeof *slot->header + offset, records, size);
}

int slot_finish(const struct slot *slot, const struct part_header *header) {
    return part_put(slot->file, 0, header, sizeof *header);
}

static void unmap(struct slot *slot) {
    if (slot->header)
        munmap(slot->header, slot->size);
    slot->header = nullptr;
    slot->size = 0;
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
    const bool is_copy = name[0] == 'g' && (part_is_own(path) || strstr(name, PART_BUDDY));
    if (is_copy && strncmp(name, slots.prefix, strlen(slots.prefix)) != 0 &&
        (problem || header->checkpoint.id != *(const uint64_t *)kept_id))
        unlink(path);
}

void slots_remove_stale(uint64_t kept_id) {
    if (slots.stale)
        slots.stale = part_scan(slots.store, remove_if_stale, &kept_id) || kept_id;
}
