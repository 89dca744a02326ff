#include "runtime/control/controllers.h"

#include "runtime/post.h"
#include "runtime/registry.h"

/* The runtime knows its controllers by this table alone. */
extern const struct controller ft_controller, power_controller, lb_controller, tuning_controller,
    report_controller, desk_controller;

const struct controller *const controllers[] = {
    &ft_controller,     &power_controller, &lb_controller, &tuning_controller,
    &report_controller, &desk_controller,  nullptr};

uint64_t controllers_due;

/* What the controllers have saved, by their names. */
static json_t *saved;
static bool started;

void controllers_save(void) {
    json_t *all = json_object();
    for (const struct controller *const *each = controllers; *each; each++) {
        json_t *own = (*each)->save ? (*each)->save() : nullptr;
        if (own)
            json_object_set_new(all, (*each)->name, own);
    }
    controllers_keep(all);
}

const json_t *controllers_saved(void) {
    return saved;
}

void controllers_keep(json_t *values) {
    json_decref(saved);
    saved = values;
}

void controllers_start(void) {
    char *text = world.rank == ROOT ? json_dumps(saved, JSON_COMPACT) : nullptr;
    size_t size = text ? strlen(text) : 0;
    started = true; /* before any rank can send a note */
    collective_combine(&size, sizeof size, collective_add);
    text = text ? text : memory_get(size);
    collective_share(text, size);
    controllers_keep(json_loadb(text, size, 0, nullptr));
    free(text);
    for (const struct controller *const *each = controllers; *each; each++)
        if ((*each)->start)
            (*each)->start(json_object_get(saved, (*each)->name));
    controller_wake_in(0);
}

void controllers_stop(void) {
    controllers_save();
    CONTROLLERS_EACH(stop, ());
    started = false;
}

void controller_announce(const char *kind, double time, double seconds, const char *reason,
                         json_t *details) {
    json_t *event = json_pack("{ss sf sf ss?}", "event", kind, "time", time, "seconds", seconds,
                              "reason", reason);
    json_object_update_missing(event, details);
    json_decref(details);
    CONTROLLERS_EACH(hear, (event));
    json_decref(event);
}

unsigned controller_index(const struct controller *controller) {
    unsigned index = 0;
    while (controllers[index] && controllers[index] != controller)
        index++;
    return index;
}

void controller_wake_in(double seconds) {
    controllers_due = MIN_OF(controllers_due, clock_ticks() + clock_ticks_in(seconds));
}

void controllers_tick(void) {
    controllers_due = UINT64_MAX;
    CONTROLLERS_EACH(tick, ());
}

void controller_send(const struct controller *from, int rank, const void *head, size_t head_size,
                     const void *bytes, size_t size) {
    post_to(rank, (struct msg){.kind = MSG_CONTROLLER, .entry = (uint16_t)controller_index(from)},
            (struct meta){head, head_size}, (struct payload){bytes, size, nullptr});
}

void controllers_receive(const struct msg *m) {
    const struct payload payload = msg_payload(m);
    if (started)
        controllers[m->entry]->receive(m->origin, msg_meta(m), payload.bytes, payload.size);
}

int controller_host(void) {
    return world.mates[0];
}

int controller_host_ranks(void) {
    return world.mate_count;
}

int controller_process(void) {
    return world.process;
}

const tern_strategy_ *controller_strategies(void) {
    return registry.strategies;
}
