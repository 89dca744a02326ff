/* The load balancer as a controller: it joins telemetry, the meta-balancer and the strategies. */
#include "lb/balancer_moves.h"
#include "lb/dump.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

/* What the root tells the others at the start of a step. */
struct directive {
    enum meta_reason reason;
    enum meta_strategy strategy;
    double horizon;
};

extern const struct controller lb_controller;

static struct {
    const struct options *options;
    bool off, enabled;
    struct planner planner; /* without a name, the meta-balancer picks one */
    lb_dump *dump;
    uint64_t next_phase;
    struct meta meta; /* on the root */
    int ranks;        /* that it knows */
    bool asked;
} balancer;

static void find_planner(const char *name, struct text *problem) {
    struct text known = {};
    for (size_t i = 0; i < lb_strategy_count; i++) {
        text_add(&known, ", %s", lb_strategies[i].name);
        if (!strcasecmp(name, lb_strategies[i].name))
            balancer.planner = (struct planner){lb_strategies[i].name, &lb_strategies[i], nullptr};
    }
    for (const tern_strategy_ *own = controller_strategies(); own; own = own->next) {
        text_add(&known, ", %s", own->name);
        if (!strcasecmp(name, own->name))
            balancer.planner = (struct planner){own->name, nullptr, own->plan};
    }
    if (!balancer.planner.name)
        text_add(problem, "bad value \"%s\" for %s: expected one of auto, none%s", name,
                 balancer.options->lb_is_variable ? "TERN_LB" : "--tern-lb", known.chars);
    else if (balancer.planner.built_in && balancer.planner.built_in->lacks)
        text_add(problem, "%s", balancer.planner.built_in->lacks);
}

static void arm_period(uint64_t step) {
    const uint64_t period = balancer.options->lb_period;
    if (period && (balancer.enabled || balancer.dump))
        pause_at(&lb_controller, (step / period + 1) * period);
}

static void open_balancer(const struct options *options, struct text *problem) {
    balancer.off = !strcasecmp(options->lb, "none");
    balancer.options = options;
    if (!balancer.off && strcasecmp(options->lb, "auto") != 0)
        find_planner(options->lb, problem);
}

static void begin(struct text *problem) {
    const struct options *options = balancer.options;
    if (*options->lb_dump && !problem->length) {
        lb_error error;
        balancer.dump = lb_dump_open(options->lb_dump, tern_rank(), tern_ranks(), &error);
        if (!balancer.dump)
            text_add(problem, "--tern-lb-dump: %s", error.text);
        else if (tern_rank() == 0)
            lb_dump_remove_from(options->lb_dump, tern_ranks());
    }
    if (balancer.dump)
        telemetry_record_all_edges();
}

/* What was learnt of other ranks doesn't hold, nor do their numbers. */
static void forget(void) {
    meta_open(&balancer.meta, !balancer.planner.name);
    moves_close();
    balancer.asked = false;
}

static void start(const json_t *) {
    balancer.enabled = !balancer.off && tern_ranks() > 1;
    if (balancer.ranks != tern_ranks())
        forget();
    balancer.ranks = tern_ranks();
    balancer.asked = false;
    uint64_t step = telemetry_step();
    if (balancer.options->lb_period)
        collective_combine(&step, sizeof step, collective_max);
    arm_period(step);
}

static void close_balancer(void) {
    if (balancer.dump)
        lb_dump_close(balancer.dump);
    moves_close();
    balancer = (typeof(balancer)){};
}

static struct planner planner_for(enum meta_strategy strategy) {
    const char *name = meta_strategy_names[strategy];
    return balancer.planner.name ? balancer.planner
                                 : (struct planner){name, lb_strategy_named(name), nullptr};
}

static void log_decision(void) {
    static const char *const reasons[] = {"imbalance had lost a step's cost", "the period was up",
                                          "the last step made the program slower",
                                          "a rank was vacated or came back"};
    const struct meta_decision *d = &balancer.meta.decision;
    const struct meta_outlook *plan = &d->outlook;
    const double mean = plan->mean > 0 ? plan->mean : 1;
    controller_announce(
        "balance", d->time, d->cost, reasons[d->reason],
        json_pack("{sI ss sb sI sI so? so? so? so?}", "step", (json_int_t)d->step, "strategy",
                  d->reason == META_SLOWER ? "undo" : planner_for(d->strategy).name, "applied",
                  d->applied, "moved", (json_int_t)plan->moved, "bytes",
                  (json_int_t)plan->moved_bytes, "before", json_real(plan->before / mean), "after",
                  json_real(plan->after / mean), "predicted_gain", json_real(d->predicted_gain),
                  "real_gain", json_real(d->real_gain)));
    if (!balancer.options->lb_log)
        return;
    (void)fprintf(stderr,
                  "tern: balance at %.4f s, step %" PRIu64 ", since %s: %s %s %" PRIu64
                  " objects (%" PRIu64 " bytes) in %.3f ms; max/mean %.3f to %.3f; gain predicted "
                  "%.1f%%, real %.1f%%\n",
                  d->time, d->step, reasons[d->reason],
                  d->reason == META_SLOWER ? "undoing it" : planner_for(d->strategy).name,
                  d->applied || !plan->moved ? "moved" : "was not worth moving", plan->moved,
                  plan->moved_bytes, 1e3 * d->cost, plan->before / mean, plan->after / mean,
                  100 * d->predicted_gain, 100 * d->real_gain);
}

static void observe(const struct summary *summary) {
    if (balancer.asked)
        return;
    const struct meta_advice advice = meta_observe(&balancer.meta, summary);
    if (advice.judged)
        log_decision();
    if (advice.vacate || (advice.balance && balancer.enabled && !balancer.options->lb_period)) {
        balancer.asked = true;
        pause_soon(&lb_controller, summary_has_steps(summary));
    }
}

static void dump(const struct local_problem *local) {
    const struct inventory *inventory = local->inventory;
    const uint64_t phase = MAX_OF(balancer.next_phase, inventory->step);
    balancer.next_phase = phase + 1;
    lb_dump_begin(balancer.dump, phase, &local->rank);
    for (size_t i = 0; i < inventory->item_count; i++) {
        const struct load_item *item = &inventory->items[i];
        const tern_ref address = inventory_address(i);
        int64_t index[TERN_MAX_AXES];
        const int axes = inventory_axes(i);
        for (int axis = 0; axis < axes; axis++)
            index[axis] = tern_index_of(address, axis);
        lb_dump_add_task(balancer.dump, &(lb_dump_task){item->id, address.collection_, index,
                                                        (size_t)axes, inventory_home(i),
                                                        !item->pinned, item->load, item->bytes});
    }
    for (size_t i = 0; i < inventory->edge_count; i++) {
        const struct load_edge *edge = &inventory->edges[i];
        lb_dump_add_edge(balancer.dump,
                         &(lb_dump_edge){edge->from, edge->to, edge->bytes, edge->messages});
    }
    lb_error error;
    if (!lb_dump_end(balancer.dump, &error))
        (void)fprintf(stderr, "tern: --tern-lb-dump lacks phase %" PRIu64 ": %s\n", phase,
                      error.text);
}

static struct local_problem take_stock(struct inventory *inventory) {
    inventory_take(inventory);
    const struct local_problem local = {
        .inventory = inventory,
        .rank = {inventory->capacity, 0, balancer.options->lb_memory, controller_host()},
    };
    if (balancer.dump)
        dump(&local);
    return local;
}

static void merge_surveys(void *into, const void *from, size_t) {
    struct meta_survey *a = into;
    const struct meta_survey *b = from;
    a->work += b->work;
    a->bytes += b->bytes;
    a->messages += b->messages;
    a->objects += b->objects;
    a->one_host &= b->one_host;
}

static struct directive direct(const struct inventory *inventory) {
    struct meta_survey survey = {.steps = inventory->steps,
                                 .objects = inventory->item_count,
                                 .step = inventory->step,
                                 .ranks = tern_ranks(),
                                 .one_host = controller_host() == 0};
    for (size_t i = 0; i < inventory->item_count; i++)
        survey.work += inventory->items[i].load;
    for (size_t i = 0; i < inventory->edge_count; i++) {
        survey.bytes += inventory->edges[i].bytes;
        survey.messages += inventory->edges[i].messages;
    }
    collective_combine(&survey, sizeof survey, merge_surveys);
    struct meta *meta = &balancer.meta;
    if (tern_rank() == 0) {
        if (meta_judge(meta))
            log_decision();
        meta_choose(meta, &survey, pause_began(), balancer.options->lb_period != 0);
    }
    struct directive directive = {meta->decision.reason, meta->decision.strategy,
                                  meta_horizon(meta)};
    collective_share(&directive, sizeof directive);
    return directive;
}

/* A trend is trusted only so far: to half or twice the load. */
static tern_lb_object *predict(const struct inventory *inventory, struct directive directive) {
    /* Objects that have yet to be measured come back to an empty rank too. */
    const double least = directive.reason == META_VACATED ? 1e-9 : 0;
    tern_lb_object *objects = memory_get(inventory->item_count * sizeof *objects);
    const int rank = tern_rank();
    for (size_t i = 0; i < inventory->item_count; i++) {
        const struct load_item *item = &inventory->items[i];
        const double ahead = item->load + directive.horizon * item->trend;
        objects[i] = (tern_lb_object){least + MAX_OF(item->load / 2, MIN_OF(ahead, 2 * item->load)),
                                      item->bytes, rank, item->pinned};
    }
    return objects;
}

/* A strategy and a period that the user chose are obeyed, as are rotate and the program's own. */
static bool approves(const struct meta_outlook *outlook) {
    const struct planner *chosen = &balancer.planner;
    return (chosen->name &&
            (balancer.options->lb_period || chosen->own || chosen->built_in->plan == lb_rotate)) ||
           meta_approves(&balancer.meta, outlook);
}

/* Only a mask moves the members for each rank. */
static struct meta_outlook balance(struct local_problem *local, bool masking) {
    telemetry_count_balancing_step();
    const struct directive directive = direct(local->inventory);
    const struct planner planner = planner_for(directive.strategy);
    local->objects = predict(local->inventory, directive);
    int32_t *to = memory_get(local->inventory->item_count * sizeof *to);
    for (size_t i = 0; i < local->inventory->item_count; i++)
        to[i] = local->objects[i].rank;
    if (directive.reason == META_SLOWER)
        moves_plan_return(local, to);
    else
        balancer_plan(&planner, local, to);
    for (size_t i = 0; !masking && i < local->inventory->item_count; i++)
        to[i] = local->inventory->items[i].resident ? local->objects[i].rank : to[i];

    const struct meta_outlook outlook = moves_foresee(local, to);
    bool approved = approves(&outlook);
    collective_share(&approved, sizeof approved);
    const double planned_at = tern_time();
    if (approved && outlook.moved)
        moves_apply(local, to);
    if (tern_rank() == 0)
        meta_learn(&balancer.meta, &outlook, approved, planned_at, tern_time());
    free(to);
    free(local->objects);
    return outlook;
}

static void act(void) {
    struct inventory inventory;
    struct local_problem local = take_stock(&inventory);
    bool wanted = balancer.enabled || balancer.meta.vacating;
    if (!balancer.enabled)
        collective_share(&wanted, sizeof wanted);
    if (wanted)
        (void)balance(&local, false);
    arm_period(inventory.step);
    inventory_free(&inventory);
    balancer.asked = false;
}

static uint64_t fit(bool leaving) {
    struct inventory inventory;
    inventory_take(&inventory);
    const double capacity = leaving ? 0 : inventory.capacity > 0 ? inventory.capacity : 1;
    struct local_problem local = {
        &inventory, nullptr, {capacity, 0, balancer.options->lb_memory, controller_host()}};
    forget();
    balancer.meta.vacating = true;
    const uint64_t bytes = balance(&local, true).moved_bytes;
    inventory_free(&inventory);
    forget();
    return bytes;
}

static void judge(void) {
    if (meta_judge(&balancer.meta))
        log_decision();
}

static void end_run(int) {
    judge();
    if (balancer.dump) {
        struct inventory inventory;
        (void)take_stock(&inventory);
        inventory_free(&inventory);
    }
}

const struct controller lb_controller = {
    .name = "lb",
    .open = open_balancer,
    .begin = begin,
    .start = start,
    .stop = judge,
    .fit = fit,
    .observe = observe,
    .act = act,
    .end_run = end_run,
    .close = close_balancer,
};
