#include "runtime/transport/host.h"

#include "runtime/base/clock.h"
#include "runtime/transport/world.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    RING_BUDGET = 512 << 10, /* for all of a rank's rings */
    LARGEST_RING = 256 << 10,
    LARGEST_ARENA = 256 << 20,
    ARENA_UNIT = 64 << 10
};

/* What the host's first rank tells the others. */
struct invitation {
    char name[64];
    size_t arena_size;
};

struct host host;

static struct {
    int file;
    size_t first_ring, size;
} segment;

static size_t ring_stride(void) {
    return round_up(sizeof(struct ring) + host.ring_size + RING_SPARE, alignof(struct ring));
}

/* Returns the size of the seats and rings. */
static size_t lay_out(size_t seats) {
    host.rings = (uint32_t)MIN_OF(seats - 1, HOST_MOST_RINGS);
    host.ring_size = LARGEST_RING;
    while (host.rings * host.ring_size > RING_BUDGET)
        host.ring_size /= 2;
    segment.first_ring = seats * sizeof(struct seat);
    return round_up(segment.first_ring + seats * host.rings * ring_stride(), ARENA_UNIT);
}

/* Returns an errno. The arenas may take half of what is free; MPI needs some too. */
static int create(struct invitation *invitation, size_t seats, size_t fixed) {
    (void)snprintf(invitation->name, sizeof invitation->name, "/tern-%ld-%llx", (long)getpid(),
                   (unsigned long long)clock_nanoseconds(CLOCK_REALTIME));
    segment.file = shm_open(invitation->name, O_RDWR | O_CREAT | O_EXCL, 0600);
    struct statvfs space;
    if (segment.file < 0 || !host_claim(0, fixed) || fstatvfs(segment.file, &space))
        return errno;
    const size_t share = space.f_blocks ? space.f_bavail * space.f_frsize / 2 / seats : SIZE_MAX;
    invitation->arena_size = MIN_OF(share, LARGEST_ARENA) / ARENA_UNIT * ARENA_UNIT;
    return ftruncate(segment.file, (off_t)(fixed + seats * invitation->arena_size)) ? errno : 0;
}

static int attach(const struct invitation *invitation) {
    if (world.seat)
        segment.file = shm_open(invitation->name, O_RDWR, 0);
    if (segment.file < 0)
        return errno;
    char *memory = mmap(nullptr, segment.size, PROT_READ | PROT_WRITE, MAP_SHARED, segment.file, 0);
    if (memory == MAP_FAILED)
        return errno;
    host.memory = memory;
    return 0;
}

static void share_memory(struct text *problem) {
    const size_t seats = (size_t)world.seats;
    const size_t fixed = lay_out(seats);
    struct invitation invitation = {};
    int error = world.seat ? 0 : create(&invitation, seats, fixed);
    world_share_on_host(&invitation, sizeof invitation);
    segment.size = fixed + seats * invitation.arena_size;
    if (!error)
        error = attach(&invitation);
    world_meet_on_host();
    if (!world.seat)
        shm_unlink(invitation.name);
    if (error)
        text_add(problem,
                 "too little shared memory: %zu ranks on one host need %zu KiB in /dev/shm (%s); "
                 "make it larger, or use --tern-transport=mpi",
                 seats, fixed >> 10, strerror(error));
    host.seats = (struct seat *)host.memory;
    host.seat = world.seat;
    host.arena_size = invitation.arena_size;
    host.arena = fixed + (size_t)world.seat * host.arena_size;
}

void host_open(bool share, bool crowded) {
    struct text problem = {};
    host = (struct host){.crowded = crowded};
    if (share && world.seats > 1)
        share_memory(&problem);
    world_agree(&problem);
}

void host_close(void) {
    if (host.memory) {
        munmap(host.memory, segment.size);
        close(segment.file);
    }
    host = (struct host){};
}

struct ring *host_ring(int seat, uint32_t index) {
    return (struct ring *)(host.memory + segment.first_ring +
                           ((size_t)seat * host.rings + index) * ring_stride());
}

bool host_claim(size_t offset, size_t size) {
    do
        errno = posix_fallocate(segment.file, (off_t)offset, (off_t)size);
    while (errno == EINTR);
    return !errno;
}

void host_sleep(uint64_t ticks, bool (*has_mail)(void)) {
    const uint64_t nanoseconds = (uint64_t)(clock_seconds(ticks) * 1e9);
    const struct timespec limit = {(time_t)(nanoseconds / 1000000000U),
                                   (long)(nanoseconds % 1000000000U)};
    if (!host.memory) {
        nanosleep(&limit, nullptr);
        return;
    }
    _Atomic uint32_t *asleep = &host.seats[host.seat].asleep;
    atomic_store(asleep, 1);
    atomic_thread_fence(memory_order_seq_cst);
    for (const uint64_t end = clock_ticks() + clock_us(2); !host.crowded && clock_ticks() < end;)
        cpu_relax();
    if (!has_mail())
        syscall(SYS_futex, asleep, FUTEX_WAIT, 1, &limit, nullptr, 0);
    atomic_store_explicit(asleep, 0, memory_order_relaxed);
}

void host_rouse(struct seat *seat) {
    if (atomic_exchange(&seat->asleep, 0))
        syscall(SYS_futex, &seat->asleep, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}
