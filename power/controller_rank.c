#include "power/controller_rank.h"

#include "power/sensitivity.h"

/* In seconds. Rests are short, so that other ranks see a slow neighbour and not a stopping one. */
static constexpr double SHORTEST_SPIN = 50e-6;
static constexpr double SHORTEST_SLEEP = 200e-6;
static constexpr double LONGEST_IDLE_WAIT = 8e-3;
static constexpr double LONGEST_CREDIT = 5e-3;
static constexpr double LONGEST_DEBT = 2;

/* Each new capacity costs a balancing step, so a small change waits until it has lasted. */
static constexpr double LARGE_CHANGE = 0.06;
static constexpr double SMALL_CHANGE = 0.015;
static constexpr double LASTING_SECONDS = 0.3;

/* As a share of the objects that were here. */
static constexpr double REFILL = 0.1;

/* How long the mix of entries is remembered, in seconds of work. */
static constexpr double MIX_SECONDS = 0.2;

struct entry {
    struct entry_time then;
    struct timing last;
    struct sensitivity learnt;
    double simulated; /* the truth, on a simulated machine */
    double weight;    /* its recent work */
};

static struct {
    bool simulated, spins;
    struct entry *entries;
    size_t entry_count;
    struct time_spent then;
    bool same_objects; /* throughout the last window */
    double learnt, simulated_sensitivity;
    struct pace pace;
    double capacity, differs_since;

    double running; /* the share of its time that the rank doesn't rest */
    double debt, charged, rested;
    uint64_t calls;
    double last_call;
} rank;

/* These outlast a stop. */
static struct {
    double cycles, seconds;
} clock_so_far;

void rank_start(const struct power_plan *plan, bool measures_energy) {
    const bool simulated = plan->platform->simulated;
    rank = (typeof(rank)){.simulated = simulated,
                          /* A slow clock keeps its core, and wakes no later than a fast one. */
                          .spins = simulated && !telemetry_is_crowded(),
                          .entry_count = telemetry_entry_count(),
                          .then = telemetry_time_spent(),
                          .learnt = 1,
                          .simulated_sensitivity = 1,
                          .pace = {1, 1},
                          .capacity = 1,
                          .running = 1};
    rank.entries = memory_zeroed(rank.entry_count, sizeof *rank.entries);
    for (size_t i = 0; i < rank.entry_count; i++) {
        struct entry *entry = &rank.entries[i];
        entry->then = telemetry_entry_time(i);
        entry->simulated = simulated ? plan->platform->sensitivity(entry->then.name) : 0;
    }
    struct reading reading = telemetry_reading();
    reading.simulated = simulated;
    reading.joules = measures_energy ? fmax(0, reading.joules) : reading.joules;
    telemetry_set_reading(reading);
}

void rank_stop(void) {
    telemetry_set_slowdown((struct slowdown){1, 1, 1});
    struct reading reading = telemetry_reading();
    reading.celsius = reading.hertz = reading.watts = NAN;
    telemetry_set_reading(reading);
    free(rank.entries);
    rank.entries = nullptr;
}

/* A simulated clock slows no handler: the rest that follows stands in for that. */
static double handler_speed(void) {
    return rank.simulated ? 1 : 1 / sensitivity_stretch(rank.learnt, rank.pace.clock);
}

static void study_entries(bool comparable, double work) {
    const double kept = exp(-work / MIX_SECONDS);
    double weight = 0, learnt = 0, simulated = 0;
    for (size_t i = 0; i < rank.entry_count; i++) {
        struct entry *entry = &rank.entries[i];
        const struct entry_time now = telemetry_entry_time(i);
        const struct timing timing = {rank.pace.clock,
                                      (now.seconds - entry->then.seconds) *
                                          sensitivity_stretch(entry->simulated, rank.pace.clock),
                                      now.calls - entry->then.calls};
        if (comparable)
            sensitivity_learn(&entry->learnt, entry->last, timing);
        const double sensitivity = sensitivity_of(&entry->learnt);
        entry->weight =
            entry->weight * kept + timing.seconds / sensitivity_stretch(sensitivity, timing.clock);
        entry->then = now;
        entry->last = timing;
        weight += entry->weight;
        learnt += entry->weight * sensitivity;
        simulated += entry->weight * entry->simulated;
    }
    if (weight > 0) {
        rank.learnt = learnt / weight;
        rank.simulated_sensitivity = simulated / weight;
    }
}

struct usage rank_take_usage(void) {
    const struct time_spent now = telemetry_time_spent(), then = rank.then;
    const double seconds = fmax(now.all - then.all, 1e-9);
    const double work = (now.handlers - then.handlers) * handler_speed();
    const bool same_objects = now.arrivals == then.arrivals && now.objects == then.objects;
    study_entries(same_objects && rank.same_objects, work);
    rank.same_objects = same_objects;
    rank.then = now;
    const double hertz = telemetry_reading().hertz;
    if (!isnan(hertz)) {
        clock_so_far.cycles += hertz * seconds;
        clock_so_far.seconds += seconds;
    }
    /* On a crowded host, a rank that only waits for its turn to go back to sleep seems awake. */
    const bool idle = telemetry_is_crowded() && now.calls == then.calls;
    return (struct usage){seconds, idle ? 0 : fmax(0, 1 - (now.asleep - then.asleep) / seconds),
                          work / seconds, (double)(now.calls - then.calls),
                          (double)(now.arrivals - then.arrivals) > REFILL * (double)then.objects};
}

/* A real chip heats up while it spins for work too, so that time counts. */
static void charge(const struct time_spent *now) {
    const double used =
        rank.spins ? now->handlers : now->all - now->asleep - now->paused - rank.rested;
    rank.debt = fmin(rank.debt + (used - rank.charged) * (1 / rank.running - 1), LONGEST_DEBT);
    rank.charged = used;
}

static void follow_capacity(double capacity, double now) {
    const double change = fabs(capacity - rank.capacity) / fmax(capacity, rank.capacity);
    /* Full speed is exact, or a rank could stay just short of it for good. */
    const bool differs = change > (capacity == 1 ? 0 : SMALL_CHANGE);
    if (differs && (change > LARGE_CHANGE || now - rank.differs_since > LASTING_SECONDS))
        rank.capacity = capacity;
    if (!differs || rank.capacity == capacity)
        rank.differs_since = now;
}

static void publish(const struct order *order) {
    const struct reading last = telemetry_reading();
    telemetry_set_reading((struct reading){
        .celsius = order->celsius,
        .hertz = order->hertz,
        .watts = order->watts,
        .joules = last.joules + fmax(0, order->joules),
        .simulated = rank.simulated,
        .hottest = fmax(last.hottest, order->celsius),
        .mean_hertz =
            clock_so_far.seconds > 0 ? clock_so_far.cycles / clock_so_far.seconds : order->hertz});
}

void rank_obey(const struct order *order) {
    const struct time_spent now = telemetry_time_spent();
    charge(&now);
    rank.pace = order->pace;
    rank.running = order->pace.duty;
    if (rank.simulated)
        rank.running /= sensitivity_stretch(rank.simulated_sensitivity, order->pace.clock);
    const double speed =
        order->planned.duty / sensitivity_stretch(rank.learnt, order->planned.clock);
    follow_capacity(order->vacated ? 0 : speed, now.all);
    telemetry_set_slowdown(
        (struct slowdown){rank.simulated ? 1 : rank.pace.clock, handler_speed(), rank.capacity});
    publish(order);
}

bool rank_rest(double most) {
    if (rank.running >= 1 && rank.debt < SHORTEST_SLEEP)
        return false;
    const struct time_spent now = telemetry_time_spent();
    charge(&now);
    const double least = rank.spins ? 0 : SHORTEST_SLEEP;
    if (rank.debt > least) {
        const double rested = telemetry_rest(fmin(rank.debt, most), rank.spins);
        rank.rested += rested;
        rank.debt = fmax(rank.debt - rested, -LONGEST_CREDIT);
    }
    if (now.calls != rank.calls)
        rank.last_call = now.all;
    rank.calls = now.calls;
    const double idle_wait = fmin((now.all - rank.last_call) / 4, LONGEST_IDLE_WAIT);
    controller_wake_in(fmax(idle_wait, rank.spins ? SHORTEST_SPIN : SHORTEST_SLEEP));
    return rank.debt > SHORTEST_SLEEP;
}
