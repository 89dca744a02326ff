#include "lb/meta.h"

#include <math.h>

/* Imbalance up to here is as likely to be noise, and a plan that gains less isn't worth moves. */
static constexpr double TOLERANCE = 1.02;
static constexpr double LEAST_GAIN = 0.01;
/* This much of a predicted gain may be an error of measurement, and pays only for cheap moves. So
 * may a part of the load that moves: a core that is slow for a while makes its objects look heavy,
 * and swapping them for others gains nothing. */
static constexpr double DOUBTFUL_GAIN = 0.04;
static constexpr double DOUBTFUL_LOAD = 0.2;
static constexpr double WORTH_OF_DOUBTFUL = 0.02;

/* First guesses, until a step has been timed. */
static constexpr double PAUSE_SECONDS = 30e-6;
static constexpr double SECONDS_AN_OBJECT = 0.2e-6;
static constexpr double SECONDS_A_BYTE = 1e-9; /* into untouched memory */

/* After a step that didn't pay, the wait in costs of a step. The longest bounds the waste to 0.4%.
 */
static constexpr double SHORTEST_WAIT = 16;
static constexpr double LONGEST_WAIT = 250;

/* Another strategy is worth a try while the present one loses this much of the time. */
static constexpr double POOR_OVERHEAD = 0.04;
static constexpr double RETRY_COSTS = 5;
/* Scores are noisy, so the earlier of two strategies gives way only to a clear lead. */
static constexpr double CLEAR_LEAD = 2;
/* Where messages take this much of the time, placement has to mind them. */
static constexpr double TALKATIVE = 0.12;
static constexpr double CARELESS_SHARE = 1;

static constexpr double PACE_MEMORY_SECONDS = 0.02;
static constexpr double SLOWER = 0.85;
static constexpr double SETTLING_COSTS = 8;

enum { WARM_STEPS = 2, WARM_SUMMARIES = 4, JUDGE_STEPS = 4, CENTRAL_RANKS = 4096 };
enum { CENTRAL_OBJECTS = 4000000, GRAPH_OBJECTS = 200000, LONGEST_HORIZON = 6, FAIR_TRIAL = 2 };

const char *const meta_strategy_names[META_STRATEGIES] = {"refine", "greedy", "graph", "diffuse",
                                                          "spread"};

void meta_open(struct meta *meta, bool chooses) {
    *meta = (struct meta){.chooses = chooses, .seconds_a_byte = SECONDS_A_BYTE, .floor = 1};
}

static void follow_pace(struct meta_pace *pace, const struct summary *s, bool stepping) {
    const double kept = exp(-s->window / PACE_MEMORY_SECONDS);
    pace->seconds = pace->seconds * kept + s->window;
    pace->imbalance = pace->imbalance * kept + s->window * summary_imbalance(s);
    pace->efficiency = pace->efficiency * kept + s->window * s->work / s->capacity;
    pace->progress = pace->progress * kept + (double)(stepping ? s->marks : s->handlers);
}

static void back_off(struct meta *meta) {
    meta->wait = fmin(fmax(2 * meta->wait, SHORTEST_WAIT * meta->cost), LONGEST_WAIT * meta->cost);
}

static double speed_up(const struct meta *meta) {
    return meta->now.progress / meta->now.seconds / (meta->before.progress / meta->before.seconds);
}

static double real_gain(const struct meta *meta) {
    return 1 - meta->now.imbalance / meta->now.seconds /
                   (meta->before.imbalance / meta->before.seconds);
}

/* Fewer steps a second alone may just mean that steps have grown, or that loads have moved on. */
static bool looks_slower(const struct meta *meta) {
    return real_gain(meta) > meta->decision.predicted_gain / 2 && speed_up(meta) < SLOWER &&
           meta->now.efficiency / meta->now.seconds <
               meta->before.efficiency / meta->before.seconds;
}

bool meta_judge(struct meta *meta) {
    struct meta_decision *decision = &meta->decision;
    if (!meta->judging)
        return false;
    meta->judging = false;
    if (!decision->applied || meta->before.progress <= 0 || meta->now.seconds <= 0)
        return true;
    decision->real_gain = real_gain(meta);
    if (decision->reason == META_SLOWER) {
        /* If taking the step back didn't help, the step was not to blame. */
        meta->wait = speed_up(meta) * SLOWER < 1 ? 0 : meta->wait;
    } else if (decision->reason == META_IMBALANCE) {
        meta->suspects = looks_slower(meta);
        meta->has_undone &= meta->suspects;
        if (decision->real_gain < decision->predicted_gain / 4)
            back_off(meta);
        else
            meta->wait = 0;
    }
    return true;
}

/* Summaries before the program's first steps, or the first since a balancing step, say little. */
static bool is_warm(const struct meta *meta, double steps) {
    return meta->stepping ? meta->steps >= steps : meta->summaries >= WARM_SUMMARIES;
}

/* What was learnt while the program set itself up doesn't hold for its steps. */
static void note_stepping(struct meta *meta, const struct summary *s) {
    if (s->marks && !meta->stepping && summary_has_steps(s)) {
        meta->stepping = true;
        meta->loss = meta->wait = 0;
        meta->floor = 1;
        meta->judging = meta->suspects = false;
        meta->now = (struct meta_pace){};
    }
}

/* After an ordered change of capacity there is nothing to wait for, and no step is to blame. */
static void note_commands(struct meta *meta, const struct summary *s) {
    meta->vacating |= s->vacated != meta->vacated ||
                      (s->stranded && s->time - meta->balanced_at >= SHORTEST_WAIT * meta->cost);
    meta->vacated = s->vacated;
    if (s->commands == meta->commands)
        return;
    meta->commands = s->commands;
    meta->wait = 0;
    meta->floor = 1;
    meta->streak = meta->summaries = WARM_SUMMARIES;
    meta->suspects = false;
    meta->before.progress = 0;
}

struct meta_advice meta_observe(struct meta *meta, const struct summary *s) {
    struct meta_advice advice = {};
    note_stepping(meta, s);
    note_commands(meta, s);
    advice.vacate = meta->vacating;
    meta->summaries++;
    meta->steps += s->steppers ? (double)s->marks / (double)s->steppers : 0;
    /* Objects that have yet to start would look weightless. */
    if (s->work <= 0 || s->unborn)
        return advice;
    follow_pace(&meta->now, s, meta->stepping);
    if (meta->summaries >= WARM_SUMMARIES && is_warm(meta, JUDGE_STEPS))
        advice.judged = meta_judge(meta);

    const double cost = fmax(meta->cost, PAUSE_SECONDS + SECONDS_AN_OBJECT * (double)s->objects);
    const double age = s->time - meta->balanced_at;
    /* What the last plan couldn't mend is no loss, until loads have had time to change. */
    const double floor = age > LONGEST_WAIT * cost ? 1 : meta->floor;
    const double imbalance = summary_imbalance(s);
    const double busy = fmin(s->busiest, 1) * s->window;
    const bool uneven = imbalance > floor * TOLERANCE;
    const double lost = busy * (1 - 1 / fmax(imbalance, 1));
    meta->loss_since_move += lost;
    meta->lost += lost;
    meta->loss = uneven ? meta->loss + busy * (1 - floor / imbalance) : meta->loss / 2;
    meta->streak = uneven ? meta->streak + 1 : 0;

    const bool lasting = meta->streak >= (meta->stepping ? 2 : WARM_SUMMARIES);
    /* An interruption or the moved objects' cold pages can spoil a window, so a suspicion has to
     * last. */
    meta->suspects = meta->suspects && looks_slower(meta);
    meta->regrets =
        meta->suspects && age >= fmax(PACE_MEMORY_SECONDS, SETTLING_COSTS * meta->decision.cost);
    advice.balance = meta->suspects ? meta->regrets
                                    : lasting && is_warm(meta, WARM_STEPS) && meta->loss >= cost &&
                                          age >= meta->wait;
    return advice;
}

/* The share of the time that the traffic would take if none of it stayed on its rank. */
static double message_share(const struct meta_survey *survey) {
    return (survey->one_host ? 100e-9 : 300e-9) * survey->messages / survey->work;
}

static double byte_share(const struct meta_survey *survey) {
    return (survey->one_host ? 0.02e-9 : 1e-9) * survey->bytes / survey->work;
}

/* Keeps to what has lost least. While that is poor, each other strategy gets a try, and another
 * whenever imbalance has since lost many times what that try costs. */
static enum meta_strategy pick(const struct meta *meta, const struct meta_survey *survey) {
    if (survey->ranks > CENTRAL_RANKS || survey->objects > CENTRAL_OBJECTS)
        return META_DIFFUSE;
    /* spread and greedy part neighbours, which only a program that talks little can afford. */
    const double talk = message_share(survey) + byte_share(survey);
    const bool talkative = talk > TALKATIVE;
    const enum meta_strategy minding = survey->objects <= GRAPH_OBJECTS ? META_GRAPH : META_REFINE;
    const enum meta_strategy options[] = {talkative ? minding : META_REFINE,
                                          talkative ? META_REFINE : META_SPREAD,
                                          talkative ? META_REFINE : META_GREEDY};
    enum meta_strategy best = options[0];
    /* What ignoring traffic costs shows up as load, not as imbalance. So the quicker strategy gets
     * to move only so many objects, and between hosts hardly any, before traffic is minded again.
     */
    const double careless_share = survey->one_host ? CARELESS_SHARE : CARELESS_SHARE / 10;
    if (!meta->records[best].tries ||
        (talkative && (double)meta->moved_carelessly > careless_share * (double)survey->objects))
        return best;
    for (size_t i = 1; i < sizeof options / sizeof *options; i++)
        if (meta->records[options[i]].tries &&
            CLEAR_LEAD * meta->records[options[i]].overhead < meta->records[best].overhead)
            best = options[i];
    /* Parted neighbours stay parted, so one bad spell is no reason for a try. */
    const double poor = POOR_OVERHEAD + (talkative ? 0 : talk);
    const bool explores =
        meta->records[best].overhead > poor && meta->records[options[0]].tries >= FAIR_TRIAL;
    for (size_t i = 0; explores && i < sizeof options / sizeof *options; i++) {
        const struct meta_record *record = &meta->records[options[i]];
        if (meta->lost < record->next_try)
            continue;
        if (!record->tries ||
            (options[i] != best &&
             meta->lost - record->lost_then > RETRY_COSTS * record->tries * record->cost))
            return options[i];
    }
    return best;
}

static void score_last_strategy(struct meta *meta, double time) {
    struct meta_record *record = &meta->records[meta->strategy];
    if (meta->moved_at <= 0)
        return;
    const double earlier = record->seconds / 2;
    record->seconds = earlier + record->cost + time - meta->moved_at;
    record->overhead =
        (earlier * record->overhead + record->cost + meta->loss_since_move) / record->seconds;
    record->tries++;
    record->lost_then = meta->lost;
}

void meta_choose(struct meta *meta, const struct meta_survey *survey, double time, bool by_period) {
    score_last_strategy(meta, time);
    meta->steps_between = survey->steps;
    meta->decision = (struct meta_decision){
        .time = time,
        .step = survey->step,
        .reason = meta->vacating  ? META_VACATED
                  : by_period     ? META_PERIOD
                  : meta->regrets ? META_SLOWER
                                  : META_IMBALANCE,
        .strategy = meta->chooses ? pick(meta, survey) : META_REFINE,
    };
}

/* A load trails its object by about three steps, and the plan should suit the middle of its time.
 */
double meta_horizon(const struct meta *meta) {
    return fmin(fmin(meta->steps_between - 1, 3) + meta->steps_between / 2, LONGEST_HORIZON);
}

static double gain_of(const struct meta_outlook *outlook) {
    return outlook->before > 0 ? 1 - outlook->after / outlook->before : 0;
}

static double cost_of_moves(const struct meta *meta, const struct meta_outlook *outlook) {
    return meta->seconds_a_byte * (double)outlook->moved_bytes +
           SECONDS_AN_OBJECT * (double)outlook->moved;
}

/* A gain is expected to last a few times as long as the placement that it replaces did. */
bool meta_approves(const struct meta *meta, const struct meta_outlook *outlook) {
    if (meta->decision.reason == META_SLOWER || meta->decision.reason == META_VACATED)
        return true;
    const double lasts = 8 * (meta->decision.time - meta->moved_at);
    const double gain = gain_of(outlook);
    const double sure = gain - DOUBTFUL_GAIN - DOUBTFUL_LOAD * outlook->moved_share;
    return gain >= LEAST_GAIN &&
           fmax(sure, WORTH_OF_DOUBTFUL * gain) * lasts >= cost_of_moves(meta, outlook);
}

void meta_learn(struct meta *meta, const struct meta_outlook *outlook, bool applied,
                double planned_at, double time) {
    struct meta_decision *decision = &meta->decision;
    decision->outlook = *outlook;
    decision->applied = applied && outlook->moved;
    decision->cost = time - decision->time;
    decision->predicted_gain = gain_of(outlook);
    /* One dear step, such as a try of another strategy, shouldn't put off the cheap ones. */
    meta->cost =
        meta->cost > 0 ? fmin(decision->cost, (meta->cost + decision->cost) / 2) : decision->cost;
    meta->floor = outlook->mean > 0 ? fmax(1, outlook->after / outlook->mean) : 1;

    if (decision->reason == META_SLOWER) {
        /* The time since the step is the cost of trying again. A first regret may be chance. */
        meta->wait =
            (meta->has_undone ? LONGEST_WAIT : SHORTEST_WAIT / 2) * (time - meta->moved_at);
        meta->has_undone = true;
    } else if (!decision->applied) {
        back_off(meta);
        /* Or the strategy would still be due its try, and take the turn of one that can pay. */
        if (decision->predicted_gain >= LEAST_GAIN)
            meta->records[decision->strategy].next_try =
                meta->lost + RETRY_COSTS * (decision->cost + cost_of_moves(meta, outlook));
    }
    if (decision->applied) {
        if (outlook->moved_bytes > 1 << 20)
            meta->seconds_a_byte = (time - planned_at) / (double)outlook->moved_bytes;
        meta->strategy = decision->strategy;
        meta->moved_carelessly =
            meta->strategy == META_GRAPH ? 0 : meta->moved_carelessly + outlook->moved;
        meta->records[meta->strategy].cost = decision->cost;
        meta->moved_at = time;
        meta->loss_since_move = 0;
    }
    meta->before = meta->now;
    meta->now = (struct meta_pace){};
    meta->balanced_at = time;
    meta->loss = meta->steps = 0;
    meta->streak = meta->summaries = 0;
    meta->suspects = meta->regrets = meta->vacating = false;
    meta->judging = true;
}
