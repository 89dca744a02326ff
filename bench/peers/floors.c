#include "floors.h"

#include "driver/machine.h"

#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BATCHES = 31, TRIPS = 100, PATIENCE = 20000 };

double floor_clock(const struct work *work, const int cpus[CORES]) {
    (void)work, (void)cpus;
    constexpr int READS = 2000;
    double batches[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = now();
        for (int i = 0; i < READS; i++) {
#ifdef __x86_64__
            (void)__builtin_ia32_rdtsc();
#else
            (void)now();
#endif
        }
        batches[batch] = (now() - start) / READS;
    }
    return median(batches, BATCHES);
}

/* Each side writes a line of its own and watches the other's, as the two ends of a queue do. */
struct rally {
    struct {
        alignas(128) atomic_int hits;
    } lines[CORES];
    double batches[BATCHES];
};

struct side {
    struct rally *rally;
    int cpu, number;
};

static void await(const atomic_int *hits, int count) {
    for (int spins = 1; atomic_load_explicit(hits, memory_order_acquire) < count; spins++) {
        if (spins % PATIENCE == 0) {
            sched_yield(); /* the two may share one CPU */
            spins = 0;
        }
    }
}

static void *play(void *argument) {
    const struct side *side = argument;
    atomic_int *own = &side->rally->lines[side->number].hits;
    const atomic_int *other = &side->rally->lines[1 - side->number].hits;
    run_on(&side->cpu, 1);
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = now();
        for (int hits = batch * TRIPS; hits < (batch + 1) * TRIPS; hits++) {
            await(other, hits + side->number);
            atomic_store_explicit(own, hits + 1, memory_order_release);
        }
        if (side->number == 0) {
            side->rally->batches[batch] = (now() - start) / (2 * TRIPS);
        }
    }
    return nullptr;
}

double floor_line(const struct work *, const int cpus[CORES]) {
    struct rally rally = {};
    struct side sides[CORES];
    pthread_t threads[CORES];
    for (int i = 0; i < CORES; i++) {
        sides[i] = (struct side){&rally, cpus[i], i};
        if (pthread_create(&threads[i], nullptr, play, &sides[i]) != 0) {
            errx(EXIT_FAILURE, "cannot start a thread");
        }
    }
    for (int i = 0; i < CORES; i++) {
        pthread_join(threads[i], nullptr);
    }
    return median(rally.batches, BATCHES);
}

double floor_two_lines(const struct work *work, const int cpus[CORES]) {
    return 2 * floor_line(work, cpus);
}

double floor_copy(const struct work *work, const int[CORES]) {
    const size_t count = word_count(work);
    const int64_t copies = 1 + (1 << 22) / work->bytes;
    /* Whole pages apart: two blocks from malloc can lie where some processors copy slowly. */
    const size_t page = 4096 / sizeof(int64_t);
    const size_t apart = (count + page - 1) / page * page;
    int64_t *from = new_words(2 * apart);
    int64_t *to = from + apart;
    double batches[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = now();
        for (int64_t i = 0; i < copies; i++) {
            memcpy(to, from, count * sizeof *to);
            __asm__ volatile("" : : "r"(to) : "memory");
        }
        batches[batch] = (now() - start) / (double)copies;
    }
    free(from);
    return median(batches, BATCHES);
}

double floor_two_copies(const struct work *work, const int cpus[CORES]) {
    return 2 * floor_copy(work, cpus);
}

double floor_cold_copy(const struct work *work, const int[CORES]) {
    const size_t count = (size_t)work->objects * word_count(work);
    int64_t *from = new_words(count);
    const size_t size = count * sizeof *from;
    void *to = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (to == MAP_FAILED) {
        err(EXIT_FAILURE, "cannot map %zu bytes", size);
    }
    const double start = now();
    memcpy(to, from, size);
    const double seconds = now() - start;
    munmap(to, size);
    free(from);
    return seconds;
}

double floor_three_cold_copies(const struct work *work, const int cpus[CORES]) {
    return 3 * floor_cold_copy(work, cpus);
}
