/* refine on a run of DARMA/vt that was recorded with no balancing. */
#include "plan.h"

#include "lb/recording.h"

#include <math.h>

enum { FIRST_PHASE = 201, LAST_PHASE = 901, PHASE_STRIDE = 100 };

void bench_recorded(const settings *s) {
    if (!s->data) {
        report("recorded", NAN, "", NAN, "skipped: needs --data");
        return;
    }
    lb_error error;
    lb_recording *recording = lb_recording_read(words("%s/lb/nolb-data", s->data), &error);
    if (!recording)
        app_fail("%s", error.text);
    for (int phase = FIRST_PHASE; phase <= LAST_PHASE; phase += PHASE_STRIDE) {
        lb_case c;
        size_t loose_edges = 0;
        if (!lb_recording_case(recording, phase, &c, &loose_edges, &error))
            app_fail("%s", error.text);
        const lb_trial refine = best_trial(&c.problem, lb_refine, 1, nullptr);
        const lb_trial greedy = best_trial(&c.problem, lb_greedy, 1, nullptr);
        report(words("recorded-%d-balance", phase), imbalance(&refine), "max/mean", 1.02,
               words("refine; greedy reaches %.3f", imbalance(&greedy)));
        report(words("recorded-%d-moves", phase), (double)refine.after.moved, "objects", 45,
               words("refine; greedy moves %zu", greedy.after.moved));
        lb_case_free(&c);
    }
    lb_recording_free(recording);
}
