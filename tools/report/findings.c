#include "tools/report/findings.h"

#include "runtime/link/channel.h"
#include "tools/report/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Smaller losses aren't worth the reader's time. */
static constexpr double NOTABLE_LOSS = 0.1;
static constexpr double NOTABLE_OVERHEAD = 0.05;

/* Balancing needs several objects a rank to choose from. */
static constexpr double ENOUGH_OBJECTS = 4;

/* About what a message between ranks costs, and a handler that is a few times as long. */
static constexpr double MESSAGE_SECONDS = 1e-7;
static constexpr double SHORT_HANDLER = 2e-6;
static constexpr double MANY_HANDLERS = 1000;

static const struct finding NOTHING;

struct facts {
    const json_t *report, *totals;
    const struct path *path;
    double ranks, objects;
    double seconds, busy, idle; /* over all ranks; resting to stay cool is not idle here */
    double imbalance;
    double fair_step; /* a rank's share of a step */
    const json_t *heaviest;
};

size_t active_ranks(const json_t *report) {
    const json_t *ranks = json_object_get(report, "ranks");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(ranks); i++)
        count += field_flag(json_array_get(ranks, i), "active");
    return count;
}

static struct facts gather_facts(const struct evidence *evidence) {
    const json_t *totals = json_object_get(evidence->report, "totals");
    struct facts facts = {.report = evidence->report,
                          .totals = totals,
                          .path = &evidence->path,
                          .ranks = (double)active_ranks(evidence->report),
                          .seconds = field_real(totals, "seconds"),
                          .busy = field_real(totals, "busy"),
                          .idle =
                              fmax(field_real(totals, "idle") - field_real(totals, "rested"), 0),
                          .imbalance = fmax(field_real(totals, "imbalance"), 1)};
    const json_t *ranks = json_object_get(evidence->report, "ranks");
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        const json_t *rank = json_array_get(ranks, i);
        const json_t *heaviest = json_object_get(rank, "heaviest");
        if (!field_flag(rank, "active"))
            continue;
        facts.objects += field_real(rank, "objects");
        facts.fair_step += field_real(rank, "step_seconds") / facts.ranks;
        if (field_real(heaviest, "step_seconds") > field_real(facts.heaviest, "step_seconds"))
            facts.heaviest = heaviest;
    }
    return facts;
}

static const json_t *events_of(const struct facts *facts, const char *kind) {
    return json_object_get(json_object_get(facts->report, "event_totals"), kind);
}

/* The idle time that imbalance accounts for, and the rest. */
static double lost_to_imbalance(const struct facts *facts) {
    return share_of(fmin(facts->busy * (facts->imbalance - 1), facts->idle), facts->seconds);
}

static double lost_to_waiting(const struct facts *facts) {
    return share_of(facts->idle, facts->seconds) - lost_to_imbalance(facts);
}

/* A rank without a processor keeps its partners waiting too, which isn't communication's fault. */
static bool lacked_processors(const struct facts *facts) {
    return field_flag(facts->totals, "crowded") ||
           share_of(field_real(facts->totals, "starved"), facts->seconds) >= NOTABLE_OVERHEAD;
}

static struct finding unfinished(const struct facts *facts) {
    const char *state = field_text(facts->report, "state");
    const struct phrase age = as_time(field_real(facts->report, "seconds"));
    if (!strcmp(state, "running"))
        return (struct finding){"The job hadn't ended",
                                phrase("This was written after %s. The job was still running then, "
                                       "and may have been stopped or killed since.",
                                       age.text),
                                nullptr, INFINITY};
    if (strcmp(state, "failed") != 0)
        return NOTHING;
    return (struct finding){
        "The job failed",
        phrase("An error ended it after %s. Its standard error has the cause.", age.text), nullptr,
        INFINITY};
}

static struct finding crowded(const struct facts *facts) {
    if (!lacked_processors(facts) || lost_to_waiting(facts) < NOTABLE_LOSS)
        return NOTHING;
    return (struct finding){"Ranks shared processors",
                            phrase("%s. Waiting for a processor, or for a rank that had none, took "
                                   "up to %s of the ranks' time.",
                                   field_flag(facts->totals, "crowded")
                                       ? "A host had more ranks than processors"
                                       : "Other processes ran on the job's cores",
                                   as_percent(lost_to_waiting(facts)).text),
                            "Give each rank a core of its own.", lost_to_waiting(facts)};
}

static struct finding too_few_objects(const struct facts *facts) {
    const double idle = share_of(facts->idle, facts->seconds);
    if (facts->ranks < 2 || facts->objects <= 0 || idle < NOTABLE_LOSS ||
        facts->objects >= ENOUGH_OBJECTS * facts->ranks ||
        field_real(facts->totals, "busy_in_tasks") > facts->busy / 2)
        return NOTHING;
    return (struct finding){
        "Too few objects",
        phrase("There %s %s for %s, which were idle %s of the time. A rank with so few has nothing "
               "to run while it waits, and the balancer has little to move.",
               facts->objects == 1 ? "was" : "were", as_many(facts->objects, "object").text,
               as_many(facts->ranks, "rank").text, as_percent(idle).text),
        "Cut the work into 8 to 32 objects a rank.", idle};
}

static struct finding too_small_objects(const struct facts *facts) {
    const double handlers = field_real(facts->totals, "handlers");
    const double mean = share_of(facts->busy, handlers);
    if (handlers < MANY_HANDLERS || mean >= SHORT_HANDLER)
        return NOTHING;
    return (struct finding){
        "Objects are too small",
        phrase(
            "The mean of %s took %s, so sending and scheduling are a large part of the busy time.",
            as_many(handlers, "handler").text, as_time(mean).text),
        "Give each object or task more work, or send fewer and larger messages. Aim for handlers "
        "of 10 µs or more.",
        fmin(share_of(MESSAGE_SECONDS, mean), 1)};
}

static struct finding one_heavy_object(const struct facts *facts) {
    const double heaviest = field_real(facts->heaviest, "step_seconds");
    const double loss = 1 - share_of(facts->fair_step, heaviest);
    if (!facts->heaviest || facts->ranks < 2 || loss < NOTABLE_LOSS)
        return NOTHING;
    return (struct finding){
        "One object bounds the step",
        phrase("%s takes %s a step, and a rank's even share is %s. No placement makes a step "
               "shorter than that object's.",
               field_text(facts->heaviest, "object"), as_time(heaviest).text,
               as_time(facts->fair_step).text),
        "Split that object, or cut the domain more finely where the work is.", loss};
}

static struct finding uneven_load(const struct facts *facts) {
    if (lost_to_imbalance(facts) < NOTABLE_LOSS)
        return NOTHING;
    const char *advice = "Use more objects, or try another --tern-lb or --tern-lb-period. "
                         "--tern-lb-log says why the balancer did no more.";
    if (!strcmp(field_text(facts->report, "strategy"), "none"))
        advice = "Balancing was off: leave out --tern-lb=none.";
    else if (field_real(facts->report, "step") <= 0)
        advice = "Divide the work more finely. If it comes in iterations, mark them with "
                 "tern_step, so that the balancer can foresee it.";
    return (struct finding){
        "The load was uneven",
        phrase("The busiest rank had %.2f times the mean load, which left about %s of the ranks' "
               "time idle.",
               facts->imbalance, as_percent(lost_to_imbalance(facts)).text),
        advice, lost_to_imbalance(facts)};
}

static struct finding communication(const struct facts *facts) {
    const double loss = lost_to_waiting(facts);
    if (facts->ranks < 2 || loss < NOTABLE_LOSS || lacked_processors(facts))
        return NOTHING;
    return (struct finding){
        "Time was lost to communication",
        phrase("Beyond what imbalance explains, ranks waited for %s of their time: for messages, "
               "reductions or timers. They sent each other %s.",
               as_percent(loss).text, as_bytes(field_real(facts->totals, "remote_bytes")).text),
        "Send before computing, reduce less often, and give each rank more objects to run while "
        "it waits. --tern-lb=graph keeps objects that talk together.",
        loss};
}

static struct phrase held_up(const char *by, double seconds) {
    return seconds > 0 ? phrase(" %s held the program up for %s.", by, as_time(seconds).text)
                       : (struct phrase){""};
}

static struct finding overhead(const struct facts *facts) {
    const double loss = share_of(field_real(facts->totals, "runtime"), facts->seconds);
    if (loss < NOTABLE_OVERHEAD)
        return NOTHING;
    const double balancing = field_real(events_of(facts, "balance"), "seconds");
    const double saving = field_real(events_of(facts, "checkpoint"), "seconds");
    const char *advice =
        "Much of that is reductions, broadcasts and moves, or writing a trace: use fewer of them.";
    if (fmax(balancing, saving) * facts->ranks > loss * facts->seconds / 3)
        advice = balancing > saving
                     ? "Balance less often with --tern-lb-period, or serialise less state."
                     : "Checkpoint less often with --tern-checkpoint, or serialise less state.";
    return (struct finding){"Tern itself took time",
                            phrase("It used %s of the ranks' time.%s%s", as_percent(loss).text,
                                   held_up("Balancing", balancing).text,
                                   held_up("Checkpoints", saving).text),
                            advice, loss};
}

static struct finding failures(const struct facts *facts) {
    const json_t *events = events_of(facts, "failure");
    if (!events)
        return NOTHING;
    const double undone = field_real(facts->totals, "undone");
    const double seconds = field_real(facts->report, "seconds");
    return (struct finding){
        "The job recovered",
        phrase("%s undid %s of work, and recovering took %s.",
               as_many(field_real(events, "count"), "failure").text, as_time(undone).text,
               as_time(field_real(events, "seconds")).text),
        share_of(undone, seconds) < NOTABLE_OVERHEAD
            ? nullptr
            : "Checkpoint more often, or say how often failures come with --tern-mtbf.",
        share_of(undone + field_real(events, "seconds"), seconds)};
}

static struct finding throttled(const struct facts *facts) {
    const double slowed = field_real(events_of(facts, "throttle"), "count");
    const double vacated = field_real(events_of(facts, "vacate"), "count");
    const double rested = share_of(field_real(facts->totals, "rested"), facts->seconds);
    if (slowed + vacated <= 0)
        return NOTHING;
    struct phrase fact = phrase("To stay within a limit, Tern changed a chip's speed %s.",
                                as_many(slowed, "time").text);
    if (vacated > 0)
        fact = phrase("%s It left a chip or came back to one %s.", fact.text,
                      as_many(vacated, "time").text);
    if (rested > 0)
        fact = phrase("%s Resting took %s of the ranks' time.", fact.text, as_percent(rested).text);
    return (struct finding){field_flag(facts->totals, "simulated")
                                ? "Simulated chips were held back"
                                : "Chips were held back",
                            fact, nullptr, rested};
}

static struct finding critical_path(const struct facts *facts) {
    const struct path *path = facts->path;
    if (!path->entries || path->seconds <= 0)
        return NOTHING;
    struct member *entries = members_by_seconds(path->entries);
    const double parallelism = path->work / path->seconds;
    const bool bounds = parallelism < 2 * (double)path->ranks;
    const struct finding finding = {
        bounds ? "The critical path bounds the run" : "More ranks could help",
        phrase(
            "%s has %s of work and a critical path of %s, so no number of ranks is more than "
            "%.1f times as fast as one, or %.1f times as fast as this run. %s is %s of the path.",
            path->cut ? "Up to its limit, the trace" : "The trace", as_time(path->work).text,
            as_time(path->seconds).text, parallelism, path->elapsed / path->seconds, entries->name,
            as_percent(field_real(entries->value, "seconds") / path->seconds).text),
        bounds ? "Shorten that entry, send its messages earlier, or spread it over more objects."
               : nullptr,
        bounds ? fmax(0, 1 - parallelism / (double)path->ranks) : 0};
    free(entries);
    return finding;
}

static struct finding all_is_well(const struct facts *facts) {
    return (struct finding){"Nothing stands out",
                            facts->report
                                ? phrase("The ranks spent %s of their time in handlers.",
                                         as_percent(share_of(facts->busy, facts->seconds)).text)
                                : phrase("The trace holds no handlers."),
                            nullptr, 0};
}

size_t findings_list(const struct evidence *evidence, struct finding list[MOST_FINDINGS]) {
    static struct finding (*const rules[])(const struct facts *) = {
        unfinished,  one_heavy_object, too_few_objects, too_small_objects,
        uneven_load, communication,    crowded,         overhead,
        failures,    throttled,        critical_path};
    static_assert(sizeof rules / sizeof *rules <= MOST_FINDINGS, "every rule may apply");
    const struct facts facts = gather_facts(evidence);
    size_t count = 0;
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        const struct finding finding = rules[i](&facts);
        if (!finding.title)
            continue;
        size_t at = count++;
        for (; at && list[at - 1].loss < finding.loss; at--)
            list[at] = list[at - 1];
        list[at] = finding;
    }
    if (!count)
        list[count++] = all_is_well(&facts);
    return count;
}
