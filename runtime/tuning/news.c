#include "runtime/tuning/news.h"

#include "runtime/controller.h"

#include <inttypes.h>
#include <math.h>

static const char *const states[] = {"searching", "tried", "improved", "settled"};

static struct text explain(const struct news *news, const char *name, const char *goal) {
    struct text text = {};
    text_add(&text, "%s %s=%" PRId64, states[news->kind], name, news->value);
    if (news->kind == NEWS_SEARCHING)
        text_add(&text, ", since %s", news->reason);
    else
        text_add(&text, " %s trial %d: %.1f%% %s %s", news->kind == NEWS_TRIED ? "in" : "after",
                 news->trials, 100 * fabs(news->gain), news->gain < 0 ? "more" : "less", goal);
    return text;
}

void news_tell(const struct news *news, const char *name, uint64_t step, double pause_seconds,
               const struct tuning_options *options) {
    const char *goal = tuning_goal_names[options->goal];
    const struct text reason = explain(news, name, goal);
    if (options->log)
        (void)fprintf(stderr, "tern: knob at %.4f s, step %" PRIu64 ": %s\n", pause_began(), step,
                      reason.chars);
    if (news->kind == NEWS_TRIED)
        return;
    const bool simulated = options->goal == TUNE_ENERGY && telemetry_reading().simulated;
    controller_announce("knob", pause_began(), pause_seconds, reason.chars,
                        json_pack("{ss ss sI sI si sf ss sb}", "name", name, "state",
                                  states[news->kind], "value", (json_int_t)news->value, "step",
                                  (json_int_t)step, "trials", news->trials, "gain", news->gain,
                                  "goal", goal, "simulated", simulated));
}
