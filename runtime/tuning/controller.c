/* Knobs as a controller. Schedules change only in a pause, on all ranks alike, and only for steps
 * at which no object has read a knob. That is all that keeps them consistent.
 *
 * Reading a knob drives the rounds: a rank on which an object reads past a round's end tells the
 * root, which asks for the pause. So nothing here runs in a program that reads none. */
#include "runtime/controller.h"
#include "runtime/model/object.h"
#include "runtime/registry.h"
#include "runtime/tuning/knobs.h"
#include "runtime/tuning/news.h"
#include "runtime/tuning/stopwatch.h"

#include <math.h>

static constexpr double DEFAULT_BUDGET = 0.005;
static constexpr double WARM_UP_SECONDS = 0.05;
enum { WARM_UP_STEPS = 2, CHAOS_STRETCH = 3, CHAOS_PATIENCE = 20, STEPS_WHEN_FULL = 1000 };

extern const struct controller tuning_controller;

/* What the root tells the others in a pause. */
struct order {
    struct plan plan;
    int64_t values[MOST_KNOBS];
};

static struct {
    const struct options *options;
    struct knob *knobs;
    size_t count;
    bool active;     /* some knob is searched */
    uint64_t unread; /* the lowest step that is past every reading on this rank */
    uint64_t round;
    uint64_t alarm; /* the step that ends the round */
    bool told;      /* the root that it has */
    bool warming_up, ended;
    /* On the root. */
    struct tuner tuner;
    bool due, asked;
    uint64_t random;
} tuning;

static bool ends_round(const struct laps *laps) {
    if (tuning.warming_up)
        return laps->latest.step - laps->opening.step >= WARM_UP_STEPS &&
               laps->latest.time - laps->opening.time >= WARM_UP_SECONDS;
    return laps->latest.step >= tuning.alarm || laps->overrun;
}

int64_t tern_read_knob_(const tern_knob_ *knob) {
    require_context("tern_knob", IN_HANDLER);
    const uint64_t step = rt.object->steps;
    tuning.unread = MAX_OF(tuning.unread, step + 1);
    if (tuning.active && unlikely(ends_round(stopwatch_note(step))) && !tuning.told) {
        tuning.told = true;
        controller_send(&tuning_controller, ROOT, &tuning.round, sizeof tuning.round, nullptr, 0);
    }
    return schedule_value(&tuning.knobs[knob->id].schedule, step);
}

static void open_knobs(const struct options *options, struct text *problem) {
    tuning.options = options;
    tuning.random = options->chaos_seed;
    if (registry.knob_count > MOST_KNOBS) {
        if (!problem->length)
            text_add(problem, "the program has %zu knobs, and the limit is %d", registry.knob_count,
                     MOST_KNOBS);
        return;
    }
    tuning.count = registry.knob_count;
    tuning.knobs = memory_zeroed(tuning.count, sizeof *tuning.knobs);
    for (size_t i = 0; i < tuning.count; i++) {
        knob_open(&tuning.knobs[i], registry.knobs[i], &options->tuning, problem);
        tuning.active |= !tuning.knobs[i].fixed && options->tuning.goal != TUNE_OFF;
    }
    knobs_check_names(tuning.knobs, tuning.count, &options->tuning, problem);
}

static void close_knobs(void) {
    free(tuning.knobs);
    memset(&tuning, 0, sizeof tuning);
}

static uint64_t highest_of_all(uint64_t own) {
    collective_combine(&own, sizeof own, collective_max);
    return own;
}

static bool for_energy(void) {
    return tuning.options->tuning.goal == TUNE_ENERGY;
}

static json_t *save(void) {
    if (!tuning.count)
        return nullptr;
    const uint64_t unread = highest_of_all(tuning.unread);
    if (tern_rank() != ROOT)
        return nullptr;
    json_t *knobs = json_object();
    for (size_t i = 0; i < tuning.count; i++)
        json_object_set_new(knobs, tuning.knobs[i].declared->name, knob_save(&tuning.knobs[i]));
    return json_pack("{so sI si sb sf}", "knobs", knobs, "unread", (json_int_t)unread, "ranks",
                     tern_ranks(), "energy", for_energy(), "usual",
                     tuner_settled_pace(&tuning.tuner));
}

/* nullptr if what was saved is settled, and still holds. */
static const char *cause_at_start(const json_t *saved, bool same_knobs) {
    if (!saved)
        return "the program has begun";
    if (!same_knobs || field_flag(saved, "energy") != for_energy())
        return "the knobs or the goal have changed";
    if (field_whole(saved, "ranks") != tern_ranks())
        return "the number of ranks has changed";
    return tuning.tuner.usual > 0 ? nullptr : "the last search was cut short";
}

static void start_tuner(const json_t *saved, bool same_knobs) {
    const double budget = tuning.options->tuning.budget;
    struct tuner *tuner = &tuning.tuner;
    *tuner = (struct tuner){.for_energy = for_energy(),
                            .budget = budget > 0 ? budget : DEFAULT_BUDGET,
                            .usual = field_real(saved, "usual")};
    for (size_t i = 0; i < tuning.count; i++) {
        tuner->knobs[i] = tuning.knobs[i].fixed ? nullptr : tuning.knobs[i].declared;
        tuner->values[i] = knob_best(&tuning.knobs[i]);
    }
    tuner->cause = cause_at_start(saved, same_knobs);
}

static void start(const json_t *saved) {
    if (!tuning.count)
        return;
    if (tuning.active && for_energy() && isnan(telemetry_reading().joules))
        fail("--tern-tune=energy: this machine's energy can't be measured; see `tern power`, or "
             "use --tern-tune=time or --tern-platform=sim");
    /* After a run that left no objects, steps count from 0, and get the best values at once. */
    const bool afresh = highest_of_all(tuning.ended) && !highest_of_all(telemetry_objects());
    const json_int_t unread = field_whole(saved, "unread");
    tuning.unread = !afresh && unread > 0 ? (uint64_t)unread : 0;
    bool same_knobs = true;
    for (size_t i = 0; i < tuning.count; i++) {
        const char *name = tuning.knobs[i].declared->name;
        same_knobs &=
            knob_restore(&tuning.knobs[i], json_object_get(json_object_get(saved, "knobs"), name),
                         tuning.unread);
    }
    start_tuner(saved, same_knobs);
    tuning.told = tuning.due = tuning.asked = tuning.ended = false;
    tuning.round = 0;
    tuning.warming_up = !tuning.options->chaos;
    tuning.alarm = tuning.unread + 1;
    stopwatch_begin((struct course){}, tern_time(), false);
}

/* Notes and events may come in a pause, so the request for the next one waits for a tick. */
static void end_round_soon(void) {
    tuning.due = true;
    controller_wake_in(0);
}

static void receive(int, const void *head, const void *, size_t) {
    if (*(const uint64_t *)head == tuning.round)
        end_round_soon();
}

static void hear(const json_t *event) {
    static const char *const causes[][2] = {{"resize", "the job has been resized"},
                                            {"mask", "the active ranks have changed"},
                                            {"cap", "the power cap has changed"}};
    const char *kind = field_text(event, "event");
    for (size_t i = 0; tuning.active && i < COUNT_OF(causes); i++)
        if (!strcmp(kind, causes[i][0])) {
            tuning.tuner.cause = causes[i][1];
            if (!tuning.warming_up)
                end_round_soon();
        }
}

static void tick(void) {
    if (tuning.due && !tuning.asked) {
        tuning.asked = true;
        pause_soon(&tuning_controller, false);
    }
}

/* Of the objects in the job that have left step 0. */
static uint64_t lowest_step(void) {
    uint64_t lowest = tuning.unread;
    TABLE_EACH (row, &directory.live) {
        const struct collection *collection = row->value.pointer;
        for (size_t i = 0; i < collection->members.count; i++)
            if (collection->members.at[i]->steps)
                lowest = MIN_OF(lowest, collection->members.at[i]->steps);
    }
    return ~highest_of_all(~lowest);
}

/* Collective. There is none while an object that has stayed far behind needs the old values. */
static bool make_room(void) {
    for (size_t i = 0; i < tuning.count; i++) {
        struct schedule *schedule = &tuning.knobs[i].schedule;
        if (!schedule_has_room(schedule))
            schedule_forget_before(schedule, lowest_step());
        if (!schedule_has_room(schedule))
            return false;
    }
    return true;
}

static struct order stand_still(void) {
    struct order order = {{.knob = NO_KNOB, .margin = STEPS_WHEN_FULL}, {0}};
    for (size_t i = 0; i < tuning.count; i++)
        order.values[i] = knob_best(&tuning.knobs[i]);
    return order;
}

/* Under chaos timings mean nothing, and a result that depends on a knob should show. */
static struct order shake(const struct observation *seen) {
    const double pace = seen->timing.pace;
    struct order order = {
        {.knob = NO_KNOB, .margin = 1 + random_next(&tuning.random) % CHAOS_STRETCH}, {0}};
    if (pace > 0)
        order.plan.margin += (uint64_t)fmin(seen->pause / pace, CHAOS_PATIENCE);
    for (size_t i = 0; i < tuning.count; i++) {
        const struct knob *knob = &tuning.knobs[i];
        const uint64_t values = (uint64_t)(knob->declared->most - knob->declared->least) + 1;
        order.values[i] =
            knob->fixed ? knob->start
                        : knob->declared->least + (int64_t)(random_next(&tuning.random) % values);
    }
    return order;
}

static struct order decide(const struct observation *seen) {
    struct tuner *tuner = &tuning.tuner;
    struct order order = {tuner_advance(tuner, seen), {0}};
    memcpy(order.values, tuner->values, sizeof order.values);
    for (size_t i = 0; i < tuner->news_count; i++)
        news_tell(&tuner->news[i], tuning.knobs[tuner->news[i].knob].declared->name, tuning.unread,
                  i ? 0 : seen->pause, &tuning.options->tuning);
    return order;
}

static void follow(const struct order *order) {
    const struct plan *plan = &order->plan;
    const struct course course = {tuning.unread + plan->wait, plan->stretch, plan->knob != NO_KNOB};
    tuning.alarm = course.first + STRETCHES * course.stretch + plan->margin;
    if (plan->extends)
        return;
    for (size_t i = 0; i < tuning.count; i++)
        schedule_set(&tuning.knobs[i].schedule, tuning.unread, order->values[i]);
    if (course.trial) {
        struct schedule *schedule = &tuning.knobs[plan->knob].schedule;
        schedule_set(schedule, course.first + DURING * course.stretch, plan->value);
        schedule_set(schedule, course.first + AFTER * course.stretch, order->values[plan->knob]);
    }
    stopwatch_begin(course, pause_began(), for_energy());
}

static void act(void) {
    tuning.unread = highest_of_all(tuning.unread);
    const struct observation seen = stopwatch_read();
    struct order order = stand_still();
    if (!make_room())
        tuning.tuner.plan = order.plan;
    else if (tern_rank() == ROOT)
        order = tuning.options->chaos ? shake(&seen) : decide(&seen);
    collective_share(&order, sizeof order);
    follow(&order);
    tuning.round++;
    tuning.told = tuning.due = tuning.asked = tuning.warming_up = false;
}

static void end_run(int) {
    tuning.ended = true;
}

const struct controller tuning_controller = {
    .name = "tuning",
    .open = open_knobs,
    .start = start,
    .save = save,
    .hear = hear,
    .tick = tick,
    .receive = receive,
    .act = act,
    .end_run = end_run,
    .close = close_knobs,
};
