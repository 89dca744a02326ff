#include "power/controller_root.h"

#include "power/budget.h"
#include "power/controller_energy.h"

static constexpr double DEMAND_SECONDS = 0.1;
static constexpr double ANNOUNCED_CHANGE = 0.1;
/* An allowance rises only for this much, so that a steady job sends next to nothing. */
static constexpr double LEAST_RAISE = 1.005;
static constexpr double STARVED_SECONDS = 3;

struct known_chip {
    int rank;
    const char *control;
    struct numbered_directive sent;
    uint64_t obeyed;
    uint64_t lowered;  /* the directive that last lowered its allowance, until it is obeyed */
    uint64_t returned; /* the one that last ended its vacating */
    bool outdated;     /* its next report is partly from before objects moved */
    bool heard, wants_vacating, vacated;
    double celsius, speed, announced_speed;
    struct tally window; /* at the frequency that is being profiled */
};

static struct {
    const struct power_plan *plan;
    struct known_chip *chips;
    struct share *shares;
    size_t count;
    struct chooser chooser;
    double budget, planned_at, starved_for;
    size_t lowering; /* chips that have yet to confirm a lower allowance */
    bool has_news, newly_obeyed, forgot;
} root;

static bool is_limited(const struct power_plan *plan) {
    return plan->demands.temperature || plan->demands.cap || plan->demands.frequency;
}

static void tell_controls(const struct letter *letters) {
    size_t sleeping = 0, limited = 0;
    const char *why = "";
    for (size_t i = root.count; i--;) {
        const struct chip *chip = &((const struct introduction *)letters[i].bytes)->chip;
        sleeping += chip->ladder.count == 1;
        limited += chip->has_power_limit;
        why = chip->ladder.count == 1 ? chip->why_sleeping.text : why;
    }
    struct text line = {};
    text_add(&line, "power control slows ");
    if (sleeping < root.count)
        text_add(&line, "%zu of %zu chips by %s%s", root.count - sleeping, root.count,
                 root.plan->platform->frequency_control, sleeping ? ", and " : "");
    if (sleeping)
        text_add(&line, "%zu of %zu chips by sleeping: %s", sleeping, root.count, why);
    if (limited)
        text_add(&line, "; RAPL limits back the cap on %zu", limited);
    (void)fprintf(stderr, "tern: %s\n", line.chars);
}

void root_start(const struct power_plan *plan, const struct letter *letters, size_t count,
                const json_t *saved_model) {
    static bool told;
    root = (typeof(root)){.plan = plan,
                          .chips = memory_zeroed(count, sizeof *root.chips),
                          .shares = memory_zeroed(count, sizeof *root.shares),
                          .count = count,
                          .budget = plan->budget,
                          .planned_at = telemetry_time_spent().all,
                          .newly_obeyed = true};
    for (size_t i = 0; i < count; i++) {
        const struct introduction *chip = letters[i].bytes;
        const struct directive first = first_directive(plan, chip->ranks);
        root.chips[i] = (struct known_chip){
            .rank = letters[i].from,
            .control = chip->chip.ladder.count > 1 ? plan->platform->frequency_control : "sleeping",
            .sent.directive = first,
            .speed = 1,
            .announced_speed = 1};
        root.shares[i] = (struct share){.ladder = chip->chip.ladder,
                                        .ranks = chip->ranks,
                                        .most_speed = 1,
                                        .fair = first.watts,
                                        .watts = first.watts};
    }
    if (is_limited(plan) && !told) {
        tell_controls(letters);
        told = true;
    }
    chooser_start(&root.chooser, plan, &root.shares[0].ladder, saved_model);
}

void root_stop(void) {
    free(root.chips);
    free(root.shares);
    root = (typeof(root)){};
}

void root_save(json_t *saved) {
    json_object_set_new(saved, "budget", json_real(root.budget));
    if (root.chooser.has_model)
        json_object_set_new(saved, "model", energy_model_to_json(&root.chooser.model));
}

static int compare_rank(const void *rank, const void *chip) {
    return *(const int *)rank - ((const struct known_chip *)chip)->rank;
}

/* The balancer has just fitted the work to the fair split, which is now the best guess. */
static void forget_demands(void) {
    double demand = 0, fair = 0;
    for (size_t i = 0; i < root.count; i++) {
        demand += root.shares[i].demand;
        fair += root.shares[i].fair / root.shares[i].ranks;
    }
    for (size_t i = 0; i < root.count; i++) {
        root.shares[i].demand = demand * root.shares[i].fair / root.shares[i].ranks / fair;
        root.chips[i].outdated = true;
    }
    root.forgot = true;
}

void root_hear_report(int from, const struct report *report) {
    struct known_chip *chip = bsearch(&from, root.chips, root.count, sizeof *chip, compare_rank);
    if (!chip)
        return;
    struct share *share = &root.shares[chip - root.chips];
    const struct tally tally = report->tally;
    if (report->surprised && !root.forgot)
        forget_demands();
    const double kept = chip->outdated ? 1 : chip->heard ? exp(-tally.seconds / DEMAND_SECONDS) : 0;
    chip->outdated = false;
    share->demand = kept * share->demand + (1 - kept) * tally.work / tally.seconds;
    share->ladder = report->ladder;
    share->most_speed =
        fmin(report->most_speed, chip->vacated ? ladder_lowest_speed(&share->ladder) : 1);
    if (chip->obeyed == chip->sent.number || chip->window.seconds > 0)
        tally_add(&chip->window, tally);
    if (chip->lowered && report->obeyed >= chip->lowered) {
        chip->lowered = 0;
        root.newly_obeyed |= !--root.lowering;
    }
    chip->heard = true;
    chip->obeyed = report->obeyed;
    chip->wants_vacating = report->wants_vacating;
    chip->celsius = report->celsius;
    chip->speed = report->speed;
    root.has_news = true;
}

static void announce(const char *kind, size_t at, const char *what, json_t *details) {
    const struct known_chip *chip = &root.chips[at];
    const bool simulated = root.plan->platform->simulated;
    struct text reason = {};
    text_add(&reason, "rank %d's chip %s", chip->rank, what);
    if (!isnan(chip->celsius))
        text_add(&reason, ", at %.0f C", chip->celsius);
    text_add(&reason, "%s", simulated ? " (simulated)" : "");
    json_t *common = json_pack("{si si so* sb}", "rank", chip->rank, "ranks", root.shares[at].ranks,
                               "celsius", json_real(chip->celsius), "simulated", simulated);
    json_object_update(details, common);
    json_decref(common);
    controller_announce(kind, tern_time(), 0, reason.chars, details);
}

static void announce_speeds(void) {
    for (size_t i = 0; i < root.count && !root.chooser.profiling; i++) {
        struct known_chip *chip = &root.chips[i];
        if (fabs(chip->speed - chip->announced_speed) <= (chip->speed == 1 ? 0 : ANNOUNCED_CHANGE))
            continue;
        chip->announced_speed = chip->speed;
        struct text what = {};
        text_add(&what, "runs at %.0f%% speed", 100 * chip->speed);
        announce("throttle", i, what.chars,
                 json_pack("{sf ss}", "speed", chip->speed, "control", chip->control));
    }
}

static void set_vacated(size_t at, bool vacated) {
    root.chips[at].vacated = vacated;
    root.chips[at].returned = root.chips[at].sent.number + 1;
    announce("vacate", at,
             !vacated                        ? "is cool, and takes work again"
             : isnan(root.chips[at].celsius) ? "has lost its sensor, and is vacated"
                                             : "is too hot at its lowest speed, and is vacated",
             json_pack("{sb}", "vacated", vacated));
}

/* A chip that is on its way back doesn't count yet: some rank must have capacity at all times. */
static void grant_vacating(void) {
    size_t working = 0;
    for (size_t i = 0; i < root.count; i++) {
        struct known_chip *chip = &root.chips[i];
        if (chip->vacated && !chip->wants_vacating)
            set_vacated(i, false);
        working += !chip->vacated && chip->obeyed >= chip->returned;
    }
    for (size_t i = 0; i < root.count && working > 1; i++)
        if (root.chips[i].wants_vacating && !root.chips[i].vacated) {
            set_vacated(i, true);
            working--;
        }
}

static void follow_profile(void) {
    struct operating_point point = {};
    double shortest = INFINITY, calls = 0, rate = 0;
    for (size_t i = 0; i < root.count; i++) {
        const struct tally *window = &root.chips[i].window;
        if (window->seconds <= 0)
            return;
        shortest = fmin(shortest, window->seconds);
        calls += window->calls;
        rate += window->calls / window->seconds;
        point.watts += window->joules > 0 ? window->joules / window->seconds : NAN;
        point.hertz += window->cycles / window->seconds / (double)root.count;
    }
    if (!profile_has_enough(shortest, calls))
        return;
    point.seconds = 1 / rate;
    chooser_observe(&root.chooser, point);
    for (size_t i = 0; i < root.count; i++)
        root.chips[i].window = (struct tally){};
}

static void warn_if_starved(double seconds) {
    const double least = budget_least(root.shares, root.count), before = root.starved_for;
    root.starved_for = root.plan->cap < least ? before + seconds : 0;
    if (before <= STARVED_SECONDS && root.starved_for > STARVED_SECONDS)
        (void)fprintf(stderr,
                      "tern: the cap of %g W can't be met: the job draws about %.0f W%s at its "
                      "slowest; raise the cap, or use fewer ranks\n",
                      root.plan->cap, least, root.plan->platform->simulated ? " (simulated)" : "");
}

static void divide_cap(double seconds) {
    for (size_t i = 0; i < root.count; i++)
        if (!root.chips[i].heard)
            return;
    const struct power_plan *plan = root.plan;
    const double step = plan->options->ramp * fmin(seconds, 2 * round_seconds());
    root.budget =
        step > 0 ? budget_ramp(root.shares, root.count, root.budget, plan->cap, step) : plan->cap;
    budget_divide(root.shares, root.count, root.budget, !plan->options->equal_split);
    warn_if_starved(seconds);
}

static void direct(size_t at, double watts) {
    struct known_chip *chip = &root.chips[at];
    const struct directive last = chip->sent.directive;
    const struct directive next = {watts, root.shares[at].fair, root.chooser.hertz, chip->vacated};
    if (next.watts == last.watts && next.hertz == last.hertz && next.vacated == last.vacated &&
        root.chooser.profiling == chip->sent.profiling &&
        !(fmax(next.fair_watts / last.fair_watts, last.fair_watts / next.fair_watts) > LEAST_RAISE))
        return;
    chip->sent = (struct numbered_directive){next, chip->sent.number + 1, root.chooser.profiling};
    note_send(chip->rank, NOTE_DIRECTIVE, &chip->sent, sizeof chip->sent);
}

/* Watts are handed on only once those who give them up have said so. */
static void direct_all(void) {
    for (size_t i = 0; i < root.count; i++) {
        struct known_chip *chip = &root.chips[i];
        if (root.shares[i].watts >= chip->sent.directive.watts)
            continue;
        direct(i, root.shares[i].watts);
        root.lowering += !chip->lowered;
        chip->lowered = chip->sent.number;
    }
    for (size_t i = 0; i < root.count; i++) {
        const double held = root.chips[i].sent.directive.watts, due = root.shares[i].watts;
        direct(i, !root.lowering && due > LEAST_RAISE * held ? due : held);
    }
}

double root_tick(void) {
    if (root.newly_obeyed) {
        root.newly_obeyed = false;
        direct_all();
    }
    if (!root.has_news)
        return INFINITY;
    const double now = telemetry_time_spent().all, seconds = now - root.planned_at;
    if (seconds < round_seconds() && !root.forgot)
        return round_seconds() - seconds;
    root.planned_at = now;
    root.has_news = root.forgot = false;
    if (root.chooser.profiling)
        follow_profile();
    /* A new division waits for the last, or raises might never get their turn. */
    if (root.plan->cap > 0 && (!root.lowering || root.plan->cap < root.budget))
        divide_cap(seconds);
    grant_vacating();
    announce_speeds();
    direct_all();
    return INFINITY;
}
