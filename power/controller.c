/* Power control as a controller: it decides whether there is anything to do, and joins the parts of
 * controller_notes.h. With no flag that needs it, it touches nothing. */
#include "power/controller_chip.h"
#include "power/controller_rank.h"
#include "power/controller_root.h"
#include "power/energy.h"
#include "power/journal.h"

#include <string.h>

static constexpr double CONTROL_PERIOD = 0.025;
static constexpr double WATCH_PERIOD = 0.1;

static struct {
    struct power_plan plan;
    bool watching; /* someone wants the figures, with or without a limit */
    bool opened, running, leads_chip;
    double wanted_cap; /* on the root: a first cap, which waits for its pause */
    struct order order;
    int ordered_by; /* a rank, or -1 with no new order */
} power;

static bool is_root(void) {
    return tern_rank() == 0;
}

static cpu_set_t own_cpus(void) {
    cpu_set_t cpus = {};
    (void)sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}

static struct demands demands_with(double cap) {
    const struct power_options *options = power.plan.options;
    return (struct demands){.temperature = options->max_celsius > 0,
                            .cap = cap > 0,
                            .frequency = options->energy.goal != ENERGY_OFF,
                            .energy = energy_policy_needs_power(&options->energy)};
}

static bool can_meet(struct demands demands, struct problem *problem) {
    const struct platform *platform = power.plan.platform;
    if (!power.opened)
        power.opened = platform->open(power.plan.options, controller_process(), problem);
    const cpu_set_t cpus = own_cpus();
    return power.opened && platform->check(demands, &cpus, problem);
}

/* Taking this rank for a typical one. A real machine shows its least only once it runs. */
static bool is_within_reach(double cap, struct problem *problem) {
    const double least = tern_ranks() * power.plan.platform->least_watts();
    return cap >= least ||
           problem_set(problem,
                       "a power cap of %g W is too low: the job draws %.1f W (simulated) at its "
                       "slowest; raise the cap, or use fewer ranks",
                       cap, least);
}

static void open_power(const struct options *all, struct text *text) {
    const struct power_options *options = &all->power;
    const bool tunes = all->tuning.goal == TUNE_ENERGY;
    power.plan =
        (struct power_plan){.options = options,
                            .platform = options->simulated ? &simulated_platform : &linux_platform,
                            .cap = options->cap,
                            .period = options->simulated || tunes ? CONTROL_PERIOD : WATCH_PERIOD};
    const struct demands demands = demands_with(options->cap);
    power.watching = options->platform_given || *options->log || *all->report.file ||
                     *all->report.trace || tunes || demands.temperature || demands.frequency;
    struct problem problem;
    if (text->length)
        return;
    if (*options->tag && !demands.frequency)
        text_add(text, "--tern-energy-tag needs --tern-energy");
    else if ((power.watching || demands.cap) && !can_meet(demands, &problem))
        text_add(text, "%s", problem.text);
}

static void begin_control(const json_t *saved_model) {
    struct power_plan *plan = &power.plan;
    plan->demands = demands_with(plan->cap);
    if (plan->demands.temperature || plan->demands.cap || plan->demands.frequency)
        plan->period = CONTROL_PERIOD;
    struct problem problem;
    if (!can_meet(plan->demands, &problem))
        fail("%s", problem.text);
    rank_start(plan, can_meet((struct demands){.energy = true}, &problem));
    power.ordered_by = -1;
    power.running = true;
    const cpu_set_t cpus = own_cpus();
    power.leads_chip = chip_start(plan, &cpus);
    size_t count;
    const struct letter *introductions = collective_exchange(&count);
    if (is_root())
        root_start(plan, introductions, count, saved_model);
    collective_meet();
    controller_wake_in(0);
}

static void announce_cap(double before, const char *reason) {
    const bool simulated = power.plan.platform->simulated;
    controller_announce("cap", tern_time(), 0, reason,
                        json_pack("{sf so* sb}", "cap", power.plan.cap, "before",
                                  before > 0 ? json_real(before) : nullptr, "simulated",
                                  simulated));
}

/* A cap that was changed while the job ran holds until it is restarted with another flag. */
static void start(const json_t *saved) {
    struct power_plan *plan = &power.plan;
    const struct power_options *options = plan->options;
    const json_t *budget = json_object_get(saved, "budget");
    plan->resumed = saved && json_number_value(json_object_get(saved, "flag")) == options->cap &&
                    json_is_true(json_object_get(saved, "simulated")) == options->simulated;
    plan->cap = plan->resumed ? json_number_value(json_object_get(saved, "cap")) : options->cap;
    plan->budget = options->ramp <= 0 ? plan->cap : plan->resumed ? json_number_value(budget) : 0;
    if (!power.watching && plan->cap <= 0)
        return;
    struct problem problem;
    if (!plan->resumed && plan->cap > 0 && is_root()) {
        if (!is_within_reach(plan->cap, &problem))
            fail("%s", problem.text);
        announce_cap(0, "the job began under a power cap");
    }
    begin_control(json_object_get(saved, "model"));
}

static void stop(void) {
    if (!power.running)
        return;
    if (power.leads_chip)
        chip_stop();
    if (is_root())
        root_stop();
    rank_stop();
    power.running = power.leads_chip = false;
}

static json_t *save(void) {
    if (!is_root() || !power.running)
        return nullptr;
    const struct power_plan *plan = &power.plan;
    json_t *saved = json_pack("{sf sf sb}", "flag", plan->options->cap, "cap", plan->cap,
                              "simulated", plan->options->simulated);
    root_save(saved);
    return saved;
}

static json_t *confirmation(void) {
    return server_done("the power cap is %g W%s", power.plan.cap,
                       power.plan.platform->simulated ? " (simulated)" : "");
}

static json_t *answer(const json_t *request) {
    if (strcmp(field_text(request, "is"), "power") != 0)
        return nullptr;
    const double cap = json_number_value(json_object_get(request, "cap")), before = power.plan.cap;
    struct problem problem;
    if (cap < 1 || cap > MOST_WATTS)
        return server_refusal("a power request needs a \"cap\" of 1 to 1e9 watts");
    if ((before <= 0 && !can_meet((struct demands){.cap = true}, &problem)) ||
        !is_within_reach(cap, &problem))
        return server_refusal("%s", problem.text);
    if (before <= 0) {
        /* Under a cap, ranks are grouped by package too, which takes them all. */
        power.wanted_cap = cap;
        pause_soon(&power_controller, false);
        return json_null();
    }
    if (cap != before) {
        power.plan.cap = cap;
        announce_cap(before, "the power cap was changed");
    }
    return confirmation();
}

static bool is_busy(void) {
    return power.wanted_cap > 0;
}

static void keep_first_problem(void *into, const void *from, size_t size) {
    if (!*((struct problem *)into)->text)
        memcpy(into, from, size);
}

static void act(void) {
    double cap = power.wanted_cap;
    power.wanted_cap = 0;
    collective_share(&cap, sizeof cap);
    if (cap <= 0)
        return;
    struct problem problem = {""};
    (void)can_meet((struct demands){.cap = true}, &problem);
    collective_combine(&problem, sizeof problem, keep_first_problem);
    if (*problem.text) {
        if (is_root())
            controller_answer(server_refusal("on one of the job's hosts, %s", problem.text));
        return;
    }
    json_t *saved = save();
    power.plan.resumed |= power.running;
    stop();
    power.plan.cap = cap;
    /* A ramp comes down from whatever the job draws. */
    power.plan.budget = power.plan.options->ramp > 0 ? MOST_WATTS : cap;
    if (is_root())
        announce_cap(0, "the job was given a power cap");
    begin_control(json_object_get(saved, "model"));
    json_decref(saved);
    if (is_root())
        controller_answer(confirmation());
}

static void end_run(int) {
    if (power.wanted_cap > 0)
        controller_answer(server_refusal("the run ended first"));
    power.wanted_cap = 0;
}

static void answer_order(void) {
    const struct usage usage = rank_take_usage();
    note_send(power.ordered_by, NOTE_USAGE, &usage, sizeof usage);
    rank_obey(&power.order);
    power.ordered_by = -1;
}

/* After a long handler the rest is long too, and the chip is sampled on the way. */
static void tick(void) {
    if (!power.running)
        return;
    if (power.ordered_by >= 0)
        answer_order();
    double wait;
    do
        wait = power.leads_chip ? chip_tick() : INFINITY;
    while (rank_rest(fmin(wait, power.plan.period)));
    if (is_root())
        wait = fmin(wait, root_tick());
    if (isfinite(wait))
        controller_wake_in(wait);
}

static void keep_order(int from, const struct order *order) {
    const double unclaimed = power.ordered_by >= 0 ? fmax(0, power.order.joules) : 0;
    power.order = *order;
    power.order.joules = unclaimed + fmax(0, order->joules);
    power.ordered_by = from;
}

/* Notes also come in a pause, when nothing may be sent, so the tick acts on them. */
static void receive(int from, const void *head, const void *bytes, size_t) {
    const enum note_kind kind = *(const enum note_kind *)head;
    if (!power.running)
        return;
    if (kind == NOTE_ORDER && !power.leads_chip)
        keep_order(from, bytes);
    else if (kind == NOTE_USAGE && power.leads_chip)
        chip_hear_usage(from, bytes);
    else if (kind == NOTE_DIRECTIVE && power.leads_chip)
        chip_hear_directive(bytes);
    else if (kind == NOTE_REPORT && is_root())
        root_hear_report(from, bytes);
    controller_wake_in(0);
}

static void failed(int) {
    journal_abandon();
}

static void close_power(void) {
    if (power.opened)
        power.plan.platform->close();
    power = (typeof(power)){};
}

const struct controller power_controller = {
    .name = "power",
    .open = open_power,
    .start = start,
    .stop = stop,
    .save = save,
    .answer = answer,
    .is_busy = is_busy,
    .tick = tick,
    .receive = receive,
    .act = act,
    .end_run = end_run,
    .failed = failed,
    .crashed = journal_abandon,
    .close = close_power,
};
