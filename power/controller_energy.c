#include "power/controller_energy.h"

#include "power/tag.h"

static constexpr double SAME_HERTZ = 0.02;

static struct operating_point adopt(struct chooser *chooser) {
    const struct operating_point chosen =
        energy_choose_state(&chooser->plan->options->energy, &chooser->model, &chooser->ladder);
    chooser->has_model = true;
    chooser->profiling = false;
    chooser->hertz = chosen.hertz;
    return chosen;
}

static void announce(const struct chooser *chooser, struct operating_point chosen,
                     bool remembered) {
    const char *policy = energy_policy_name(&chooser->plan->options->energy);
    const bool simulated = chooser->plan->platform->simulated;
    const struct operating_point top = energy_predict(&chooser->model, chooser->model.top_hertz);
    const double energy = chosen.watts * chosen.seconds / top.watts;
    struct text reason = {};
    text_add(&reason, "%s chose %.2f GHz%s from a %s model, which predicts %.0f%% of the time",
             policy, chosen.hertz / 1e9, simulated ? " (simulated)" : "",
             remembered ? "remembered" : "new", 100 * chosen.seconds);
    if (!isnan(energy))
        text_add(&reason, " and %.0f%% of the energy", 100 * energy);
    text_add(&reason, " at %.2f GHz", top.hertz / 1e9);
    (void)fprintf(stderr, "tern: %s\n", reason.chars);
    controller_announce("energy", tern_time(), 0, reason.chars,
                        json_pack("{sf ss sb sb}", "hertz", chosen.hertz, "policy", policy,
                                  "remembered", remembered, "simulated", simulated));
}

static bool suits(const struct chooser *chooser) {
    const struct energy_model *model = &chooser->model;
    return fabs(model->top_hertz / ladder_top_hertz(&chooser->ladder) - 1) < SAME_HERTZ &&
           (model->exponent > 0 || !energy_policy_needs_power(&chooser->plan->options->energy));
}

static bool recall(struct chooser *chooser) {
    const char *tag = chooser->plan->options->tag;
    struct problem problem = {""};
    if (*tag && tag_recall(tag, chooser->plan->platform->simulated, &chooser->model, &problem))
        return suits(chooser);
    if (*problem.text)
        (void)fprintf(stderr, "tern: %s, so the program is measured again\n", problem.text);
    return false;
}

void chooser_start(struct chooser *chooser, const struct power_plan *plan,
                   const struct ladder *ladder, const json_t *saved) {
    *chooser = (struct chooser){.plan = plan, .ladder = *ladder, .hertz = INFINITY};
    if (plan->options->energy.goal == ENERGY_OFF)
        return;
    if (energy_model_from_json(saved, &chooser->model) && suits(chooser)) {
        (void)adopt(chooser);
    } else if (recall(chooser)) {
        announce(chooser, adopt(chooser), true);
    } else {
        chooser->profiling = true;
        chooser->hertz = profile_hertz(&chooser->profile, ladder);
    }
}

static void remember(const struct chooser *chooser, bool steady) {
    const char *tag = chooser->plan->options->tag;
    struct problem problem = {"the program's pace kept changing"};
    if (*tag && !(steady &&
                  tag_remember(tag, chooser->plan->platform->simulated, &chooser->model, &problem)))
        (void)fprintf(stderr, "tern: the model isn't kept under the tag %s: %s\n", tag,
                      problem.text);
}

void chooser_observe(struct chooser *chooser, struct operating_point point) {
    const enum profile_state state = profile_add(&chooser->profile, point);
    if (state == PROFILE_GOING) {
        chooser->hertz = profile_hertz(&chooser->profile, &chooser->ladder);
    } else if (energy_fit(chooser->profile.points, PROFILE_POINTS,
                          ladder_top_hertz(&chooser->ladder), &chooser->model)) {
        remember(chooser, state == PROFILE_STEADY);
        announce(chooser, adopt(chooser), false);
    } else {
        chooser->profiling = false;
        chooser->hertz = INFINITY;
        (void)fprintf(stderr, "tern: --tern-energy has nothing to choose: other limits keep the "
                              "chips at one speed\n");
    }
}
