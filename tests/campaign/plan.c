#include "plan.h"

#include "runtime/base/random.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const fault_names[FAULTS] = {
    [KILL_ROOT] = "SIGKILL of rank 0",
    [KILL_OTHER] = "SIGKILL of another rank",
    [KILL_SEVERAL] = "SIGKILL of several ranks",
    [KILL_ALL] = "SIGKILL of all ranks",
    [KILL_STANDBY] = "SIGKILL of a rank and a standby",
    [KILL_IN_CHECKPOINT] = "SIGKILL in a checkpoint",
    [KILL_IN_RECOVERY] = "SIGKILL in a recovery",
    [KILL_IN_BALANCING] = "SIGKILL in a balancing step",
    [FREEZE] = "SIGSTOP of a rank",
    [LOSE_COPIES_WITH_DISK] = "both copies lost, with a disk copy",
    [CORRUPT_OWN_COPY] = "own copy corrupted",
    [LOSE_HOST] = "one host of three lost",
    [LOSE_SECOND_HOST] = "a second host lost",
    [FILL_SHARED_MEMORY] = "shared memory full",
    [LOSE_COPIES] = "both copies lost, and refused",
};

/* Each is about a second's work. */
const char *const *const app_commands[APPS] = {
    [PIC] = LIST("pic", SIZED("--steps=3000", "--steps=500"), "--grid=200", "--particles=50000",
                 "--tiles=8x2", "--series=series"),
    [AMR] = LIST("amr", SIZED("--steps=2000", "--steps=400"), "--levels=4", "--series=series"),
    [STENCIL] = LIST("stencil", SIZED("--steps=6000", "--steps=600"), "--size=400", "--blocks=4x3"),
    [MESH] = LIST("mesh", SIZED("--steps=1500", "--steps=400"), "--parts=13"),
    [QUEENS] = LIST("queens", "--n=15"),
};

bool plan_has(const struct plan *plan, enum fault fault) {
    for (size_t i = 0; i < plan->count; i++)
        if (plan->faults[i] == fault)
            return true;
    return false;
}

const char *plan_text(const struct plan *plan) {
    const char *text = text_of("%" PRIu64 ",%d", plan->seed, plan->app);
    for (size_t i = 0; i < plan->count; i++)
        text = text_of("%s,%d", text, plan->faults[i]);
    return text;
}

struct plan plan_of(const char *text) {
    char *at;
    struct plan plan = {.seed = strtoull(text, &at, 10)};
    plan.app = (enum app_name)(*at ? strtoul(at + 1, &at, 10) % APPS : 0);
    while (*at && plan.count < MOST_FAULTS)
        plan.faults[plan.count++] = (enum fault)(strtoul(at + 1, &at, 10) % FAULTS);
    return plan;
}

size_t draw(uint64_t *random, size_t limit) {
    return random_next(random) % limit;
}
