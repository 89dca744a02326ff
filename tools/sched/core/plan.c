/* Admission is EASY backfilling in which a malleable job counts with its least size, and with the
 * time that it would take there. What it holds beyond that is a loan that can be called in, so no
 * loan delays a reservation. The cores that admission leaves are then lent out. */
#include "tools/sched/core/plan.h"

#include "runtime/link/text.h"

#include <math.h>
#include <stdlib.h>

struct rated {
    struct demand *job;
    double rating;
    size_t arrival;
};

struct round {
    struct demand *const *jobs;
    size_t count;
    int cores;
    long long all_wanted;
    long long queued;    /* wanted by the jobs that wait */
    long long idle;      /* beside the targets; below 0 until loans are called in */
    long long available; /* if every loan were called in */
    struct rated *order;
};

/* When the first job that waits can start, and how many cores it won't need then. */
struct reservation {
    double seconds;
    long long extra;
};

static long long within(long long value, long long least, long long most) {
    return value < least ? least : value > most ? most : value;
}

static bool is_elastic(const struct demand *job) {
    return job->kind == MALLEABLE && !job->stuck;
}

static int kept_by(const struct demand *job) {
    return is_elastic(job) && job->least < job->target ? job->least : job->target;
}

/* Cores beyond the wanted ones count for nothing, so that an estimate stays an upper bound. */
static double pace_of(const struct demand *job, int size) {
    return fmin(size, job->wanted);
}

void plan_credit(struct demand *job, double seconds) {
    job->work = fmax(0, job->work - seconds * pace_of(job, job->size));
}

static double seconds_on(const struct demand *job, int size) {
    return job->work / pace_of(job, size);
}

static int by_rating(const void *first, const void *second) {
    const struct rated *a = first, *b = second;
    if (a->rating != b->rating)
        return a->rating < b->rating ? -1 : 1;
    return (a->arrival < b->arrival) - (a->arrival > b->arrival);
}

static double longest_stay(const struct demand *job) {
    return seconds_on(job, kept_by(job));
}

static double efficiency_of(const struct demand *job) {
    return job->efficiency;
}

/* Orders the jobs that are to run, lowest first and among equals newest first. Returns how many. */
static size_t sort_by(struct round *round, double (*rate)(const struct demand *)) {
    size_t count = 0;
    for (size_t i = 0; i < round->count; i++)
        if (round->jobs[i]->target)
            round->order[count++] = (struct rated){round->jobs[i], rate(round->jobs[i]), i};
    qsort(round->order, count, sizeof *round->order, by_rating);
    return count;
}

static struct reservation reserve(struct round *round, int size) {
    const size_t count = sort_by(round, longest_stay);
    struct reservation slot = {0, round->available - size};
    for (size_t i = 0; i < count && (slot.extra < 0 || round->order[i].rating <= slot.seconds);
         i++) {
        slot.seconds = round->order[i].rating;
        slot.extra += kept_by(round->order[i].job);
    }
    return slot.extra < 0 || isinf(slot.seconds) ? (struct reservation){INFINITY, 0} : slot;
}

static bool ends_before(const struct demand *job, int size, const struct reservation *slot) {
    return isfinite(job->work) && seconds_on(job, size) <= slot->seconds;
}

/* Its share of the machine, or the cores that nobody else has or waits for. */
static int first_size(const struct round *round, const struct demand *job) {
    const long long share = (long long)round->cores * job->wanted / round->all_wanted;
    const long long unclaimed = round->idle - (round->queued - job->wanted);
    const long long size = within(share > unclaimed ? share : unclaimed, job->least, job->wanted);
    return (int)within(size, job->least, round->available);
}

static void start(struct round *round, struct demand *job, int size) {
    job->target = size;
    round->queued -= job->wanted;
    round->idle -= size;
    round->available -= kept_by(job);
}

static void backfill_one(struct round *round, struct demand *job, struct reservation *slot) {
    const int size = first_size(round, job);
    if (ends_before(job, is_elastic(job) ? job->least : size, slot)) {
        start(round, job, size);
    } else if (job->least <= slot->extra) {
        start(round, job, is_elastic(job) || size <= slot->extra ? size : (int)slot->extra);
        slot->extra -= kept_by(job);
    }
}

static void admit(struct round *round, bool backfill) {
    struct demand *const *job = round->jobs, *const *end = job + round->count;
    for (; job < end && ((*job)->size || (*job)->least <= round->available); job++)
        if (!(*job)->size)
            start(round, *job, first_size(round, *job));
    if (job == end || !backfill)
        return;
    struct reservation slot = reserve(round, (*job)->least);
    while (++job < end)
        if (!(*job)->size && (*job)->least <= round->available)
            backfill_one(round, *job, &slot);
}

/* Moves a target towards a size, as far as that brings the idle cores towards none. */
static void move_towards(struct round *round, struct demand *job, int size) {
    if (!is_elastic(job))
        return;
    const long long change = round->idle < 0 ? within(size - job->target, round->idle, 0)
                                             : within(size - job->target, 0, round->idle);
    job->target += (int)change;
    round->idle -= change;
}

static void lend(struct round *round) {
    const size_t count = sort_by(round, efficiency_of);
    const struct rated *order = round->order;
    long long lacking = 0;
    for (size_t i = 0; i < count; i++)
        if (is_elastic(order[i].job) && order[i].job->target < order[i].job->wanted)
            lacking += order[i].job->wanted - order[i].job->target;
    /* Nobody keeps more than it wants while another has less. */
    round->idle -= lacking;
    for (size_t i = 0; i < count && round->idle < 0; i++)
        move_towards(round, order[i].job, order[i].job->wanted);
    round->idle += lacking;
    /* An arrival's share comes from the running jobs first. */
    for (size_t i = 0; i < count && round->idle < 0; i++)
        if (order[i].job->size)
            move_towards(round, order[i].job, order[i].job->least);
    for (size_t i = 0; i < count && round->idle < 0; i++)
        move_towards(round, order[i].job, order[i].job->least);
    for (size_t i = count; i-- && round->idle > 0;)
        move_towards(round, order[i].job, order[i].job->wanted);
    for (size_t i = count; i-- && round->idle > 0;)
        move_towards(round, order[i].job, order[i].job->greatest);
}

void plan_decide(struct demand *const *jobs, size_t count, int cores, bool backfill) {
    struct round round = {.jobs = jobs,
                          .count = count,
                          .cores = cores,
                          .idle = cores,
                          .available = cores,
                          .order = must(reallocarray(nullptr, count + 1, sizeof *round.order))};
    for (size_t i = 0; i < count; i++) {
        struct demand *job = jobs[i];
        job->target = job->size;
        round.all_wanted += job->wanted;
        round.queued += job->size ? 0 : job->wanted;
        round.idle -= job->size;
        round.available -= kept_by(job);
    }
    admit(&round, backfill);
    lend(&round);
    free(round.order);
}
