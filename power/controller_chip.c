#include "power/controller_chip.h"

#include "power/controller_rank.h"
#include "power/log.h"

#include <errno.h>
#include <string.h>

/* A chip with many slow sensors is sampled less often, to keep to this share of the time. */
static constexpr double SAMPLING_SHARE = 0.003;
static constexpr double LONGEST_PERIOD = 0.5;
/* RAPL counts in steps of a millisecond. */
static constexpr double SHORTEST_PERIOD = 0.01;
static constexpr double REPORTED_CHANGE = 0.02;
static constexpr double STEERED_DOWN = 0.9; /* of its fair power */

/* From a host's first rank to a chip's, for each rank of the chip. */
struct seat {
    cpu_set_t cpus;
    int rank;
};

struct member {
    int rank;
    struct usage usage;
    double new_calls;
};

static struct {
    const struct power_plan *plan;
    struct member *members; /* this rank first */
    size_t count;
    struct governor governor;
    struct numbered_directive directive;
    bool by_sleep; /* setting the frequency has failed */
    bool surprised;
    double sampled_at, due, cost, usual_cost;
    struct tally tally;
    struct report reported;
    bool warned_of_sensor, warned_of_counter;
    struct log *log;
} chip;

static double now(void) {
    return telemetry_time_spent().all;
}

static void seat_host(const struct power_plan *plan, const cpu_set_t *own_cpus) {
    collective_write(controller_host(), own_cpus, sizeof *own_cpus);
    size_t count;
    const struct letter *letters = collective_exchange(&count);
    cpu_set_t *cpus = memory_zeroed(count + 1, sizeof *cpus);
    int *ranks = memory_zeroed(count + 1, sizeof *ranks);
    int *first = memory_zeroed(count + 1, sizeof *first);
    for (size_t i = 0; i < count; i++) {
        cpus[i] = *(const cpu_set_t *)letters[i].bytes;
        ranks[i] = letters[i].from;
    }
    plan->platform->group(plan->demands, cpus, (int)count, first);
    for (size_t i = 0; i < count; i++)
        collective_write(ranks[first[i]], &(struct seat){cpus[i], ranks[i]}, sizeof(struct seat));
    free(first);
    free(ranks);
    free(cpus);
}

static void warn_once(bool *warned, const char *what, const char *result) {
    if (!*warned)
        (void)fprintf(stderr, "tern: rank %d %s, so %s\n", tern_rank(), what, result);
    *warned = true;
}

static struct pace pace_of(struct setting setting) {
    const double clock = ladder_state_speed(&chip.governor.ladder, setting.state);
    return chip.by_sleep ? (struct pace){1, clock * setting.duty}
                         : (struct pace){clock, setting.duty};
}

static struct order decide(struct measurement measured) {
    const struct directive directive = chip.directive.directive;
    const struct decision decision = governor_decide(&chip.governor, directive);
    if (!chip.plan->platform->apply(decision.setting, directive.watts))
        warn_once(&chip.by_sleep, "can no longer set its frequency", "it slows down by sleeping");
    const double ranks = (double)chip.count;
    const struct order order = {.pace = pace_of(decision.setting),
                                .planned = pace_of(decision.planned),
                                .vacated = directive.vacated,
                                .celsius = measured.celsius,
                                .hertz = measured.hertz,
                                .watts = chip.governor.watts / ranks,
                                .joules = measured.joules / ranks};
    rank_obey(&order);
    return order;
}

static void pass_on(struct order order) {
    for (size_t i = 1; i < chip.count; i++)
        note_send(chip.members[i].rank, NOTE_ORDER, &order, sizeof order);
}

bool chip_start(const struct power_plan *plan, const cpu_set_t *own_cpus) {
    seat_host(plan, own_cpus);
    chip = (typeof(chip)){.plan = plan, .reported = {.speed = 1}};
    const struct letter *seats = collective_exchange(&chip.count);
    if (!chip.count)
        return false;
    chip.members = memory_zeroed(chip.count, sizeof *chip.members);
    cpu_set_t cpus = {};
    for (size_t i = 0; i < chip.count; i++) {
        const struct seat *seat = seats[i].bytes;
        chip.members[i] = (struct member){.rank = seat->rank, .usage.activity = 1};
        CPU_OR(&cpus, &cpus, &seat->cpus);
    }
    struct introduction introduction = {.ranks = (int)chip.count};
    struct problem problem;
    if (!plan->platform->take(plan->demands, &cpus, &introduction.chip, &problem))
        fail("%s", problem.text);
    const char *folder = plan->options->log;
    if (*folder && !(chip.log = log_open(folder, controller_process(), plan->resumed)))
        fail("--tern-power-log: cannot write in %s: %s", folder, strerror(errno));
    collective_write(0, &introduction, sizeof introduction);

    chip.governor = governor_start(&introduction.chip.ladder, plan->options->max_celsius);
    chip.directive.directive = first_directive(plan, introduction.ranks);
    struct measurement first = plan->platform->measure(0, 0);
    first.joules = 0;
    governor_observe(&chip.governor, first, 0, 0);
    pass_on(decide(first));
    chip.sampled_at = now();
    chip.due = chip.sampled_at + plan->period;
    return true;
}

/* Returns the ranks' mean activity. */
static double tally_members(double seconds) {
    chip_hear_usage(tern_rank(), (struct usage[]){rank_take_usage()});
    double activity = 0, busiest = 0;
    for (size_t i = 0; i < chip.count; i++) {
        struct member *member = &chip.members[i];
        activity += member->usage.activity / (double)chip.count;
        busiest = fmax(busiest, member->usage.work);
        chip.tally.calls += member->new_calls;
        member->new_calls = 0;
    }
    chip.tally.work += busiest * seconds;
    return activity;
}

static void warn_of_failures(void) {
    const char *result = "its chip runs at its lowest speed until that mends";
    if (chip.governor.thermal.blind_for > 0 && chip.governor.thermal.wants_vacating)
        warn_once(&chip.warned_of_sensor, "has lost its temperature sensor", result);
    if (chip.plan->demands.cap && governor_is_blind(&chip.governor))
        warn_once(&chip.warned_of_counter, "has lost its energy counter", result);
}

static struct measurement sample(double time) {
    const struct governor *governor = &chip.governor;
    const double seconds = time - chip.sampled_at;
    const double activity = tally_members(seconds);
    const struct measurement measured = chip.plan->platform->measure(seconds, activity);
    const double speed = ladder_speed(&governor->ladder, governor->decision.setting);
    chip.sampled_at = time;
    tally_add(&chip.tally,
              (struct tally){.seconds = seconds,
                             .joules = fmax(0, measured.joules),
                             .cycles = seconds * speed * ladder_top_hertz(&governor->ladder)});
    if (chip.log)
        log_add(chip.log, &(struct log_row){.time = tern_time(),
                                            .seconds = seconds,
                                            .measured = measured,
                                            .speed = speed,
                                            .allowance = governor->directive.watts,
                                            .cost = chip.cost,
                                            .vacated = governor->directive.vacated,
                                            .simulated = chip.plan->platform->simulated});
    governor_observe(&chip.governor, measured, seconds, activity);
    return measured;
}

static void report_if_due(double celsius) {
    const struct governor *governor = &chip.governor;
    const struct report *last = &chip.reported;
    const double speed = ladder_speed(&governor->ladder, governor->decision.planned);
    const bool wanted = chip.plan->demands.cap || chip.directive.profiling ||
                        fabs(speed - last->speed) > (speed == 1 ? 0 : REPORTED_CHANGE);
    if (!(wanted && chip.tally.seconds + chip.plan->period / 2 >= round_seconds()) &&
        !chip.surprised && chip.directive.number == last->obeyed &&
        governor->thermal.wants_vacating == last->wants_vacating)
        return;
    chip.reported = (struct report){.ladder = governor->ladder,
                                    .tally = chip.tally,
                                    .obeyed = chip.directive.number,
                                    .celsius = celsius,
                                    .speed = speed,
                                    .most_speed = governor_most_speed(governor),
                                    .surprised = chip.surprised,
                                    .wants_vacating = governor->thermal.wants_vacating};
    chip.tally = (struct tally){};
    chip.surprised = false;
    note_send(0, NOTE_REPORT, &chip.reported, sizeof chip.reported);
}

double chip_tick(void) {
    const double time = now();
    if (time < chip.due)
        return chip.due - time;
    const struct measurement measured = sample(time);
    pass_on(decide(measured));
    warn_of_failures();
    report_if_due(measured.celsius);
    /* The cost may only creep up, since a sample can lose the processor half way. */
    const double least = SAMPLING_SHARE * chip.plan->period;
    chip.cost = now() - time;
    chip.usual_cost = fmin(chip.cost, 1.25 * fmax(chip.usual_cost, least));
    const double period = fmin(fmax(chip.usual_cost, least) / SAMPLING_SHARE, LONGEST_PERIOD);
    chip.due = time + period;
    return period;
}

void chip_stop(void) {
    (void)decide(sample(now()));
    chip.plan->platform->release();
    const int failure = chip.log ? log_close(chip.log) : 0;
    if (failure)
        (void)fprintf(stderr, "tern: --tern-power-log is incomplete: %s\n", strerror(failure));
    free(chip.members);
    chip.members = nullptr;
}

void chip_hear_usage(int from, const struct usage *usage) {
    const struct directive *directive = &chip.directive.directive;
    chip.surprised |= usage->refilled && directive->watts < STEERED_DOWN * directive->fair_watts;
    for (size_t i = 0; i < chip.count; i++)
        if (chip.members[i].rank == from) {
            chip.members[i].usage = *usage;
            chip.members[i].new_calls += usage->calls;
        }
}

void chip_hear_directive(const struct numbered_directive *directive) {
    chip.directive = *directive;
    chip.due = fmin(chip.due, chip.sampled_at + SHORTEST_PERIOD);
}
