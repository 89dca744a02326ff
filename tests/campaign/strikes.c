#include "strikes.h"

#include "ambush.h"
#include "stores.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static constexpr double AMBUSH_SECONDS = 3;

enum { LONGEST_LULL_MICROSECONDS = 20000, LEAST_HALTS_A_RECOVERY = 12 };

struct target {
    struct job *job;
    size_t ranks, victim;
    uint64_t *random;
};

static bool is_over(struct job *job) {
    return job_status(job) ? !strcmp(job_text(job, "state"), "ending")
                           : process_has_ended(job->pid);
}

/* Returns false if the job ends first. */
static bool await_running(struct job *job, long long least_generation, bool with_standby) {
    for (int polls = 0; !is_over(job); job_pause(job, &polls, "a running job"))
        if (!strcmp(job_text(job, "state"), "running") &&
            job_number(job, "generation") >= least_generation &&
            (!with_standby || job_number(job, "standby_ready")))
            return true;
    return false;
}

static int complaints(const struct job *job, const char *text) {
    int count = 0;
    for (const char *at = read_text(job->err); (at = strstr(at, text)); at++)
        count++;
    return count;
}

static bool take_checkpoint(const struct target *t) {
    return job_command(t->job, "checkpoint", nullptr)->status == 0;
}

static void signal_all(const struct target *t, int number) {
    for (size_t rank = 0; rank < t->ranks; rank++)
        job_signal(t->job, "ranks", rank, number);
}

static bool kill_root(const struct target *t) {
    job_signal(t->job, "ranks", 0, SIGKILL);
    return true;
}

static bool kill_victim(const struct target *t) {
    job_signal(t->job, "ranks", t->victim, SIGKILL);
    return true;
}

static bool kill_other(const struct target *t) {
    job_signal(t->job, "ranks", 1 + draw(t->random, t->ranks - 1), SIGKILL);
    return true;
}

static bool kill_several(const struct target *t) {
    for (size_t rank = 0; rank < t->ranks; rank++)
        if (rank != t->victim)
            job_signal(t->job, "ranks", rank, SIGKILL);
    return true;
}

static bool kill_all(const struct target *t) {
    signal_all(t, SIGKILL);
    return true;
}

static bool kill_standby(const struct target *t) {
    job_signal(t->job, "standby", draw(t->random, t->ranks), SIGKILL);
    return kill_victim(t);
}

/* In the pause, or while the copies are made. */
static bool kill_in_checkpoint(const struct target *t) {
    return ambush(job_pid(t->job, "ranks", t->victim),
                  draw(t->random, 2) ? LIST("image_measure", "copies_")
                                     : LIST("image_write", "copies_advance", "copies_receive"),
                  AMBUSH_SECONDS);
}

static bool kill_in_balancing(const struct target *t) {
    return ambush(job_pid(t->job, "ranks", t->victim),
                  draw(t->random, 2) ? LIST("balancer_plan", "moves_") : LIST("moves_apply"),
                  AMBUSH_SECONDS);
}

static bool kill_in_recovery(const struct target *t) {
    return take_checkpoint(t) &&
           ambush_after(job_pid(t->job, "ranks", t->victim),
                        job_pid(t->job, "standby", draw(t->random, t->ranks)), LIST("recovery_run"),
                        (unsigned)draw(t->random, LEAST_HALTS_A_RECOVERY), AMBUSH_SECONDS);
}

static bool freeze(const struct target *t) {
    job_signal(t->job, "ranks", t->victim, SIGSTOP);
    return true;
}

static bool damage_copies(const struct target *t, void (*damage)(size_t part)) {
    if (!take_checkpoint(t))
        return false;
    signal_all(t, SIGSTOP);
    usleep(LONGEST_LULL_MICROSECONDS); /* for a rank that is on a processor to notice */
    damage(t->victim);
    return kill_all(t);
}

static bool corrupt_own_copy(const struct target *t) {
    return damage_copies(t, stores_corrupt_own);
}

static bool lose_copies(const struct target *t) {
    return damage_copies(t, stores_remove);
}

static bool lose_host(const struct target *t) {
    if (!take_checkpoint(t))
        return false;
    host_destroy(json_string_value(json_object_get(job_item(t->job, "ranks", t->victim), "host")));
    return true;
}

/* The kill shows that the last good checkpoint has stayed. */
static bool fill_shared_memory(const struct target *t) {
    bool full = false;
    for (bool live = take_checkpoint(t); live && !full; usleep(1000)) {
        stores_fill();
        full = complaints(t->job, "No space left on device; the job goes on");
        live = !is_over(t->job);
    }
    if (full) {
        const long long generation = job_number(t->job, "generation");
        kill_victim(t);
        await_running(t->job, generation + 1, false);
    }
    stores_free();
    return full;
}

static const struct {
    bool (*land)(const struct target *target);
    bool needs_standby;
    const char *complaint; /* that the job must make */
} strikes[FAULTS] = {
    [KILL_ROOT] = {.land = kill_root},
    [KILL_OTHER] = {.land = kill_other},
    [KILL_SEVERAL] = {.land = kill_several},
    [KILL_ALL] = {.land = kill_all},
    [KILL_STANDBY] = {kill_standby, .needs_standby = true},
    [KILL_IN_CHECKPOINT] = {.land = kill_in_checkpoint},
    [KILL_IN_RECOVERY] = {kill_in_recovery, .needs_standby = true},
    [KILL_IN_BALANCING] = {.land = kill_in_balancing},
    [FREEZE] = {.land = freeze},
    [LOSE_COPIES_WITH_DISK] = {.land = lose_copies},
    [CORRUPT_OWN_COPY] = {corrupt_own_copy, .complaint = "its checksum is wrong"},
    [LOSE_HOST] = {lose_host, .complaint = "is lost"},
    [LOSE_SECOND_HOST] = {lose_host, .complaint = "is lost"},
    [FILL_SHARED_MEMORY] = {fill_shared_memory, .needs_standby = true},
    [LOSE_COPIES] = {.land = lose_copies},
};

bool strike(struct job *job, enum fault fault, uint64_t *random) {
    /* The others find a standby that is ready, on its way, or not yet launched. */
    if (!await_running(job, 0, strikes[fault].needs_standby || !draw(random, 4)))
        return false;
    usleep((useconds_t)draw(random, LONGEST_LULL_MICROSECONDS));
    const size_t ranks = json_array_size(json_object_get(job->status, "ranks"));
    const long long generation = job_number(job, "generation");
    const char *complaint = strikes[fault].complaint;
    const int before = complaint ? complaints(job, complaint) : 0;
    if (!strikes[fault].land(&(struct target){job, ranks, draw(random, ranks), random}))
        return false;
    /* After a kill in a recovery, the standby's generation is gone too. */
    return await_running(job, generation + 1 + (fault == KILL_IN_RECOVERY), false) &&
           (!complaint || complaints(job, complaint) > before);
}
