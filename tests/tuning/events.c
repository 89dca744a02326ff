#include "events.h"

#include "tools/control/request.h"

#include <string.h>

json_int_t await_settled(const struct job *job) {
    struct channel channel;
    struct problem problem = {};
    assert_true(request_send(&channel, job->name, json_pack("{ss}", "is", "events"), &problem));
    json_int_t best = 0;
    for (bool settled = false; !settled;) {
        json_t *event = request_await(&channel, job->name, 60, &problem);
        assert_non_null(event);
        const char *kind, *name, *phase, *goal;
        json_int_t value, step, trials;
        double gain;
        assert_int_equal(json_unpack(event, "{ss}", "event", &kind), 0);
        if (!strcmp(kind, "knob")) {
            assert_int_equal(json_unpack(event, "{ss ss ss sI sI sI sF}", "name", &name, "state",
                                         &phase, "goal", &goal, "value", &value, "step", &step,
                                         "trials", &trials, "gain", &gain),
                             0);
            assert_string_equal(name, "gear");
            assert_string_equal(goal, "time");
            settled = !strcmp(phase, "settled");
            assert_true(!settled ||
                        (value == best && step > 0 && trials >= 1 && trials <= 8 && gain > 0));
            best = value;
        }
        json_decref(event);
    }
    channel_close(&channel);
    return best;
}
