#include "runtime/report/age.h"

#include "runtime/base/clock.h"
#include "runtime/control/collective.h"

static int64_t offset; /* from the monotonic clock, in nanoseconds */

static int64_t reading(clockid_t clock) {
    return (int64_t)clock_nanoseconds(clock);
}

double age_date(void) {
    return 1e-9 * (double)reading(CLOCK_REALTIME);
}

double age_now(void) {
    return 1e-9 * (double)(reading(CLOCK_MONOTONIC) + offset);
}

/* A rank that reads the root's clock, on its host, takes the root's offset as it is. Any other is
 * put midway between two of the root's readings that enclose its own. */
void age_agree(double seconds) {
    struct {
        int64_t offset, before, after;
    } root = {.before = reading(CLOCK_MONOTONIC)};
    root.offset = (int64_t)(seconds * 1e9) - root.before;
    collective_share(&root, sizeof root);
    const int64_t own = reading(CLOCK_MONOTONIC);
    collective_meet();
    root.after = reading(CLOCK_MONOTONIC);
    collective_share(&root, sizeof root);
    offset = root.offset;
    if (own < root.before || own > root.after)
        offset += root.before + (root.after - root.before) / 2 - own;
}
