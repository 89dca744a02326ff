/* Does one wrong thing, named by $FAULT, to the first particles that leave a tile to the right. */
#include "pic/physics.h"

#include <stdlib.h>
#include <string.h>

typeof(physics_step) __real_physics_step, __wrap_physics_step;

static void damage(const char *fault, struct particles *set, struct outbox *leavers) {
    struct particle *last = &leavers->particles[leavers->count - 1];
    if (strcmp(fault, "lose") == 0)
        leavers->count--;
    else if (strcmp(fault, "duplicate") == 0)
        particles_add(set, last, 1);
    else if (strcmp(fault, "lose and duplicate") == 0)
        *last = leavers->particles[0];
    else if (strcmp(fault, "nudge") == 0)
        last->y += 1e-5;
}

void __wrap_physics_step(const struct problem *problem, struct region region, struct particles *set,
                         struct outbox outbox[3][3]) {
    static bool done;
    __real_physics_step(problem, region, set, outbox);
    const char *fault = getenv("FAULT");
    if (fault && !done && outbox[2][1].count >= 2) {
        damage(fault, set, &outbox[2][1]);
        done = true;
    }
}
