#include "runtime/control/controllers.h"

#include "runtime/post.h"
#include "runtime/registry.h"

/* The runtime knows its controllers by this table alone. */
extern const struct controller ft_controller, lb_controller;

const struct controller *const controllers[] = {&ft_controller, &lb_controller, NULL};

uint64_t controllers_due;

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
            (struct meta){head, head_size}, (struct payload){bytes, size, NULL});
}

void controllers_receive(const struct msg *m) {
    const struct payload payload = msg_payload(m);
    controllers[m->entry]->receive(m->origin, msg_meta(m), payload.bytes, payload.size);
}

int controller_host(void) {
    return world.seated[0];
}

int controller_host_ranks(void) {
    return world.seats;
}

const tern_strategy_ *controller_strategies(void) {
    return registry.strategies;
}
