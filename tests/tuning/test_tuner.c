/* The tuner on simulated jobs: its budget, several knobs, energy, and changing conditions. */
#include "curves.h"
#include "runtime/base/hints.h"
#include "runtime/tuning/tuner.h"
#include "tests/unit/unit.h"

#include <math.h>

static constexpr int SEEDS = 200;

static constexpr double PAUSE = 0.0004;
static const tern_knob_ KNOB = {.name = "knob", .least = 1, .most = 64};

struct job {
    struct tuner tuner;
    double (*seconds)(const int64_t *values, double feature); /* of a step */
    double feature, deviation;
    uint64_t random;
    double time, steps;
    int searches, trials;
    const char *reason; /* of the latest search */
};

static double valley(const int64_t *values, double feature) {
    return 0.0016 * curves[0].cost((double)values[0], feature);
}

static struct job job_of(double (*seconds)(const int64_t *, double), double feature, int64_t start,
                         uint64_t seed) {
    return (struct job){
        .tuner = {.knobs = {&KNOB}, .values = {start}, .budget = 0.005, .cause = "begun"},
        .seconds = seconds,
        .feature = feature,
        .deviation = 0.02,
        .random = seed << 32};
}

static double step_time(const struct job *job) {
    return job->seconds(job->tuner.values, job->feature);
}

/* Runs steps, but none past the job's end. */
static void spend(struct job *job, double steps, double seconds, double end) {
    steps = fmin(steps, fmax(end - job->time, 0) / seconds);
    job->steps += steps;
    job->time += steps * seconds;
}

static void run_round(struct job *job, double end) {
    const struct plan plan = job->tuner.plan;
    const double began = job->time;
    const double usual = step_time(job);
    struct observation seen = {.timing = {.measured = plan.stretch, .pace = usual},
                               .pause = PAUSE,
                               .busy = 1,
                               .grain = usual};
    spend(job, plan.stretch ? (double)(plan.wait + plan.margin) : 0.05 / usual, usual, end);
    for (enum stretch i = 0; plan.stretch && i < STRETCHES; i++) {
        int64_t values[] = {job->tuner.values[0], job->tuner.values[1]};
        if (i == DURING && plan.knob != NO_KNOB)
            values[plan.knob] = plan.value;
        const double seconds = job->seconds(values, job->feature);
        spend(job, (double)plan.stretch, seconds, end);
        seen.timing.seconds[i] = seconds * noise(job->deviation, &job->random);
        seen.timing.joules[i] = seen.timing.seconds[i] * (double)(4 + values[0]);
    }
    if (job->time >= end - 1e-9)
        return;
    seen.elapsed = job->time - began;
    job->time += PAUSE;
    tuner_advance(&job->tuner, &seen);
    for (size_t i = 0; i < job->tuner.news_count; i++) {
        const struct news *news = &job->tuner.news[i];
        job->trials += news->kind == NEWS_TRIED;
        job->searches += news->kind == NEWS_SEARCHING;
        job->reason = news->reason;
    }
}

static void run_for(struct job *job, double seconds) {
    for (const double end = job->time + seconds; job->time < end - 1e-9;)
        run_round(job, end);
}

static bool is_near_best(const struct job *job) {
    return step_time(job) <= 1.05 * 0.0016 * curve_best(&curves[0], job->feature);
}

/* The valley is steep: twice the value costs 8%, and four times 38%. */
TEST(a_job_that_starts_at_the_best_value_loses_little) {
    const double limits[][2] = {{0.2, 1.005}, {1, 1.006}, {10, 1.005}, {100, 1.005}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        double slowdown = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            struct job job = job_of(valley, seed % 2 ? 1 : 8, seed % 2 ? 1 : 8, seed);
            const double best = step_time(&job);
            run_for(&job, limits[i][0]);
            slowdown += job.time / (job.steps * best) / SEEDS;
        }
        assert_true(slowdown <= limits[i][1]);
    }
}

TEST(a_search_that_gains_pays_for_itself) {
    int hits = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct job job = job_of(valley, 24, 1, seed);
        run_for(&job, 3);
        hits += is_near_best(&job);
    }
    assert_in_range(hits, SEEDS * 9 / 10, SEEDS);
}

TEST(it_settles_and_noise_does_not_wake_it) {
    int searches = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct job job = job_of(valley, 24, 4, seed);
        run_for(&job, 600);
        assert_true(tuner_settled_pace(&job.tuner) > 0);
        searches += job.searches;
    }
    assert_in_range(searches, SEEDS, SEEDS + SEEDS / 50);
}

static struct job settled_job(void) {
    struct job job = job_of(valley, 24, 4, 0);
    job.deviation = 0;
    run_for(&job, 60);
    assert_true(is_near_best(&job));
    assert_int_equal(job.searches, 1);
    return job;
}

TEST(a_lasting_change_starts_a_search) {
    struct job job = settled_job();
    job.feature = 3;
    run_for(&job, 60);
    assert_int_equal(job.searches, 2);
    assert_string_equal(job.reason, "steps have become slower");
    assert_true(is_near_best(&job));
}

TEST(a_passing_change_does_not) {
    struct job job = settled_job();
    for (int i = 0; i < 5; i++) {
        job.feature = 3;
        run_round(&job, INFINITY);
        job.feature = 24;
        run_round(&job, INFINITY);
    }
    assert_int_equal(job.searches, 1);
}

TEST(a_cause_starts_a_search_from_the_best_value) {
    struct job job = settled_job();
    const int64_t best = job.tuner.values[0];
    job.tuner.cause = "a cap";
    assert_true(tuner_settled_pace(&job.tuner) == 0);
    run_round(&job, INFINITY);
    assert_int_equal(job.searches, 2);
    assert_string_equal(job.reason, "a cap");
    assert_int_equal(job.tuner.news[0].value, best);
    assert_int_equal(job.tuner.plan.knob, 0);
}

/* The best of the first knob depends on the second. */
static double coupled(const int64_t *values, double feature) {
    return valley(values, sqrt((double)values[1])) * curves[0].cost((double)values[1], feature);
}

TEST(knobs_are_searched_in_turn_until_they_agree) {
    struct job job = job_of(coupled, 49, 1, 0);
    job.tuner.knobs[1] = &KNOB;
    job.tuner.values[1] = 1;
    job.deviation = 0;
    run_for(&job, 200);
    assert_true(tuner_settled_pace(&job.tuner) > 0);
    assert_true(step_time(&job) <= 1.05 * coupled((int64_t[]){7, 49}, 49));
}

TEST(a_fixed_knob_is_left_alone) {
    struct job job = job_of(coupled, 49, 1, 0);
    job.tuner.knobs[0] = nullptr;
    job.tuner.knobs[1] = &KNOB;
    job.tuner.values[1] = 1;
    run_for(&job, 200);
    assert_int_equal(job.searches, 1);
    assert_int_equal(job.tuner.values[0], 1);
    assert_true(job.tuner.values[1] > 8);
}

/* Power rises with the value, so the least energy is at 7, and the least time at 24. */
TEST(energy_has_its_own_best) {
    struct job job = job_of(valley, 24, 24, 0);
    job.tuner.for_energy = true;
    job.deviation = 0;
    run_for(&job, 600);
    assert_in_range(job.tuner.values[0], 3, 7);
}

TEST(a_round_that_tells_nothing_is_repeated_at_twice_the_length) {
    struct job job = job_of(valley, 24, 4, 0);
    run_round(&job, INFINITY);
    const struct plan first = job.tuner.plan;
    const struct plan second = tuner_advance(&job.tuner, &(struct observation){});
    assert_int_equal(second.stretch, 2 * first.stretch);
    assert_int_equal(second.value, first.value);
    assert_int_equal(job.tuner.news_count, 0);
}

TEST(a_round_waits_for_late_objects_but_not_for_ever) {
    struct job job = job_of(valley, 24, 4, 0);
    run_round(&job, INFINITY);
    const struct observation late = {
        .timing = {.measured = true, .unfinished = true, .seconds = {1, 0.1, 1}}};
    int extensions = 0;
    for (uint64_t margin = job.tuner.plan.margin;; extensions++) {
        const struct plan plan = tuner_advance(&job.tuner, &late);
        if (!plan.extends)
            break;
        assert_int_equal(plan.margin, margin *= 2);
    }
    assert_in_range(extensions, 1, 10);
    assert_int_equal(job.tuner.values[0], 4);
}

TEST(effects_and_telemetry_choose_the_first_way) {
    const struct observation fine = {.busy = 0.5, .grain = 1e-6};
    const struct observation idle = {.busy = 0.5, .grain = 1e-3};
    const struct observation busy = {.busy = 0.99, .grain = 1e-3};
    assert_int_equal(tuner_first_way(TERN_MORE_GRAIN, &fine), 1);
    assert_int_equal(tuner_first_way(TERN_LESS_GRAIN, &fine), -1);
    assert_int_equal(tuner_first_way(TERN_MORE_GRAIN, &idle), -1);
    assert_int_equal(tuner_first_way(TERN_MORE_OVERLAP | TERN_MORE_MEMORY, &idle), 1);
    assert_int_equal(tuner_first_way(TERN_MORE_OVERLAP | TERN_MORE_MEMORY, &busy), -1);
    assert_int_equal(tuner_first_way(TERN_LESS_MEMORY, &idle), 1);
    assert_int_equal(tuner_first_way(0, &idle), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_that_starts_at_the_best_value_loses_little),
        cmocka_unit_test(a_search_that_gains_pays_for_itself),
        cmocka_unit_test(it_settles_and_noise_does_not_wake_it),
        cmocka_unit_test(a_lasting_change_starts_a_search),
        cmocka_unit_test(a_passing_change_does_not),
        cmocka_unit_test(a_cause_starts_a_search_from_the_best_value),
        cmocka_unit_test(knobs_are_searched_in_turn_until_they_agree),
        cmocka_unit_test(a_fixed_knob_is_left_alone),
        cmocka_unit_test(energy_has_its_own_best),
        cmocka_unit_test(a_round_that_tells_nothing_is_repeated_at_twice_the_length),
        cmocka_unit_test(a_round_waits_for_late_objects_but_not_for_ever),
        cmocka_unit_test(effects_and_telemetry_choose_the_first_way),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
